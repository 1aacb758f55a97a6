import pytest

from slots.values import find_values, last_day_of, time_after, time_plus
from tests.support import NOW


def found(text):
    (only,) = find_values(text, NOW)
    return only


@pytest.mark.parametrize(
    ("length", "last"),
    [("请一天", "03-05"), ("两天半", "03-07"), ("3 nights", "03-08"), ("a week", "03-11"), ("一个月", "04-04")],
)
def test_the_last_day_of_a_length(length, last):
    assert last_day_of("2026-03-05", found(length)) == f"2026-{last}"


@pytest.mark.parametrize(("length", "end"), [("一个半小时", "15:30"), ("1 hour 20 minutes", "15:20"), ("30小时", None)])
def test_the_end_of_a_length(length, end):
    assert time_plus("14:00", found(length)) == end


def test_a_count_is_no_length():
    assert (last_day_of("2026-03-05", found("3个人")), time_plus("14:00", found("3个人"))) == (None, None)


@pytest.mark.parametrize(("start", "said", "end"), [("19:00", "9点", "21:00"), ("19:00", "早上9点", "09:00")])
def test_only_a_bare_end_moves_after_its_start(start, said, end):
    assert time_after(found(said), start) == end
