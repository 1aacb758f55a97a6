"""What holds for the values found in any text: their places, their periods, and reading back what was written."""

import datetime as dt
from decimal import Decimal
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slots.bounds import well_formed
from slots.spec import FieldSpec, FieldType
from slots.values import Found, find_period, find_values
from tests.support import NOW


def test_a_span_is_a_place_in_the_text_as_typed():
    assert find_values("訂１０個人，明天下午３點", NOW) == [
        Found(1, 5, "number", "10", "人"),
        Found(6, 12, "datetime", "2026-03-05 15:00"),
    ]


def test_a_field_without_a_past_takes_the_next_such_date():
    assert [found.value for found in find_values("2月20日", NOW, past=False)] == ["2027-02-20"]


@pytest.mark.parametrize(
    ("period", "day", "date"),
    [
        ("next week", "Friday", "2026-03-13"),
        ("下个月吧", "9号", "2026-04-09"),
        ("sometime in June", "the 9th", "2026-06-09"),
        ("下周末", "周日", "2026-03-15"),
        ("下周", "明天", "2026-03-05"),
        ("下个月", "周五", ""),
    ],
)
def test_a_day_is_read_within_the_period_of_an_earlier_message(period, day, date):
    named = find_period(period, NOW)
    assert [found.value for found in find_values(day, NOW, within=f"{named.value}/{named.until}")] == [date]


@pytest.mark.parametrize("text", ["下周五", "下周或者下个月", "I am June", "明年"])
def test_these_name_no_one_period(text):
    assert find_period(text, NOW) is None


def test_a_flood_of_numbers_is_read_only_so_far():
    assert len(find_values("1," * 2000, NOW)) == 200


def in_chinese(number):
    words = "".join(
        "零一二三四五六七八九"[int(digit)] + scale if digit != "0" else "万" if scale == "万" else "零"
        for digit, scale in zip(f"{number:05}", ["万", "千", "百", "十", ""], strict=True)
    )
    return "零".join(filter(None, words.lstrip("万").split("零")))


@given(st.integers(1, 99999))
def test_any_number_is_read_back(number):
    for text in (f"{in_chinese(number)}元", f"${number:,}"):
        assert [Decimal(found.value) for found in find_values(text, NOW)] == [number]


@given(st.datetimes(dt.datetime(1950, 1, 1), dt.datetime(2099, 1, 1)))
def test_any_moment_is_read_back(moment):
    chinese = f"{moment.year}年{moment.month}月{moment.day}日{moment:%H}点{moment.minute}分"
    for text in (chinese, f"{moment:%Y-%m-%d %H:%M}", f"{moment:%B %d, %Y at %I:%M %p}"):
        assert [found.value for found in find_values(text, NOW)] == [f"{moment:%Y-%m-%d %H:%M}"]


PIECES = [
    *"0139一两十百万零点半个月号日年周下后到差分块毛第:.-/,+@$ k",
    *("2026", "999999999", "明天", "晚上", "one ", "twenty ", "half ", "a ", "and ", "million ", "may ", "friday "),
    *("next ", "the ", "1st ", "at ", "to ", "pm", "days ", "from ", "in ", "of ", "quarter ", "past "),
    *("week ", "after ", "june ", "下周", "周五", "下个月", "五一", "前", "的", "3.16", "明年", "9999年"),
]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text())
def test_any_text_gives_ordered_spans_of_canonical_values(text):
    found = find_values(text, NOW)
    assert all(0 <= each.start < each.end <= len(text) for each in found)
    assert all(first.end <= second.start for first, second in pairwise(found))
    assert all(well_formed(FieldSpec("", "", FieldType(each.kind)), each.value) == each.valid for each in found)
