"""CPU time of the offline reader: `python -m benchmarks.understanding`.

Usual messages are the turns of the conversation tests, each read in the state in which it was said. Long messages are
4,000 characters of the repetitions that cost the reader most.
"""

import datetime as dt
import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from conversations.engine import context_of, decide
from slots.document import from_document
from slots.spec import FormSpec
from slots.text import MAX_MESSAGE
from understanding.changes import Context
from understanding.offline import read

ROOT = Path(__file__).parents[1]
NOW = dt.datetime(2026, 3, 4, 10, tzinfo=dt.UTC)
REPEATED = [
    "金卡，",
    "不",
    "王",
    "明天",
    "额度1万",
    "从北京到",
    "我想不要",
    "型号是",
    "1 ",
    "1,",
    "2 adults ",
    "Ab ",
    "to the not ",
]
Trial = tuple[FormSpec, str, Context]


def usual(forms: dict[str, FormSpec]) -> Iterator[Trial]:
    for file in sorted(ROOT.glob("tests/conversations/cases/*.jsonl")):
        for case in map(json.loads, file.read_text("utf-8").splitlines()):
            form, ticket = forms[case["form"]], None
            for turn in case["turns"]:
                context = context_of(form, ticket, NOW)
                yield form, turn["say"], context
                ticket = decide(form, ticket, read(form, turn["say"], context).changes, NOW).ticket


def milliseconds(trial: Trial) -> float:
    """The better of two runs, so that patterns compiled at first use do not count."""
    times = []
    for _ in range(2):
        start = time.process_time()
        read(*trial)
        times.append(time.process_time() - start)
    return 1000 * min(times)


def main() -> None:
    files = [*ROOT.glob("slots/examples/*.json"), *ROOT.glob("tests/conversations/forms/*.json")]
    forms = {form.slug: form for form in (from_document(json.loads(file.read_bytes())) for file in files)}
    trials = list(usual(forms))
    times = sorted(map(milliseconds, trials))
    print(f"{len(times)} usual messages: median {statistics.median(times):.1f} ms, ", end="")
    print(f"95th percentile {times[len(times) * 95 // 100]:.1f} ms, slowest {times[-1]:.1f} ms")
    texts = [(text * MAX_MESSAGE)[:MAX_MESSAGE] for text in [*REPEATED, "，".join(trial[1] for trial in trials)]]
    long = [(form, text, Context(NOW, asked=(form.fields[1].key,))) for form in forms.values() for text in texts]
    times = sorted(map(milliseconds, long))
    print(f"{len(times)} long messages: median {statistics.median(times):.0f} ms, slowest {times[-1]:.0f} ms")


if __name__ == "__main__":
    main()
