"""What a browser would send from a page, and people to send it."""

from html.parser import HTMLParser

from django.contrib.auth.models import User
from django.test import Client
from django.utils.datastructures import MultiValueDict

from slots.platform.access import set_role


class _Inputs(HTMLParser):
    def __init__(self):
        super().__init__()
        self.sent, self.open, self.inert = MultiValueDict(), None, False

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.inert |= tag == "template"
        if self.inert:
            return
        if tag == "input" and "name" in attrs and (attrs["type"] not in ("checkbox", "radio") or "checked" in attrs):
            self.sent.appendlist(
                attrs["name"], attrs.get("value", "on" if "checked" in attrs else "").replace("\n", "")
            )
        elif tag in ("select", "textarea") and "name" in attrs:
            self.open = tag, attrs["name"]
        elif tag == "option" and self.open and ("selected" in attrs or self.open[1] not in self.sent):
            self.sent[self.open[1]] = attrs["value"]

    def handle_data(self, data):
        if self.open and self.open[0] == "textarea":
            self.sent[self.open[1]] = data.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self.inert &= tag != "template"
        if tag in ("select", "textarea"):
            self.open = None


def inputs(html, **changed):
    """The page's inputs. In `changed`, `form__title` stands for the input `form-title`."""
    parser = _Inputs()
    parser.feed(html if isinstance(html, str) else html.text)
    for name, value in changed.items():
        parser.sent.setlist(name.replace("__", "-"), value if isinstance(value, list) else [value])
    return parser.sent


def logged_in(role, *forms, name=None):
    user = User.objects.create_user(name or role.value)
    set_role(user, role, forms)
    client = Client()
    client.force_login(user)
    client.user = user
    return client
