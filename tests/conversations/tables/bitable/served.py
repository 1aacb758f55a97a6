"""For a real server's shell: connects Feishu, and moves the form of that short name to the fake's Bitable."""

from tests.fakes.feishu.bitable import ADDRESS
from tests.fakes.feishu.server import APP_ID, APP_SECRET

CONNECT_FEISHU = f"""
from conversations.channels.connections.models import Connection
Connection.objects.create(kind="feishu", account={APP_ID!r}, secret={APP_SECRET!r})
"""
SERVE_BITABLE = f"""{CONNECT_FEISHU}
from conversations.tables import moving
from conversations.tables.bitable import setup
from slots import catalog
form = catalog.by_slug(%r)
place = setup.check(form, {ADDRESS!r}).place
moving.move(form, kind=place.kind, spreadsheet=place.spreadsheet, tab=place.tab)
"""
