import datetime as dt

from hypothesis import given
from hypothesis import strategies as st

from sheets.cells import from_serial, native, spell, to_serial
from sheets.merge import Kept, merge, overwritten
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


@given(ROWS, st.lists(st.tuples(ROWS, st.booleans()), min_size=1, max_size=6), ROWS)
def test_saving_any_copy_again_gives_nothing(written, saves, current):
    kept = Kept(written)
    for cells, write_between in saves:
        kept = merge(COLUMNS, cells, kept, current, NOW).kept
        kept = overwritten(kept) if write_between else kept
        again = merge(COLUMNS, cells, kept, current, NOW)
        assert (again.edits, again.kept) == ((), kept)


def test_going_back_is_an_undo_until_we_write_the_row_and_a_doubt_after():
    written, edited = {"limit": "5000"}, {"limit": "20000"}
    first = merge(COLUMNS, {"limit": "2万"}, Kept(written), written, NOW)
    assert edits(first) == [("limit", "20000")]
    assert edits(merge(COLUMNS, written, first.kept, edited, NOW)) == [("limit", "5000")]
    late = merge(COLUMNS, written, overwritten(first.kept), edited, NOW)
    assert (late.edits, [doubt.text for doubt in late.doubts], late.kept.seen) == ((), ["5000"], {"limit": ("2万",)})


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
