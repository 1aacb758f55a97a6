import pytest
from hypothesis import given, strategies

from conversations.channels.markdown import inert, with_line_breaks


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("![x](http://a.cn/b)", "!［x］(http://a.cn/b)"),
        ("**急** `a` ~~b~~ _c_", "＊＊急＊＊ ｀a｀ ～～b～～ ＿c＿"),
        ("# 题\n> 引\n- 项\n---", "＃ 题\n＞ 引\n－ 项\n－--"),
        ("<font color=red>&lt;", "＜font color=red>＆lt;"),
    ],
)
def test_marks_become_their_wide_twins(text, shown):
    assert inert(text) == shown


@pytest.mark.parametrize("text", ["li_si@a.cn 9:00~10:00 -5 R&D #3", "http://10.0.0.2:8000/act/a-_b_:c_/", "1. 请假"])
def test_ordinary_text_and_addresses_are_untouched(text):
    assert inert(text) == text


@given(strategies.lists(strategies.sampled_from([*"*`<>[]()!\\_a \n", "http://a.cn/"])).map("".join))
def test_no_link_tag_or_code_survives_and_nothing_is_dropped(text):
    assert not set(inert(text)) & set("*`<[]\\") and len(inert(text)) == len(text)


def test_lines_stay_lines():
    assert with_line_breaks("a\nb\n\nc") == "a  \nb\n\nc"
