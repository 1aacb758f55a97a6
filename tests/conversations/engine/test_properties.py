"""What holds after any run of inputs, on every example form."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from conversations.engine import TRANSITIONS, EventKind, Ticket
from conversations.engine import commands as do
from conversations.engine.ticket import applies
from slots.bounds import fault_of
from slots.examples import examples
from slots.fieldtypes.attachments import sample_id
from slots.lines import one_of
from slots.spec import join_lines
from tests.conversations.engine.support import Run, sets, with_webhook
from tests.support import NOW, with_sample_lists
from understanding import changes as said

FORMS = [variant for form in map(with_sample_lists, examples()) for variant in (form, with_webhook(form))]
GOOD = {
    "text": ["X1", "周禾"], "boolean": ["yes", "no"], "integer": ["2", "12", "35"], "money": ["1500", "2000"],
    "date": ["2026-03-09", "2026-03-12"], "time": ["09:30", "11:00", "19:00"], "datetime": ["2026-05-01 18:00"],
    "number": ["1.5", "3"], "phone": ["13900417726"], "email": ["a@example.com"], "file": [sample_id(1)],
}  # fmt: skip
ODD = ["", "x", "0", "-3", "1.5", "200000", "99999999", "2026-02-30", "2026-03-09", "18:00", "素食"]
PLAIN = [
    *[said.Yes()] * 6, said.No(), said.Start(), said.Resume(), said.Pause(), said.Cancel(), said.Restart(),
    said.Human(), said.Undo(), said.Correcting(), said.Question(0), said.Question(), said.AskProgress(),
    said.SmallTalk(), said.Unclear(), said.Keyword(0), said.RefuseContact("phone"), said.RefuseContact("email"),
]  # fmt: skip
COMMANDS = [do.HandOver(), do.HandBack(), do.Finish(), do.Fail(), do.Retry(), do.ActionSucceeded(), do.ActionFailed()]
OF_A_FIELD = [said.Clear, said.Undo, said.Unknown, said.Refuse, said.Decline, said.Invalid, said.Undecided]


def good(field):
    options = [*(field.directory or (option.value for option in field.options))]
    if field.type == "items":
        first, second = options[:2]
        cases = {first: "2"}, {first: "1", second: "3"}, {second: "?"}, {one_of(options[:2]): "4"}
        return [join_lines(field, lines) for lines in cases]
    return options or GOOD[field.type]


def next_input(rng, form):
    def change():
        field = rng.choice(form.fields)
        value = rng.choice(good(field) if rng.random() < 0.7 else ODD)
        valued = rng.choice([said.Set] * 4 + [said.Add, said.Remove, said.Suggest, said.SetLines])(field.key, value)
        return rng.choice([valued, rng.choice(OF_A_FIELD)(field.key), rng.choice(PLAIN), rng.choice(PLAIN)])

    roll, field = rng.random(), rng.choice(form.fields)
    if roll < 0.15:
        return "user", sets({each.key: good(each)[0] for each in form.fields if not each.sources})
    if roll < 0.3:
        return "user", [said.Yes()]
    if roll < 0.5:
        edits = [said.Set(field.key, rng.choice(good(field) + ODD[:3])), said.Clear(field.key)]
        return "staff", [rng.choice(COMMANDS + edits)]
    return "user", [change() for _ in range(rng.randint(1, 3))]


@settings(max_examples=300)
@given(st.sampled_from(FORMS), st.randoms(use_true_random=True))
def test_any_run_keeps_the_rules(form, rng):
    run, journalled = Run(form), {}
    run.user(said.Start())
    for _ in range(30):
        who, changes = next_input(rng, form)
        before = run.chat.ticket
        outcome = run.user(*changes, days=rng.choice([0] * 9 + [8])) if who == "user" else run.staff(*changes)
        ticket, values, reply = outcome.ticket, run["values"], outcome.reply or ""

        assert Ticket.from_json(json.loads(json.dumps(ticket.to_json()))) == ticket
        assert reply.count("?") + reply.count("？") <= 1
        assert run["asking"] not in values
        assert {key for key, status in run["statuses"].items() if status == "filled"} == set(values)
        for field in form.fields:
            if field.key in values:
                assert fault_of(field, values[field.key], NOW) is None  # a day that was given in time may pass
                assert applies(form, field, values)
            if field.derive and field.derive.pairs and not field.staff:
                assert values.get(field.key) == dict(field.derive.pairs).get(values.get(field.derive.source))
        if ticket.state in ("collecting", "confirming"):
            assert (ticket.state == "confirming") == (not run["missing"])
        if run["asking"]:
            assert form.by_key[run["asking"]].type not in ticket.constraints

        if ticket.number != before.number:
            journalled = {}
        for event in outcome.events:
            if event.kind is EventKind.MOVED:
                assert event.new in TRANSITIONS[event.old]
                if event.new == "executing" and who == "user":
                    assert said.Yes() in changes and before.read_back == ticket.user_values(form)
            elif event.kind in ("set", "cleared", "undone", "derived", "dropped", "expired", "clashed"):
                assert journalled.get(event.field) == event.old
                journalled[event.field] = event.new
        assert {key: value for key, value in journalled.items() if value is not None} == values
        if who == "user" and before.state == ticket.state == "handoff" and ticket.number == before.number:
            assert (ticket.stored, outcome.reply) == (before.stored, None)
