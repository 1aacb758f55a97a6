import json

from hypothesis import given
from hypothesis import strategies as st

from conversations.channels.feishu import content, frames
from conversations.channels.feishu.frames import Frame, Header
from conversations.channels.interface import LONGEST_BUTTON, Button


def part(name, place, count, payload):
    headers = [Header("message_id", name), Header("sum", str(count)), Header("seq", str(place))]
    return frames.read(bytes(Frame(method=frames.DATA, headers=headers, payload=payload)))


@given(st.lists(st.lists(st.binary(), min_size=1, max_size=5), max_size=5), st.randoms())
def test_events_are_joined_from_parts_in_any_order(events, random):
    mixed = [
        part(str(name), place, len(pieces), piece)
        for name, pieces in enumerate(events)
        for place, piece in enumerate(pieces)
    ]
    random.shuffle(mixed)
    joined = [whole for whole in map(frames.Parts().whole, mixed) if whole is not None]
    assert sorted(joined) == sorted(b"".join(pieces) for pieces in events)


def test_unfinished_events_do_not_pile_up():
    parts = frames.Parts()
    for name in range(frames.MOST_UNFINISHED + 1):
        parts.whole(part(str(name), 0, 2, b"a"))
    assert [parts.whole(part(name, 1, 2, b"b")) for name in ("1", "0")] == [b"ab", None]


def test_the_largest_message_is_within_feishus_limit():
    buttons = [Button("字" * LONGEST_BUTTON, "turn:1234567:" + "字" * LONGEST_BUTTON)] * content.MOST_BUTTONS
    for unit in ('"', "http://a "):
        body = content.message(unit * (content.MOST_BYTES // len(unit)), buttons)
        assert len(json.dumps(body, ensure_ascii=False).encode()) < 29_000
