import pytest

from slots.platform import throttle
from tests.classroom.school import School


@pytest.fixture
def school(inline):
    throttle.reset()
    return School()
