"""Django's settings, all from the environment. docs/settings.md lists each variable."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from botadmin.home import data_folder, secret_keys
from botadmin.security.public import settings_for


def _listed(name: str) -> list[str]:
    return [item.strip() for item in os.environ.get(name, "").split(",") if item.strip()]


def _count(name: str, default: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not (text.isdecimal() and 0 < int(text) <= 256):
        raise SystemExit(f"{name} must be a number from 1 to 256.")
    return int(text)


def _mail_server() -> str:
    text = os.environ.get("EMAIL_URL", "").strip()
    with suppress(ValueError):
        url = urlsplit(text)
        if not text or (url.scheme in ("smtp", "smtps", "smtp+ssl", "smtp+tls") and url.hostname and url.port != 0):
            return text
    raise SystemExit("EMAIL_URL must look like smtp://host:25 or smtps://user:password@host:465.")


PACKAGE = Path(__file__).resolve().parent
# The wheel carries templates/ and static/ inside this package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

SLOTSHEET_HOME = data_folder()
# The address that other people use to reach this server. `serve --host 0.0.0.0` fills it in.
SLOTSHEET_URL = os.environ.get("SLOTSHEET_URL", "").rstrip("/")
SLOTSHEET_LOCAL_URL = "http://127.0.0.1:8000"  # for links where no other address is known; `serve` corrects it
# A relay that takes the place of Google's servers.
SLOTSHEET_GOOGLE_URL = os.environ.get("SLOTSHEET_GOOGLE_URL", "").rstrip("/")

SECRET_KEY, *SLOTSHEET_OLD_KEYS = secret_keys(SLOTSHEET_HOME)
DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *_listed("SLOTSHEET_ALLOWED_HOSTS")]
globals().update(settings_for(SLOTSHEET_URL, ALLOWED_HOSTS))
DATA_UPLOAD_MAX_NUMBER_FIELDS = 30_000  # the editor sends about 20 inputs a field, and 3 an option
# What users send is kept here, by Django's default storage.
MEDIA_ROOT = Path(os.environ.get("SLOTSHEET_FILES") or SLOTSHEET_HOME / "files").resolve()
FILE_UPLOAD_PERMISSIONS = 0o640
FILE_UPLOAD_MAX_MEMORY_SIZE = 21 * 2**20  # over any request's size: a photo reaches the disk only without its position

INSTALLED_APPS = [
    "botadmin",
    "slots",
    "slots.platform",
    "slots.privacy",
    "slots.lists",
    "sheets",
    "memory",
    "memory.episodes",
    "conversations",
    "conversations.tables",
    "conversations.tables.bitable",
    "conversations.tables.ledger",
    "conversations.limits",
    "conversations.lists",
    "conversations.outgoing",
    "conversations.turns.assist",
    "conversations.files",
    "conversations.forgetting",
    "conversations.channels.connections",
    "conversations.channels.embed",
    # A notice to a member goes through the first of these that serves its form, so a newer one comes last.
    "conversations.channels.wecom",
    "conversations.channels.feishu",
    "conversations.channels.dingtalk",
    "desk",
    "classroom",
    "django_htmx",
    "botadmin.admin_config.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "botadmin.security.policy.middleware",
    "conversations.channels.api.shortcut.middleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

ROOT_URLCONF = "botadmin.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

DATABASES: dict[str, Any] = {
    "default": dj_database_url.config(conn_max_age=None, conn_health_checks=True)
    if os.environ.get("DATABASE_URL")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": SLOTSHEET_HOME / "slotsheet.sqlite3", "CONN_MAX_AGE": None}
}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["OPTIONS"] = {
        # A deferred transaction that later writes fails at once when another writer came between.
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;"
        "PRAGMA cache_size=-512",
    }
else:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "admin:login"

# The browser's language wins; this one is for browsers that ask for neither, and for commands.
LANGUAGE_CODE = "zh-hans" if os.environ.get("SLOTSHEET_LANGUAGE", "en").startswith("zh") else "en"
LANGUAGES = [("zh-hans", "简体中文"), ("en", "English")]
LOCALE_PATHS = [PACKAGE / "locale"]
TIME_ZONE = os.environ.get("SLOTSHEET_TIME_ZONE") or "Asia/Shanghai"
USE_TZ = True

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # so there is no collectstatic step

CELERY_BROKER_URL = os.environ.get("CELERY_BROKER_URL", "")
SLOTSHEET_WEB_THREADS = _count("SLOTSHEET_WEB_THREADS", 32)
# The only worker has more threads than the web server, so that turns which wait for a model leave some for the tables.
SLOTSHEET_WORKER_THREADS = _count("SLOTSHEET_WORKER_THREADS", 16 if CELERY_BROKER_URL else 40)
SLOTSHEET_WECOM_BOT_URL = os.environ.get("SLOTSHEET_WECOM_BOT_URL") or "wss://openws.work.weixin.qq.com"
SLOTSHEET_WECOM_API = (os.environ.get("SLOTSHEET_WECOM_API") or "https://qyapi.weixin.qq.com/cgi-bin").rstrip("/")
SLOTSHEET_FEISHU_API = os.environ.get("SLOTSHEET_FEISHU_API", "").rstrip("/")
SLOTSHEET_DINGTALK_API = (os.environ.get("SLOTSHEET_DINGTALK_API") or "https://api.dingtalk.com").rstrip("/")

EMAIL_URL, EMAIL_FROM = _mail_server(), os.environ.get("EMAIL_FROM", "").strip()

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "botadmin.logs.Formatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},  # it warns of every 404
        "waitress.queue": {"level": "ERROR"},
    },
}
