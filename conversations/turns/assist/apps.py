from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AssistConfig(AppConfig):
    name = "conversations.turns.assist"
    verbose_name = _("Language model")
