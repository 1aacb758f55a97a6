"""Moving a booking or a leave, and making it longer or shorter."""

import pytest

from conversations.trials.rehearsal import Rehearsal
from tests.support import NOW, example

ROOM = "room-booking", "预订会议室，明天下午2点到4点"
LEAVE = "leave-request", "我是张三，请事假，下周一到周五"


@pytest.mark.parametrize(
    ("form", "first", "text", "period"),
    [
        (*ROOM, "往后推一小时", ("15:00", "17:00")),
        (*ROOM, "结束时间提前半小时", ("14:00", "15:30")),
        (*ROOM, "延长半小时", ("14:00", "16:30")),
        (*ROOM, "shorten it by an hour", ("14:00", "15:00")),
        (*LEAVE, "多请一天", ("2026-03-09", "2026-03-16")),  # a working day
        (*LEAVE, "少请两天", ("2026-03-09", "2026-03-11")),
        (*LEAVE, "往后推一周", ("2026-03-16", "2026-03-20")),
    ],
)
def test_the_period_afterwards(form, first, text, period):
    rehearsal = Rehearsal(example(form))
    before = rehearsal.say(first, NOW).ticket["values"]
    after = rehearsal.say(text, NOW).ticket["values"]
    assert ((after["start"], after["end"]), after.keys()) == (period, before.keys())


def test_one_day_off_on_a_saturday_does_not_run_on_to_monday():
    values = Rehearsal(example("leave-request")).say("3月7日请一天事假", NOW).ticket["values"]
    assert (values["start"], values["end"], values["days"]) == ("2026-03-07", "2026-03-07", "0")
