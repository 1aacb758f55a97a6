"""Accounts. An administrator picks a role and forms, never single permissions."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from slots.models import Form
from slots.platform.access import Role, is_administrator, role_of, set_role, watched_forms

_DUTIES = {
    Role.ADMINISTRATOR: _("Everything, including accounts, secrets, file paths and outside addresses."),
    Role.AUTHOR: _("Makes forms. Edits their own and those ticked below, and works on their tickets."),
    Role.STAFF: _("Works at the desk, on the tickets of the forms ticked below."),
    Role.TEACHER: _("Runs classes in the classroom."),
    Role.MEMBER: _("Can log in and join a class. Sees no tickets."),
}


def _role_choices() -> list[tuple[str, str]]:
    return [(role, format_html("<b>{}</b> {}", role.label, duties)) for role, duties in _DUTIES.items()]


class PersonForm(forms.ModelForm):
    role = forms.ChoiceField(label=_("Role"), choices=_role_choices, widget=forms.RadioSelect, initial=Role.STAFF)
    given = forms.ModelMultipleChoiceField(
        Form.objects.filter(practice=False).defer("definition"),
        label=_("Forms"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("Only for form authors and staff."),
    )
    seen = forms.CharField(required=False, widget=forms.HiddenInput)  # the forms that were ticked when the page opened

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.had: list[Form] = []
        if self.instance.pk:
            self.initial["role"] = role_of(self.instance)
            if not self.instance.is_superuser:
                # A disabled account keeps its forms for the day that it is enabled again.
                self.had = self.initial["given"] = list(watched_forms(User(pk=self.instance.pk)))
                self.initial["seen"] = " ".join(str(form.pk) for form in self.had)

    def forms_now(self) -> list[Form]:
        """Only a tick that was set or removed counts. The account may have made or lost a form meanwhile."""
        seen, ticked = self.cleaned_data["seen"].split(), list(self.cleaned_data["given"])
        kept = [form for form in self.had if form in ticked or str(form.pk) not in seen]
        return kept + [form for form in ticked if str(form.pk) not in seen and form not in kept]


class NewPersonForm(PersonForm, UserCreationForm):
    pass


class PersonAdmin(UserAdmin):
    form = PersonForm
    add_form = NewPersonForm
    add_form_template = None
    add_fieldsets = [(None, {"fields": ["username", "first_name", "password1", "password2", "role", "given", "seen"]})]
    fieldsets = [(None, {"fields": ["username", "first_name", "new_password", "role", "given", "is_active", "seen"]})]
    readonly_fields = ["new_password"]
    list_display = ["username", "first_name", "role", "is_active", "last_login"]
    list_filter = []
    actions = None

    @admin.display(description=_("Role"))
    def role(self, user: User) -> str:
        return str(role_of(user).label)

    @admin.display(description=_("Password"))
    def new_password(self, user: User) -> str:
        url = reverse("admin:auth_user_password_change", args=[user.pk])
        return format_html('<a href="{}">{}</a>', url, _("Set a new password"))

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    def get_form(self, request: HttpRequest, obj: User | None = None, change: bool = False, **kwargs: Any) -> Any:
        made = super().get_form(request, obj, change=change, **kwargs)
        if obj != request.user:
            return made

        class OwnForm(made):  # type: ignore[misc,valid-type]
            """Nobody can lock themselves out, so there is always an administrator."""

            def __init__(self, *args: Any, **kwargs: Any) -> None:
                super().__init__(*args, **kwargs)
                self.fields["role"].disabled = self.fields["is_active"].disabled = True
                self.fields["role"].help_text = _("Only another administrator can change your own role.")

        return OwnForm

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        set_role(form.instance, Role(form.cleaned_data["role"]), form.forms_now())
        if form.cleaned_data["role"] == Role.STAFF and not form.forms_now():
            messages.warning(request, _("This account will see no tickets until you tick a form for it."))

    def has_view_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return is_administrator(request.user)

    has_add_permission = has_change_permission = has_module_permission = has_view_permission

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return is_administrator(request.user) and obj != request.user
