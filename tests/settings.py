"""The product's settings on a data folder that is thrown away."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith(("EMAIL_", "OPENAI_", "SLOTSHEET_"))]:
    del os.environ[name]
os.environ.pop("DATABASE_URL", None)
os.environ.pop("CELERY_BROKER_URL", None)
os.environ["SLOTSHEET_HOME"] = tempfile.mkdtemp(prefix="slotsheet-tests-")
atexit.register(shutil.rmtree, os.environ["SLOTSHEET_HOME"], ignore_errors=True)

from botadmin.settings import *  # noqa: E402, F403

DATABASES["default"]["TEST"] = {"NAME": SLOTSHEET_HOME / "tests.sqlite3"}  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
SLOTSHEET_FEISHU_API = SLOTSHEET_DINGTALK_API = "nowhere:"  # a test without its fake must not reach the real service
SLOTSHEET_WECOM_BOT_URL = "nowhere:"
