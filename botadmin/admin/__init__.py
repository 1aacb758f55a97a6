"""The admin's pages for forms and for people."""

from django.contrib import admin
from django.contrib.auth import admin as _stock  # noqa: F401 (registers what is replaced below)
from django.contrib.auth.models import Group, User

from botadmin.admin.forms import FormAdmin
from botadmin.admin.people import PersonAdmin
from slots.models import Form

admin.site.unregister([Group, User])
admin.site.register(User, PersonAdmin)
admin.site.register(Form, FormAdmin)
