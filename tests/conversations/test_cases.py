"""Whole conversations, one a line in cases/*.jsonl, through the real denylist, reader and engine.

The ticket is stored and loaded between turns, so no turn can lean on the chat's history. The cases are model-written
and model-labelled. One with `fails` is an expected failure, for the reason that it gives.
"""

import datetime as dt
import json
from pathlib import Path

import pytest

from conversations.trials.rehearsal import Rehearsal
from slots.document import from_document
from slots.examples import examples
from tests.support import NOW, as_param

HERE = Path(__file__).parent
FORMS = {form.slug: form for form in examples()}
FORMS |= {form.slug: form for form in (from_document(json.loads(f.read_bytes())) for f in HERE.glob("forms/*.json"))}
LINES = [line for file in sorted(HERE.glob("cases/*.jsonl")) for line in file.read_text("utf-8").splitlines()]
CASES = [json.loads(line) for line in LINES if line.strip()]


@pytest.mark.parametrize("case", [as_param(case, case["id"], case.get("fails")) for case in CASES])
def test_conversation(case):
    chat, now, secrets = Rehearsal(FORMS[case["form"]]), NOW, case.get("never_stored", [])
    for turn in case["turns"]:
        now += dt.timedelta(hours=turn.get("after_hours", 0), seconds=20)
        exchange = chat.say(turn["say"], now)
        reply, ticket = exchange.reply or "", exchange.ticket or {}
        story = f"{turn['say']!r} was read as {exchange.changes} and answered {reply!r}"
        wanted = {key: turn[key] for key in ("values", "state", "asking") if key in turn}
        assert {key: ticket.get(key) for key in wanted} == wanted, story
        assert {key: ticket["statuses"][key] for key in turn.get("statuses", {})} == turn.get("statuses", {}), story
        assert reply.count("?") + reply.count("？") <= 1, story
        assert ticket.get("asking") not in ticket.get("values", {}), story
        assert [part for part in turn.get("reply_has", []) if part not in reply] == [], story
        assert [part for part in turn.get("reply_lacks", []) if part in reply] == [], story
        assert [secret for secret in secrets if secret in repr(exchange) + repr(chat.dump())] == [], story
