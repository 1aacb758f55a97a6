"""Runs a script that uses a service's official SDK. Those keep global loops and cannot be stopped, hence a process."""

import importlib.util
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest


@contextmanager
def running(package, script, *args):
    if importlib.util.find_spec(package) is None:
        pytest.skip(f"{package} is not installed")
    direct = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    process = subprocess.Popen([sys.executable, str(script), *args], env=direct | {"NO_PROXY": "*"})
    try:
        yield
    finally:
        process.kill()
        process.wait()
