import pytest

from slots import throttle
from tests.classroom.school import School


@pytest.fixture
def school(inline):
    throttle.reset()
    return School()
