import pytest

from slots.values import head_count

TOTALS = {
    "me and 3 others": 4,
    "3 plus me": 4,
    "5 buddies and I want a room": 6,
    "myself, my wife, my parents and 4 children": 8,
    "2 adults and 4 kids": 6,
    "8 staff + 4 clients": 12,
    "at 7 with 3 friends": 4,
    "4 besides me": 5,
    "just me": 1,
    "我加3个": 4,
    "除了我还有5个": 6,
    "5个人，不算我": 6,
    "我和爸妈": 3,
    "两大一小": 3,
    "男生8个女生7个": 15,
    "对方3位、我方4位": 7,
    "林岑带两个同事": 3,
}


@pytest.mark.parametrize(("text", "total"), TOTALS.items())
def test_parts_add_up(text, total):
    assert head_count(text).value == str(total)


@pytest.mark.parametrize(
    "text",
    [
        *("10人，2个小孩", "5位其中1位是司机", "加上我一共5个", "给我加3个", "我再加两个人", "我带2台电脑"),
        *("6 people with 2 kids", "2 adults and I want a window", "room 3 and 2 adults", "my wife and son", "3 and 4"),
    ],
)
def test_these_are_no_parts_of_one_count(text):
    assert head_count(text) is None
