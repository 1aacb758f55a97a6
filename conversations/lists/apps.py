from django.apps import AppConfig
from django.db.models.signals import post_delete


class FollowingConfig(AppConfig):
    name = "conversations.lists"
    label = "list_sources"

    def ready(self) -> None:
        from conversations.lists import following
        from slots import catalog
        from slots.models import Form

        catalog.form_saved.connect(following.follow_forms)
        post_delete.connect(following.follow_deleted_form, sender=Form)
