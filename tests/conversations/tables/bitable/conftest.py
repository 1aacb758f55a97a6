import pytest

from conversations.lists import following as lists
from conversations.lists.tasks import follow_lists
from conversations.tables import places
from slots.lists.models import NamedList
from slots.spec import FieldSpec, FieldType, ListSource
from tests.fakes.feishu.bitable import NUMBER, TEXT, WIKI_ADDRESS


@pytest.fixture
def roster(bot, base, django_capture_on_commit_callbacks):
    names = [{"Name": "Ann", "No": 7}, {"Name": "Bo"}, {}]
    table = base.add_table("Staff", {"Name": TEXT, "No": NUMBER}, names)
    place = places.at_address(WIKI_ADDRESS.replace("tblFirst", table))
    lists.start("staff", NamedList.Source.TAB, place.spreadsheet, place.tab, place.kind)
    with django_capture_on_commit_callbacks(execute=True):
        bot.reshape([FieldSpec("who", "Who", FieldType.CHOICE, list=ListSource("staff", "Name"))])
    follow_lists()
    return table
