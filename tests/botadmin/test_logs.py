import logging

import pytest
from celery import shared_task
from django.test import Client

from botadmin.logs import Formatter
from slots import catalog

PRIVATE = "private-" + "words"  # in two parts, since a traceback shows source lines


def logged(caplog):
    text = "\n".join(map(Formatter().format, caplog.records))
    assert PRIVATE not in text
    return text


def fail(*_):
    try:
        raise OSError(28, PRIVATE)
    except OSError as error:
        raise KeyError(PRIVATE) from error


def test_a_failed_request_is_logged_by_route_type_and_place(db, monkeypatch, caplog):
    monkeypatch.setattr(catalog, "by_slug", fail)
    assert Client(raise_request_exception=False).get(f"/chat/{PRIVATE}/").status_code == 500
    for part in ("/chat/<str:slug>/ answered 500", "Raised KeyError", "Caused by OSError (ENOSPC)", "in fail"):
        assert part in logged(caplog)


def test_refused_requests_are_logged_without_their_path_or_host(db, caplog):
    Client(enforce_csrf_checks=True).post(f"/chat/{PRIVATE}/")
    Client().get("/", headers={"Host": PRIVATE})
    assert "answered 403" in logged(caplog)
    assert "SLOTSHEET_ALLOWED_HOSTS" in logged(caplog)


def test_a_failed_task_is_logged_by_name(caplog):
    shared_task(name="doomed")(fail).apply([PRIVATE])
    assert "Task doomed failed" in logged(caplog)


@pytest.mark.parametrize("call", [("Retrying %s", PRIVATE), (f"Retrying {PRIVATE}",), ("%(url)s", {"url": PRIVATE})])
def test_a_librarys_message_loses_its_text(caplog, call):
    logging.getLogger("urllib3.connectionpool").warning(*call)
    assert "urllib3" in logged(caplog)
