"""Who may do what. A person has one role, and a list of forms that the role applies to."""

from collections.abc import Iterable

from django.contrib.auth.models import AnonymousUser, Group, User
from django.db.models import Q, QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _

from slots.models import Form
from slots.platform.database import writing

Visitor = User | AnonymousUser


class Role(TextChoices):
    """An administrator is a superuser, a member has no rights, and each other role is the group of that name."""

    ADMINISTRATOR = "administrator", _("Administrator")
    AUTHOR = "author", _("Form author")
    STAFF = "staff", _("Staff")
    TEACHER = "teacher", _("Teacher")
    MEMBER = "member", _("Student or no role")


_GROUPS = (Role.AUTHOR, Role.STAFF, Role.TEACHER)


def is_administrator(user: Visitor) -> bool:
    return user.is_active and user.is_superuser


def role_of(user: Visitor) -> Role:
    if user.is_superuser:
        return Role.ADMINISTRATOR
    names = {group.name for group in user.groups.all()}
    return next((role for role in _GROUPS if role in names), Role.MEMBER)


def may_author(user: Visitor) -> bool:
    """Whether the user may make new forms."""
    return user.is_active and role_of(user) in (Role.ADMINISTRATOR, Role.AUTHOR)


def _own(user: Visitor) -> Q:
    return Q(owner=user.pk, owner__groups__name=Role.AUTHOR)


def _given(**who: object) -> Q:
    return Q(pk__in=Form.staff.through.objects.filter(**who).values("form_id"))


def _reached(user: Visitor, given: Q) -> QuerySet[Form]:
    if not user.is_active:
        return Form.objects.none()
    real = Form.objects.filter(practice=False)
    if user.is_superuser:
        return real
    return real.filter(given | Q(pk__in=Form.objects.filter(_own(user)).values("pk")))


def editable_forms(user: Visitor) -> QuerySet[Form]:
    """All forms but students' for an administrator; for an author, those they made or were given."""
    return _reached(user, _given(user=user.pk, user__groups__name=Role.AUTHOR))


def watched_forms(user: Visitor) -> QuerySet[Form]:
    """The forms whose tickets the user may see and work on: those they may edit, and those they were given."""
    return _reached(user, _given(user=user.pk))


def set_role(user: User, role: Role, forms: Iterable[Form] = ()) -> None:
    """Gives the user this role for exactly these forms, and takes away any other."""
    kept = list(forms) if role in (Role.AUTHOR, Role.STAFF) else []
    with writing():
        user.is_superuser = role is Role.ADMINISTRATOR
        user.is_staff = role in (Role.ADMINISTRATOR, Role.AUTHOR)  # Django's word for "may open the admin"
        user.save()
        user.groups.remove(*Group.objects.filter(name__in=_GROUPS))
        if role in _GROUPS:
            user.groups.add(Group.objects.get_or_create(name=role.value)[0])
        user.watched_forms.set(kept)
        if role is not Role.ADMINISTRATOR:
            Form.objects.filter(owner=user).exclude(pk__in=[form.pk for form in kept]).update(owner=None)
