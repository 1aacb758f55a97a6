"""A real PostgreSQL and a real Redis on free loopback ports, with folders that are thrown away.

`python -m tests.services COMMAND...` runs a command with DATABASE_URL and CELERY_BROKER_URL set to them.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

from tests.server import eventually, free_port
from tests.support import missing


def _program(name):
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    return found or missing(f"{name} is not installed.")


class _Service:
    def __enter__(self):
        self.port, self.folder, self.process = free_port(), Path(tempfile.mkdtemp(prefix="slotsheet-service-")), None
        self.account = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        try:
            if os.name == "posix" and os.geteuid() == 0:  # PostgreSQL refuses to run as root
                shutil.chown(self.folder, "nobody")
                self.account |= {"user": "nobody", "group": 65534, "extra_groups": []}
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def prepare(self):
        pass

    def start(self):
        self.process = subprocess.Popen(self.command(), **self.account)
        eventually(self.answers, 60)

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)  # PostgreSQL's SIGTERM would wait for its clients
            self.process.wait(60)


class Postgres(_Service):
    def prepare(self):
        options = ["--username=slotsheet", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([_program("initdb"), "--pgdata=data", *options], check=True, **self.account)

    def command(self):
        options = ["--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--max_connections=200"]
        return [_program("postgres"), "-D", "data", "-p", str(self.port), *options]

    def url(self, database):
        return f"postgres://slotsheet@127.0.0.1:{self.port}/{database}"

    def run(self, statement, database="postgres"):
        import psycopg

        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def answers(self):
        return self.run("SELECT 1")

    def new_database(self):
        """Its address."""
        name = f"slotsheet_{uuid.uuid4().hex[:8]}"
        self.run(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(_Service):
    """It keeps nothing over a restart."""

    def command(self):
        return [_program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def answers(self):
        import redis

        with redis.Redis.from_url(self.url) as client:
            return client.ping()


if __name__ == "__main__":
    with Postgres() as postgres, Redis() as broker:
        addresses = {"DATABASE_URL": postgres.new_database(), "CELERY_BROKER_URL": broker.url}
        status = subprocess.call(sys.argv[1:], env=os.environ | addresses)
    sys.exit(status)
