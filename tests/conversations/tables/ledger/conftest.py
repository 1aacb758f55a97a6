import pytest

from tests.conversations.tables.ledger.office import Office


@pytest.fixture
def office(bot, tmp_path):
    return Office(tmp_path / "台账.xlsx")
