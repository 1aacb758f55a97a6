import hypothesis
import pytest

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(settings, tmp_path):
    """Each test has a data folder of its own."""
    settings.SLOTSHEET_HOME = tmp_path / "home"
    settings.SLOTSHEET_HOME.mkdir()
    return settings.SLOTSHEET_HOME
