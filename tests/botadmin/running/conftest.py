import pytest

from tests.services import Postgres


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running
