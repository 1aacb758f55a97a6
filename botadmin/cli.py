"""The one entry point behind `slotsheet` and `manage.py`."""

import io
import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "botadmin.settings"
    # Redirected output on Windows would otherwise use the local code page, and `export_form > x.json` not be UTF-8.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    execute_from_command_line(["slotsheet", *sys.argv[1:]])
