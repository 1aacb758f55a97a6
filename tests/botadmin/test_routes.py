"""Every route of the project against every role. A new route falls under the first rule that matches its address."""

import itertools
import re
import uuid
from dataclasses import replace
from urllib.parse import unquote

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils.regex_helper import normalize

from conversations.engine import Answer, Ticket
from conversations.models import Conversation, TicketRecord, Turn
from slots.catalog import save_form
from slots.editor import links
from slots.models import Form
from slots.platform.access import Role
from slots.spec import Action
from slots.vocabulary import Status
from tests.botadmin.pages import logged_in
from tests.support import example

SLUG, NUMBER, ID = "spare-key", "T-7K2M9Q", "7001"  # ID is the form's, and its conversation's, ticket's and turn's
PRIVATE, SECRET = "某位用户的回答", "whsec_c2VjcmV0c2VjcmV0"

ADMINISTRATOR = {"administrator"}
EDITORS = ADMINISTRATOR | {"author"}
AUTHORS = EDITORS | {"author of another form"}
WATCHERS = EDITORS | {"staff"}
LOGGED_IN = AUTHORS | WATCHERS | {"staff of another form", "teacher", "plain user"}
EVERYONE = LOGGED_IN | {"anonymous"}

# Who may get in. All others must be refused.
RULES = [
    (r"/admin/(login|logout)/", EVERYONE),
    (r"/admin/password_change/", LOGGED_IN),
    (r"/admin/(jsi18n/|slots/|assist/dailyusage/)?$", AUTHORS),
    (rf"/admin/slots/form/{ID}/($|change|history|share|import|preview|test-notice|export|qr)", EDITORS),
    (r"/admin/slots/form/((add|start|import|template|preview|test-notice)/)?$", AUTHORS),
    (r"/admin/ledger/$", AUTHORS),
    (r"/admin/lists/$", AUTHORS),
    (r"/admin/handoff-notice/", ADMINISTRATOR),
    (rf"/admin/.*/{SLUG}/", EDITORS),
    (r"/admin/", ADMINISTRATOR),
    (rf"/desk/.*({SLUG}|{NUMBER}|{ID})", WATCHERS),
    (r"/desk/", LOGGED_IN),
    (r"/classroom/($|join/|try/|reading/|labs/)", EVERYONE),
    (r"/classroom/", LOGGED_IN),
    (r"/editor/", LOGGED_IN),
    (r"/api/", set()),  # only a token opens these, never a login
    (r"/($|healthz|chat/|i18n/|wecom/|embed/|act/)", EVERYONE),
]


def patterns(resolver, before=""):
    for each in resolver.url_patterns:
        regex = before + each.pattern.regex.pattern.removeprefix("^")
        yield from patterns(each, regex) if isinstance(each, URLResolver) else [(regex, each.name)]


def samples(name):
    named = {"slug": [SLUG], "form": [SLUG], "number": [NUMBER, "1"], "app_label": ["slots"], "field": ["collector"]}
    return [*named.get(name, []), ID, SLUG, str(uuid.UUID(int=1)), "xlsx"]


def address(regex):
    if "(?P<app_label>" in regex:
        return "/admin/slots/"
    shape, names = normalize(regex)[0]
    filled = (shape % dict(zip(names, values, strict=True)) for values in itertools.product(*map(samples, names)))
    return "/" + next(path for path in filled if re.match(regex, path))


def admitted(path, name):
    for link in links.registered(administrator=True):
        if name and link.url_name.rpartition(":")[2] == name and unquote(link.url(SLUG)) == path:
            return ADMINISTRATOR if link.administrators_only else WATCHERS if path.startswith("/desk/") else EDITORS
    return next((roles for rule, roles in RULES if re.match(rule, path)), None)


def routes():
    found = {address(regex): name for regex, name in reversed(list(patterns(get_resolver())))}
    return [(path, admitted(path, name)) for path, name in found.items()]


def is_refusal(response):
    if response.status_code == 302:
        # The stock admin leads to its index from a missing object, and from an object's bare address to its page.
        if response.url == f"{response.wsgi_request.path}change/":
            return is_refusal(response.client.get(response.url))
        return response.url == "/admin/" or response.url.startswith("/admin/login/")
    return response.status_code in (401, 403, 404, 405)


@pytest.fixture
def visitor(db):
    Form.objects.create(pk=ID, slug=SLUG, definition={}, version=0)
    form = save_form(replace(example(SLUG), action=Action("webhook", "https://example.com/", SECRET)))
    other = save_form(example("credit-card"))
    conversation = Conversation.objects.create(pk=ID, form=form, channel="api", user="someone")
    data = Ticket(NUMBER, answers={"collector": Answer(Status.FILLED, PRIVATE)}).to_json()
    mine = {"pk": ID, "conversation": conversation}
    conversation.ticket = TicketRecord.objects.create(**mine, number=NUMBER, form=form, data=data, state="collecting")
    conversation.save()
    Turn.objects.create(**mine, ticket=conversation.ticket, message_id="1", text=PRIVATE, status="done", missed=True)
    User.objects.create(pk=ID, username="someone else")
    roles = {
        "administrator": [Role.ADMINISTRATOR],
        "author": [Role.AUTHOR, form],
        "author of another form": [Role.AUTHOR, other],
        "staff": [Role.STAFF, form],
        "staff of another form": [Role.STAFF, other],
        "teacher": [Role.TEACHER],
        "plain user": [Role.MEMBER],
    }
    return lambda who: logged_in(*roles[who]) if who in roles else Client()


def test_every_route_has_a_rule():
    assert [path for path, roles in routes() if roles is None] == []


@pytest.mark.parametrize("who", sorted(EVERYONE))
def test_a_role_gets_in_only_where_it_may(visitor, who):
    client, wrong = visitor(who), []
    for path, roles in routes():
        responses = [client.get(path)]
        if who not in (roles or ()):
            responses.append(client.post(path))
            wrong += [f"{path} gave {each.status_code}" for each in responses if not is_refusal(each)]
        elif path.startswith("/admin/slots/") and is_refusal(responses[0]) and responses[0].status_code != 405:
            wrong.append(f"{path} was refused")
        hidden = [SECRET] if who in WATCHERS else [SECRET, PRIVATE]
        body = b"".join(each.getvalue() for each in responses)
        wrong += [f"{path} showed {text}" for text in hidden if text.encode() in body]
    assert not wrong, "\n".join(wrong)
    assert Form.objects.get(slug=SLUG).version == 1
