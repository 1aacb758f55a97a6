"""Times similar cases, proposals and the report of failures among 10,000 made-up episodes, each with steps.

python benchmarks/episodes.py [EPISODES]
"""

import random
import statistics
import sys
import time
from dataclasses import replace

from scratch import django_on_sqlite, example

REPEATS = 11
PARTS = ["屏幕", "键盘", "风扇", "电源", "进纸口", "硒鼓", "网卡", "硬盘", "扫码枪", "钱箱", "触摸板", "主板"]
FAULTS = ["没有反应", "一直闪烁", "有异响", "总是卡住", "发烫", "接触不良", "报错", "时好时坏", "无法识别", "很慢"]
TIMES = ["", "今天早上开始", "更新系统以后", "搬了工位之后", "用了半小时就", "重启过还是"]


def fill(count: int) -> None:
    """Plays one ticket for real, and stores copies of it with other values. The last is open, with a long text."""
    from conversations.models import Conversation, TicketRecord, Turn
    from conversations.turns import running
    from memory.episodes.models import Episode, Step
    from memory.episodes.wording import key_of, signature_of
    from slots import catalog
    from slots.platform.database import writing
    from slots.text import fold
    from slots.vocabulary import State

    spec, pick = example("device-repair"), random.Random(1).choice
    form = catalog.save_form(spec)
    conversation = Conversation.objects.create(form=form, channel="api", user="user")
    story = ["报修笔记本", "X1", "更新系统以后屏幕一直闪烁", "个人", "电话", "13900417001", "转人工"]
    Turn.objects.bulk_create(Turn(conversation=conversation, message_id=text, text=text) for text in story)
    running.run_pending(conversation.pk)
    played, records, episodes, steps = TicketRecord.objects.get().ticket, [], [], []
    for pk in range(2, count + 3):
        part, state = pick(PARTS), pick([State.DONE] * 4 + [State.FAILED]) if pk < count + 2 else State.HANDOFF
        values = {key: pick(spec.by_key[key].options).value for key in ("device", "impact")}
        values |= {"model": f"M{pick(range(100, 300))}", "symptom": pick(TIMES) + part + pick(FAULTS)}
        if state is State.HANDOFF:
            values["symptom"] = "，".join(pick(TIMES) + pick(PARTS) + pick(FAULTS) for _ in range(100))
        answers = {key: replace(each, value=values.get(key, each.value)) for key, each in played.answers.items()}
        ticket = replace(played, number=f"T-{pk}", state=state, answers=answers)
        columns = {
            "data": ticket.to_json(),
            "search": fold("\n".join([ticket.number, "user", *ticket.stored.values()])),
        }
        records.append(TicketRecord(pk, ticket.number, form.pk, conversation.pk, state=state, behind=False, **columns))
        taken = ["联系用户", f"检查{part}", pick(["更换", "清洁", "重装驱动", "送修"])]
        episodes.append(Episode(pk, form.pk, signature_of(taken)))
        steps += [Step(episode_id=pk, text=text, key=key_of(text)) for text in taken]
    with writing():
        for rows in (records, episodes, steps):
            type(rows[0]).objects.bulk_create(rows, 500)


def measure(count: int) -> None:
    from django.contrib.auth.models import User
    from django.test import Client

    from conversations.models import TicketRecord

    client = Client(SERVER_NAME="localhost", headers={"HX-Request": "true"})
    client.force_login(User.objects.create_superuser("owner"))
    ticket, form = f"/desk/tickets/{TicketRecord.objects.get(pk=1).number}/", "/desk/forms/device-repair/"
    pages = {
        "similar cases": (f"{ticket}similar/", "闪烁"),
        "similar cases, long text": (f"/desk/tickets/T-{count + 2}/similar/", ""),
        "ticket with its steps": (ticket, "联系用户"),
        "procedures": (f"{form}procedures/", "联系用户"),
        "failures": (f"{form}failures/", "送修"),
    }
    print(f"{count} episodes; whole requests, {REPEATS} each\n{'':26}{'median ms':>10}{'CPU ms':>8}{'most CPU':>10}")
    for name, (url, expected) in pages.items():
        response, walls, cpus = client.get(url), [], []
        assert response.status_code == 200 and expected in response.text
        for _ in range(REPEATS):
            wall, cpu = time.perf_counter(), time.process_time()
            client.get(url)
            walls.append((time.perf_counter() - wall) * 1000)
            cpus.append((time.process_time() - cpu) * 1000)
        print(f"{name:26}{statistics.median(walls):10.0f}{statistics.median(cpus):8.0f}{max(cpus):10.0f}")


if __name__ == "__main__":
    with django_on_sqlite():
        episodes = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
        fill(episodes)
        measure(episodes)
