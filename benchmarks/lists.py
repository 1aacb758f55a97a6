"""What a long list adds to a turn: whole turns on a roster of 20,000 rows, against the same turns on one of 20.

python benchmarks/lists.py [TICKETS]

The two forms take turns. On the long list each ticket is another person's, so no cache has seen the name before.
"""

import csv
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from scratch import django_on_sqlite

SIZES = (20, 20_000)
WARM_UP = 3  # tickets
SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余"
# Each character of a given name, then one that sounds the same.
SOUNDS = (
    "伟纬 芳方 娜纳 敏闽 静净 丽利 强墙 磊蕾 军君 洋阳 勇永 艳燕 杰洁 涛滔 明铭 超钞 秀绣 霞侠 平萍 刚钢 桂贵 "
    "英樱 华骅 玉裕 红虹 玲灵 峰锋 建健 文雯 辉晖 鹏朋 宇雨 浩昊 凯楷 俊骏 欣新 怡仪 婷亭 晨辰 博搏"
)
ALIKE = dict(pair for pair in map(tuple, SOUNDS.split()))


def names(count: int) -> list[str]:
    every = [a + b + c for a in SURNAMES for b in ALIKE for c in ALIKE]
    return random.Random(0).sample(every, count)


def prepared(folder: Path, size: int) -> Any:
    from conversations.lists import following
    from slots import catalog
    from slots.document import from_document

    path, listed = folder / f"{size}.csv", f"roster-{size}"
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ([f"e{n}", name, f"第{n % 9}车间", f"boss{n % 9}@example.com"] for n, name in enumerate(names(size)))
        csv.writer(file).writerows([["账号", "姓名", "部门", "主管邮箱"], *rows])
    fields = [
        {
            "key": "name",
            "label": "姓名",
            "type": "choice",
            "list": {"name": listed, "column": "姓名", "id_column": "账号"},
        },
        {"key": "dept", "label": "部门", "type": "text", "derive": {"from": "name", "column": "部门"}},
        {"key": "boss", "label": "邮箱", "type": "email", "derive": {"from": "name", "column": "主管邮箱"}},
        {"key": "day", "label": "日期", "type": "date"},
    ]
    form = catalog.save_form(from_document({"slug": listed, "title": "请假", "triggers": ["请假"], "fields": fields}))
    start = time.thread_time()
    following.start(listed, "path", str(path))
    print(f"Reading {size} rows: {time.thread_time() - start:.2f} s of CPU")
    return form


def talks(place: int, size: int, name: str) -> dict[str, list[tuple[str, str]]]:
    """By user, each turn's kind and text. Every talk ends with `name` in the ticket."""
    slip = name[:2] + ALIKE[name[2]]
    return {
        f"a{place}": [("opening", "我要请假"), ("a name", name), ("another field", "明天"), ("confirming", "确认")],
        f"b{place}": [("a name in a sentence", f"我是{name}，后天想请假")],
        f"c{place}": [("opening", "我要请假"), ("a homophone", slip), ("its name", name)],
        f"e{place % size}": [("known by id", "我要请假"), ("another field", "明天"), ("confirming", "确认")],
    }


def measure(count: int) -> None:
    from conversations.models import Conversation, Turn
    from conversations.turns import running

    with tempfile.TemporaryDirectory() as folder:
        forms = {size: prepared(Path(folder), size) for size in SIZES}
    people, spent, first = {size: names(size) for size in SIZES}, defaultdict(list), defaultdict(float)
    for place in range(WARM_UP + count):
        for size in SIZES[:: 1 if place % 2 else -1]:
            name = people[size][place % size]
            for user, turns in talks(place, size, name).items():
                conversation = Conversation.objects.create(form=forms[size], channel="api", user=user)
                for at, (kind, text) in enumerate(turns):
                    turn = Turn.objects.create(conversation=conversation, message_id=f"{place}-{at}", text=text)
                    start = time.thread_time()
                    running.run_pending(conversation.pk)
                    took = (time.thread_time() - start) * 1000
                    spent[kind, size] += [took] * (place >= WARM_UP)
                    first[size] = max(first[size], took)
                    turn.refresh_from_db()
                    assert kind != "a homophone" or name in turn.reply, (text, turn.reply)
                assert turn.answer and turn.answer["values"].get("name") == name, (turns, turn.reply)
                conversation.delete()  # or the few people of the short list would pile up tickets
    print(f"Median CPU ms of {count} tickets\n{'':22}{SIZES[0]:8}{SIZES[1]:8}{'ratio':>8}")
    for kind in dict.fromkeys(kind for kind, _size in spent):
        short, long = (statistics.median(spent[kind, size]) for size in SIZES)
        print(f"{kind:22}{short:8.2f}{long:8.2f}{long / short:8.2f}")
    print(f"The slowest turn on the long list, which builds its index: {first[SIZES[1]]:.0f} ms")


if __name__ == "__main__":
    with django_on_sqlite():
        measure(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
