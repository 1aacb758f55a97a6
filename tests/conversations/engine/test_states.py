"""Every state against every input."""

import inspect

import pytest

from conversations.engine import commands as do
from tests.conversations.engine.support import CARD, Run, sets, with_webhook
from tests.support import example
from understanding import changes as said

STATES = ["collecting", "confirming", "executing", "done", "failed", "handoff"]
# What follows from each state above, by its initial (X is executing). "=" stays, and "+" opens a new ticket.
SHORT = {"C": "collecting", "F": "confirming", "X": "executing", "D": "done", "!": "failed", "H": "handoff"}
USER = [
    (said.Set("card_type", "普卡"), "=  =  =  +C +C ="),
    (said.Set("limit", "200000"), "H  H  =  +H +H ="),
    (said.SetLines("card_type", "普卡"), "=  =  =  +C +C ="),
    (said.Add("limit", "1000"), "=  =  H  F  +C ="),
    (said.Remove("identity", "学生"), "=  C  H  C  =  ="),
    (said.Suggest("card_type", "普卡"), "=  =  =  +C +C ="),
    (said.Undecided("card_type"), "=  =  =  +C +C ="),
    (said.Invalid("card_type"), "=  =  =  +C +C ="),
    (said.Unknown("card_type"), "=  =  =  =  =  ="),
    (said.Refuse("card_type"), "=  =  =  =  =  ="),
    (said.Decline("card_type"), "=  =  =  =  =  ="),
    (said.RefuseContact("phone"), "=  =  =  =  =  ="),
    (said.Clear("identity"), "=  C  H  C  =  ="),
    (said.Undo(), "=  C  H  C  =  ="),
    (said.Correcting(), "=  =  H  =  =  ="),
    (said.Yes(), "=  D  =  =  =  ="),
    (said.No(), "=  =  =  =  =  ="),
    (said.Start(), "=  =  =  +C +C ="),
    (said.Resume(), "=  =  =  =  =  ="),
    (said.Pause(), "=  =  =  =  =  ="),
    (said.Cancel(), "!  !  H  !  =  !"),
    (said.CallOff(), "=  =  =  =  =  ="),
    (said.Restart(), "+C +C +C +C +C +C"),
    (said.Human(), "H  H  H  H  H  ="),
    (said.Keyword(1), "H  H  H  H  H  ="),
    (said.Question(0), "=  =  =  =  =  ="),
    (said.AskOptions("card_type"), "=  =  =  =  =  ="),
    (said.AskProgress(), "=  =  =  =  =  ="),
    (said.SmallTalk("thanks"), "=  =  =  =  =  ="),
    (said.Unclear(), "=  =  =  =  =  ="),
    (do.Remembered((("card_type", "金卡"),)), "=  =  =  =  =  ="),
    (do.Withheld(("身份证号",)), "=  =  =  =  =  ="),
]
STAFF = [
    (said.Set("card_type", "普卡"), "=  =  =  =  =  ="),
    (said.Set("limit", "200000"), "H  H  =  =  =  ="),
    (said.Clear("identity"), "=  C  =  =  =  ="),
    (do.Submit(), "D  D  =  =  =  ="),
    (do.HandOver(), "H  H  H  H  H  ="),
    (do.HandBack(), "=  =  =  =  =  C"),
    (do.Finish(), "=  =  =  =  =  D"),
    (do.Fail(), "=  =  =  =  =  !"),
    (do.SetStage("已批准"), "=  =  =  =  =  ="),
    (do.MoveUp(), "=  =  =  =  =  ="),
    (do.Retry(), "=  =  =  =  =  ="),
    (do.ActionSucceeded(), "=  =  D  =  =  ="),
    (do.ActionFailed(), "=  =  !  =  =  ="),
]


def in_state(state):
    form = example("credit-card")
    run = Run(with_webhook(form) if state == "executing" else form)
    run.user(*sets(CARD if state in ("confirming", "executing", "done") else {"identity": "学生"}))
    if last := {"executing": said.Yes(), "done": said.Yes(), "failed": said.Cancel(), "handoff": said.Human()}.get(
        state
    ):
        run.user(last)
    assert run["state"] == state
    return run


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize(
    ("who", "change", "row"), [("user", *r) for r in USER] + [("staff", *r) for r in STAFF], ids=str
)
def test_state_and_input(state, who, change, row):
    run, wanted = in_state(state), row.split()[STATES.index(state)]
    number = run["id"]
    outcome = getattr(run, who)(change)
    assert (run["state"], run["id"] != number) == (SHORT.get(wanted[-1], state), wanted[0] == "+")
    if who == "user":
        silent = state == "handoff" and wanted == "=" and not isinstance(change, do.Withheld)
        assert (outcome.reply is None) == silent


@pytest.mark.parametrize(("change", "row"), USER, ids=str)
def test_only_the_task_a_value_or_a_person_opens_a_first_ticket(change, row):
    opens = row.split()[STATES.index("failed")][0] in "+H"
    outcome = Run().user(change)
    assert (outcome.ticket is not None, bool(outcome.reply)) == (opens, True)


def test_the_table_names_every_input():
    kinds = {kind for module in (said, do) for _, kind in inspect.getmembers(module, inspect.isclass)}
    inputs = {kind for kind in kinds if issubclass(kind, said.Change) and kind is not said.Change}
    assert inputs == {type(change) for change, _ in USER + STAFF}
