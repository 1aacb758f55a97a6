"""The names that stored data and queued work refer to. Run in a released checkout, it prints that release's."""

import json
import os


def url_names(patterns, prefix=""):
    for each in patterns:
        if hasattr(each, "url_patterns"):
            yield from url_names(each.url_patterns, f"{prefix}{each.namespace}:" if each.namespace else prefix)
        elif each.name:
            yield prefix + each.name


def stable_names():
    from django.apps import apps
    from django.urls import get_resolver

    from botadmin.celery import app
    from conversations import outbox

    urls = set(url_names(get_resolver().url_patterns))
    app.loader.import_default_modules()
    return {
        "apps": sorted(config.label for config in apps.get_app_configs()),
        "tasks": sorted(name for name in app.tasks if not name.startswith("celery.")),
        "deliveries": sorted(outbox._kinds),
        "urls": sorted(urls),
    }


if __name__ == "__main__":
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "botadmin.settings"
    django.setup()
    print(json.dumps(stable_names(), indent=1))
