import os
import subprocess
import sys

import pytest
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.test import Client

from botadmin.security import policy
from botadmin.security.public import settings_for
from slots.catalog import save_form
from slots.platform import throttle
from slots.platform.access import Role, role_of, set_role, watched_forms
from tests.botadmin.pages import inputs, logged_in
from tests.support import ROOT, example

pytestmark = pytest.mark.django_db

ENGLISH = {"Accept-Language": "en"}
PASSWORD = "a long pass phrase"


@pytest.fixture(autouse=True)
def _no_earlier_tries():
    throttle.reset()


def log_in(client, name, password=PASSWORD, page="", **extra):
    return client.post("/admin/login/", {"username": name, "password": password, "next": page}, **extra)


@pytest.mark.parametrize(
    ("role", "wanted", "page"),
    [
        (Role.ADMINISTRATOR, "", "/admin/"),
        (Role.AUTHOR, "/admin/slots/form/", "/admin/slots/form/"),
        (Role.STAFF, "/admin/", "/desk/"),
        (Role.TEACHER, "", "/classroom/"),
        (Role.MEMBER, "/classroom/join/", "/classroom/join/"),
        (Role.MEMBER, "https://example.com/", "/classroom/"),
    ],
)
def test_one_login_leads_each_role_to_its_pages_and_out_again(client, role, wanted, page):
    set_role(User.objects.create_user("someone", password=PASSWORD), role)
    assert log_in(client, "someone", page=wanted).url == page
    new = {"old_password": PASSWORD, "new_password1": "another phrase", "new_password2": "another phrase"}
    assert client.post("/admin/password_change/", new, follow=True).redirect_chain[-1][0].endswith("change/done/")
    client.post("/admin/logout/")
    assert "_auth_user_id" not in client.session


def test_guessing_is_stopped_but_the_rest_of_the_class_is_not(client):
    for number in range(50):
        User.objects.create_user(f"student{number}", password=PASSWORD)
    assert [log_in(client, "student0", "guess").status_code for _ in range(11)] == [200] * 10 + [429]
    assert log_in(client, "student0").status_code == 429
    assert log_in(client, "student0", REMOTE_ADDR="192.0.2.7").status_code == 302
    for number in range(1, 50):
        assert [log_in(client, f"student{number}", each).status_code for each in ("typo", PASSWORD)] == [200, 302]


def test_an_administrator_picks_a_role_and_forms():
    form, client = save_form(example("spare-key")), logged_in(Role.ADMINISTRATOR)
    person = {"username": "li", "password1": PASSWORD, "password2": PASSWORD, "role": "staff", "given": [form.pk]}
    client.post("/admin/auth/user/add/", person)
    user = User.objects.get(username="li")
    assert (role_of(user), list(watched_forms(user)), user.check_password(PASSWORD)) == (Role.STAFF, [form], True)
    url = f"/admin/auth/user/{user.pk}/change/"
    client.post(url, dict(inputs(client.get(url), role="author").lists()))
    user.refresh_from_db()
    assert (role_of(user), list(watched_forms(user)), user.is_staff) == (Role.AUTHOR, [form], True)


def test_administrators_cannot_lock_themselves_out():
    client = logged_in(Role.ADMINISTRATOR)
    sent = {"username": "renamed", "role": "member"}
    assert client.post(f"/admin/auth/user/{client.user.pk}/change/", sent).status_code == 302
    assert User.objects.filter(username="renamed", is_superuser=True, is_active=True).exists()


def test_pages_carry_the_policy_and_a_view_may_allow_framing(client, rf):
    assert "frame-ancestors 'none'" in client.get("/admin/login/")[policy.HEADER]
    own = {policy.HEADER: "frame-ancestors https://a.example https://b.example", "X-Frame-Options": "DENY"}
    response = policy.middleware(lambda request: HttpResponse(headers=own))(rf.get("/"))
    assert response[policy.HEADER].startswith("default-src 'self'; ")
    assert response[policy.HEADER].endswith("'self'; frame-ancestors https://a.example https://b.example")
    assert "X-Frame-Options" not in response


def test_a_forwarded_address_counts_only_behind_a_proxy(rf, settings):
    request = rf.get("/", headers={"X-Forwarded-For": "192.0.2.1, 192.0.2.2"})
    assert throttle.address(request) == "127.0.0.1"
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    assert throttle.address(request) == "192.0.2.2"


def test_an_https_site_logs_in_through_its_proxy_only(settings):
    for name, value in settings_for("https://forms.example.com", []).items():
        setattr(settings, name, value)
    User.objects.create_user("someone", password=PASSWORD)
    client = Client(headers={"Host": "forms.example.com"})
    assert client.get("/admin/login/").url == "https://forms.example.com/admin/login/"
    assert client.get("/healthz").status_code != 301
    response = log_in(client, "someone", headers={"X-Forwarded-Proto": "https"})
    assert response.cookies["sessionid"]["secure"]
    assert "max-age=31536000" in response["Strict-Transport-Security"]
    with pytest.raises(SystemExit, match="whole address"):
        settings_for("forms.example.com", [])


def test_an_https_address_is_all_that_the_deployment_check_needs(home):
    env = os.environ | {"SLOTSHEET_HOME": str(home), "SLOTSHEET_URL": "https://forms.example.com"}
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level=WARNING"]
    env["DJANGO_SETTINGS_MODULE"] = "botadmin.settings"
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_staff_without_a_form_are_pointed_out():
    client = logged_in(Role.ADMINISTRATOR)
    given = {"username": "li", "password1": PASSWORD, "password2": PASSWORD, "role": Role.STAFF}
    assert "no tickets until" in client.post("/admin/auth/user/add/", given, follow=True, headers=ENGLISH).text
