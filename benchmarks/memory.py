"""What preferences add to a turn: whole turns on a form that remembers, against the same form without that.

python benchmarks/memory.py [TICKETS]
"""

import statistics
import sys
import time
from collections import defaultdict
from dataclasses import replace

from scratch import django_on_sqlite, example

WARM_UP = 12  # tickets, after which the habits are lasting and the window is full
TURNS = {
    "opening": "出卷，范围是第三章",
    "answering the offer": "七年级，人教版，中等",
    "middle": "带答案",
    "correcting": "范围改成第四章",
    "closing": "确认",
}


def measure(count: int) -> None:
    from conversations.models import Conversation, Turn
    from conversations.turns import running
    from memory.preferences import profile_of
    from slots import catalog

    spec = example("exam-paper")
    bare = replace(spec, slug="bare", fields=tuple(replace(field, remember=False) for field in spec.fields))
    users = {
        remembers: Conversation.objects.create(form=catalog.save_form(form), channel="api", user="teacher")
        for remembers, form in ((True, spec), (False, bare))
    }
    spent = defaultdict(list)
    for place in range(WARM_UP + count):
        for name, text in TURNS.items():
            for remembers, conversation in list(users.items())[:: 1 if place % 2 else -1]:
                turn = Turn.objects.create(conversation=conversation, message_id=f"{place}-{name}", text=text)
                start = time.thread_time()
                running.run_pending(conversation.pk)
                spent[name, remembers].append((time.thread_time() - start) * 1000)
                turn.refresh_from_db()
                assert (turn.answer["state"] == "done") == (name == "closing"), turn.reply
    assert [habit.lasting for habit in profile_of(users[True].pk).habits.values()] == [True] * 4
    print(f"Median CPU ms of {count} tickets\n{'':22}{'without':>8}{'with':>8}{'added':>8}")
    for name in TURNS:
        without, with_memory = (statistics.median(spent[name, remembers][WARM_UP:]) for remembers in (False, True))
        print(f"{name:22}{without:8.2f}{with_memory:8.2f}{with_memory - without:8.2f}")


if __name__ == "__main__":
    with django_on_sqlite():
        measure(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
