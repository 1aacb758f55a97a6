"""However a number is grouped, all of it goes."""

import pytest

from slots.denylist import BUILT_IN, Denylist, Entry
from slots.text import CUT

BY_LENGTH = Denylist((Entry("card", ("卡号", ""), shapes=tuple("0" * count for count in range(16, 20))),))
BY_CUE = Denylist((Entry("card", ("卡号", ""), cues=("卡号", "card number")),))
CARD = ["6222", "0212", "3456", "7811"]

any_gap = pytest.mark.parametrize("gap", [" ", "  ", " - ", "–", "—", ".", ",", "，", ", ", "/", "\n", "\t", "\u3000"])


@any_gap
def test_a_card_number_by_its_length(gap):
    assert BY_LENGTH.redact(f"ICBC{gap.join(CARD)}谢谢").text == f"ICBC{CUT}谢谢"
    assert BY_LENGTH.redact(f"13800138000，{gap.join([*CARD, '23'])}谢谢").text == f"13800138000，{CUT}谢谢"


@any_gap
@pytest.mark.parametrize("cue", ["卡号", "卡号是 工行 ", "card number ICBC "])
def test_a_card_number_after_its_cue(cue, gap):
    assert BY_CUE.redact(f"{cue}{gap.join(CARD)}，3个人，13800138000").text == f"{CUT}，3个人，13800138000"


@any_gap
@pytest.mark.parametrize(
    "groups", ["110105 19900307 123X", "320311 770706 001", "219 09 9999", "身份证1101 0519 9003 07", "护照E1234 5678"]
)
def test_an_id_number(groups, gap):
    assert BUILT_IN.redact(groups.replace(" ", gap)).text == CUT


@pytest.mark.parametrize(
    "text",
    ["2026-03-05 - 2026-03-08", "138 0013 8000, 50000", "3.16-3.20, 13800138000", "1,2,3,4,5,6,7,8,9,10,11,12,13"],
)
def test_several_values_in_a_row_are_no_card_number(text):
    assert BY_LENGTH.redact(text).text == text
