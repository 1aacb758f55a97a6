"""Further pages about one form. Each is shown as a tab on the form's pages in the admin.

Register a page once, in `AppConfig.ready` or an `admin.py`. Its template may extend `admin/slots/form/page.html`, which
draws the tabs around the block `page` when it is given `original`, the Form. The page checks access itself.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.urls import reverse

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Link:
    title: "StrOrPromise"
    url_name: str
    administrators_only: bool = False

    def url(self, slug: str) -> str:
        return reverse(self.url_name, args=[slug])


_links: dict[str, Link] = {}


def register(title: "StrOrPromise", url_name: str, administrators_only: bool = False) -> None:
    """The URL named `url_name` takes the form's slug as its only argument."""
    _links[url_name] = Link(title, url_name, administrators_only)


def registered(*, administrator: bool) -> list[Link]:
    return [link for link in _links.values() if administrator or not link.administrators_only]
