import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sheets.cells import from_serial, native, spell, to_serial
from sheets.merge import Kept, merge, survey
from sheets.row import columns_of, stamp
from slots.spec import FieldSpec, FieldType
from tests.support import NOW, example

COLUMNS = columns_of(example("credit-card"))
ROWS = st.fixed_dictionaries(
    {
        "card_type": st.sampled_from(["", "普卡", "金卡", "钻石卡"]),
        "limit": st.sampled_from(["", "5000", "20000", "2万"]),
    }
)


def edits(merged):
    return [(edit.key, edit.value) for edit in merged.edits]


@given(ROWS, ROWS)
def test_an_untouched_row_gives_nothing_however_old(written, current):
    assert merge(COLUMNS, written, Kept(written), current, NOW).edits == ()


def saving(cells, kept, current, author=""):
    return merge(COLUMNS, cells, kept, current, NOW, save=survey(COLUMNS, [(cells, kept)], author, NOW))


@given(ROWS, st.lists(st.tuples(ROWS, st.sampled_from(["", "Wei", "Sam"])), min_size=1, max_size=6), ROWS)
def test_saving_any_copy_again_gives_nothing(written, saves, current):
    kept = Kept(written)
    for cells, author in saves:
        kept = saving(cells, kept, current, author).kept
        assert saving(cells, kept, current, author).edits == ()


@pytest.mark.parametrize(
    ("authors", "first_also", "then_also", "verdict"),
    [
        (("Wei", "Wei"), "", "", "undo"),
        (("", ""), "金卡", "金卡", "undo"),
        (("Wei", "Wei"), "金卡", "金卡", "undo"),
        (("Wei", "Sam"), "金卡", "", "old copy"),
        (("Wei", "Sam"), "金卡", "金卡", "doubt"),
        (("Wei", "Sam"), "", "", "doubt"),
        (("Wei", "Wei"), "金卡", "", "doubt"),
        (("Wei", "Wei"), "", "金卡", "doubt"),
        (("", ""), "", "", "doubt"),
    ],
)
def test_the_rest_of_the_save_says_why_a_cell_went_back(authors, first_also, then_also, verdict):
    written, edited = {"limit": "5000"}, {"limit": "20000", "card_type": first_also}
    first = saving({"limit": "2万", "card_type": first_also}, Kept(written), written, authors[0])
    back = saving(written | {"card_type": then_also}, first.kept, edited, authors[1])
    undone, doubted = ("limit", "5000") in edits(back), "limit" in [doubt.key for doubt in back.doubts]
    assert (undone, doubted) == (verdict == "undo", verdict == "doubt")


def test_a_stamp_belongs_to_one_ticket_revision_and_content():
    same = [("T-1", 7, {"a": "x"}), ("T-1", 7, {"a": "x", "b": ""})]
    others = [("T-2", 7, {"a": "x"}), ("T-1", 8, {"a": "x"}), ("T-1", 7, {"b": "x"}), ("T-1", 7, {"a": "y"})]
    assert len({stamp(*each).partition("-")[2] for each in same + others}) == 1 + len(others)


@given(st.datetimes(dt.datetime(1930, 1, 1), dt.datetime(2900, 1, 1)))
def test_a_moment_is_spelled_the_same_after_being_a_number(moment):
    moment = moment.replace(second=0, microsecond=0)
    for cell in (moment, moment.date(), moment.time()):
        assert spell(from_serial(float(f"{to_serial(cell):.15g}"))) == spell(cell)


@given(st.decimals(-(10**15) + 1, 10**15 - 1, places=10))
def test_no_digit_of_a_number_is_lost(number):
    value = format(number.normalize() + 0, "f")
    assert spell(native(FieldSpec("n", "n", FieldType.NUMBER), value, "en")) == value
