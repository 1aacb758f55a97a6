"""A real `serve` on loopback, with a data folder of its own."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from urllib.parse import quote

import openpyxl

from tests.support import ROOT

PASSWORD = "only-for-tests-7391"
_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def eventually(check, seconds=30):
    """Returns the first true result of `check`, which may raise until then."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            result = check()
            assert result, f"{check} stayed {result!r}"
            return result
        except Exception:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    def __init__(self, folder, **env):
        self.home, self.log, self.port = folder / "home", folder / "server.log", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {**os.environ, "SLOTSHEET_HOME": str(self.home), "SLOTSHEET_ADMIN_PASSWORD": PASSWORD, **env}
        self.process = self._token = None
        self.workers = []

    def command(self, *args):
        return [sys.executable, str(ROOT / "manage.py"), *args]

    def run(self, *args):
        done = subprocess.run(self.command(*args), env=self.env, capture_output=True, encoding="utf-8", timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def refusal(self, *args):
        """What a command that must fail says."""
        done = subprocess.run(self.command(*args), env=self.env, capture_output=True, encoding="utf-8", timeout=120)
        assert (done.returncode, "Traceback" in done.stderr) == (1, False)
        return done.stderr

    def shell(self, code):
        """Runs Python in the server's database, to set a test up."""
        return self.run("shell", "--verbosity=0", "--command", code)

    def start(self, *args):
        with self.log.open("ab") as log:
            command = self.command("serve", "--port", str(self.port), *args)
            self.process = subprocess.Popen(command, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        eventually(lambda: self.process.poll() is not None or self.request("GET", "/healthz", token="")[0] == 200, 90)
        assert self.process.poll() is None, self.log.read_text("utf-8")
        return self

    def add_worker(self):
        with self.log.open("ab") as log:
            self.workers.append(subprocess.Popen(self.command("worker"), env=self.env, stdout=log, stderr=log))

    def kill_workers(self):
        while self.workers:
            worker = self.workers.pop()
            worker.kill()
            worker.wait()

    def stop(self):
        self.kill_workers()
        if self.process and self.process.poll() is None:
            self.process.terminate()
            try:
                self.process.wait(30)
            finally:
                self.process.kill()

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.stop()
            raise

    def __exit__(self, *_):
        self.stop()

    @property
    def token(self):
        self._token = self._token or self.run("create_token", "tests").split()[-1]
        return self._token

    def request(self, method, path, body=None, token=None):
        headers = {"Authorization": f"Bearer {self.token if token is None else token}"}
        content = None if body is None else json.dumps(body).encode()
        try:
            with _opener.open(
                urllib.request.Request(self.url + path, content, headers, method=method), None, 60
            ) as got:
                return got.status, got.read()
        except urllib.error.HTTPError as error:
            return error.code, error.read()

    def say(self, slug, user, text, **more):
        status, body = self.request(
            "POST", f"/api/v1/forms/{quote(slug)}/messages", {"user": user, "text": text, **more}
        )
        assert status == 200, body
        return json.loads(body)

    def ticket(self, slug, user):
        return json.loads(self.request("GET", f"/api/v1/forms/{quote(slug)}/users/{quote(user)}/ticket")[1])

    def rows(self, slug):
        headings, *lines = openpyxl.load_workbook(self.home / "tables" / f"{slug}.xlsx").worksheets[0].values
        return [dict(zip(headings, line, strict=True)) for line in lines if any(line)]
