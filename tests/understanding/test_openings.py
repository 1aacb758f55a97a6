"""First messages on forms without synonyms, through the reader and the merge: model-written and model-labelled.

`values` must all be found, `may` is allowed, and any other value is wrong. A list holds the acceptable strings, and
`has` what a description must contain. A message with `fails` is an expected failure, for the reason that it gives.
"""

import json
from pathlib import Path

import pytest

from conversations.engine import Ticket, merge
from slots.document import from_document
from tests.support import NOW, as_param
from understanding.changes import Context
from understanding.offline import read

HERE = Path(__file__).with_name("openings")
FORMS = {file.stem: from_document(json.loads(file.read_bytes())) for file in HERE.glob("forms/*.json")}
CASES = [json.loads(line) for line in (HERE / "messages.jsonl").read_text("utf-8").splitlines()]


def fits(value, wanted):
    if isinstance(wanted, dict):
        return wanted["has"].lower() in value.lower()
    return value in ([wanted] if isinstance(wanted, str) else wanted)


@pytest.mark.parametrize("case", [as_param(c, f"{c['form']}-{n}", c.get("fails")) for n, c in enumerate(CASES)])
def test_a_first_message_gives_its_values_and_no_others(case):
    form, allowed = FORMS[case["form"]], case.get("may", {}) | case["values"]
    values = merge(form, Ticket("T"), read(form, case["text"], Context(NOW)).changes, NOW).values(form)
    assert {key: value for key, value in values.items() if not fits(value, allowed.get(key, []))} == {}, case["text"]
    assert case["values"].keys() <= values.keys(), case["text"]


@pytest.mark.parametrize("case", [case for case in CASES if "fails" in case], ids=lambda case: case["form"])
def test_the_reader_is_not_sure_of_a_message_that_it_misreads(case):
    assert not read(FORMS[case["form"]], case["text"], Context(NOW)).sure
