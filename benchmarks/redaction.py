"""Measures the built-in denylist: recall, false hits and speed.

    python benchmarks/redaction.py [--misses] [DIALOGUES_FOLDER]

Each line in redaction_messages/ is a made-up, model-labelled message. ⟦…⟧ marks a detail that must go and «…» words
that must stay. A line with no ⟦…⟧ must come back unchanged. A folder laid out for `evaluate` adds its user turns.
"""

import argparse
import json
import re
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from slots.denylist import BUILT_IN
from slots.document import from_document
from slots.text import CUT, MAX_MESSAGE

MESSAGES = Path(__file__).with_name("redaction_messages")
WORST = [
    *(
        "1",
        "1 ",
        "1-",
        "a",
        "a ",
        " ",
        "一",
        "我",
        "住",
        "有",
        "病",
        "癌症",
        "胃炎,",
        "1号",
        "1号,",
        "1栋1单元,",
        "路1号",
        "我家住",
        "癫痫,",
        "高烧 ",
    ),
    *(
        "身份证",
        "身份证1",
        "护照号是",
        "确诊",
        "确诊a,",
        "我有",
        "我家住梧桐",
        "区101",
        "my id ",
        "i live at 1 ",
        "1 a st ",
        "flu ",
        "紫癜",
        "肝肝炎",
        "6222, ",
    ),
    *("sick ", "i have a ", "disease ", "apt 1 ", "110101199003071234,", "diagnosed with ", "home address is "),
]


def labelled(path: Path) -> Iterator[str]:
    return (line for line in path.read_text("utf-8").splitlines() if line and not line.startswith("#"))


def plain(line: str) -> str:
    return re.sub("[⟦⟧«»]", "", line)


def judge(line: str) -> tuple[bool, bool]:
    """Whether every marked detail is wholly gone, and whether everything that must stay has stayed."""
    text = plain(line)
    result = BUILT_IN.redact(text).text
    if "⟦" not in line:
        return True, result == text
    aligned = re.fullmatch("(.+)".join(map(re.escape, result.split(CUT))), text)
    assert aligned, "something outside the cuts changed"
    gone = {at for group in range(1, len(aligned.groups()) + 1) for at in range(*aligned.span(group))}

    def marked(marks: str) -> set[int]:
        spans = (found.span(1) for found in re.finditer(marks, line))
        return {at for start, end in spans for at in range(len(plain(line[:start])), len(plain(line[:end])))}

    return marked("⟦(.*?)⟧") <= gone, not marked("«(.*?)»") & gone


def accuracy(path: Path, misses: bool) -> None:
    judged = {line: judge(line) for line in labelled(path)}
    private = [verdict for line, verdict in judged.items() if "⟦" in line]
    harmless = [verdict for line, verdict in judged.items() if "⟦" not in line]
    print(
        f"{path.stem}: recall {sum(gone for gone, _ in private)}/{len(private)}, "
        f"cut too much around a detail {sum(not kept for _, kept in private)}/{len(private)}, "
        f"false hits {sum(not kept for _, kept in harmless)}/{len(harmless)}"
    )
    for line, verdict in judged.items():
        if misses and not all(verdict):
            print(f"    {line}  ->  {BUILT_IN.redact(plain(line)).text}")


def dialogues(folder: Path, misses: bool) -> None:
    forms = {path.stem: from_document(json.loads(path.read_bytes())) for path in folder.glob("forms/*.json")}
    talks = [json.loads(line) for path in sorted(folder.glob("dialogues/*.jsonl")) for line in labelled(path)]
    turns = [(turn["user"], forms[talk["form"]]) for talk in talks for turn in talk["turns"]]
    hits = [(text, result.text) for text, form in turns if (result := BUILT_IN.redact(text, form)).kinds]
    print(f"dialogues: something was cut in {len(hits)} of {len(turns)} user turns")
    for text, result in hits if misses else ():
        print(f"    {text}  ->  {result}")


def milliseconds(text: str) -> float:
    def once() -> float:
        started = time.process_time()
        BUILT_IN.redact(text)
        return (time.process_time() - started) * 1000

    return min(once() for _ in range(3))


def speed() -> None:
    usual = [milliseconds(plain(line)) for path in MESSAGES.glob("*.txt") for line in labelled(path)]
    print(f"a message: median {statistics.median(usual):.3f} ms, slowest {max(usual):.3f} ms of CPU")
    worst = sorted(((milliseconds((unit * MAX_MESSAGE)[:MAX_MESSAGE]), unit) for unit in WORST), reverse=True)
    print("4,000 characters, slowest:", ", ".join(f"{unit!r} repeated {took:.1f} ms" for took, unit in worst[:5]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each message that went wrong")
    arguments = parser.parse_args()
    for each in sorted(MESSAGES.glob("*.txt")):
        accuracy(each, arguments.misses)
    if arguments.folder:
        dialogues(arguments.folder, arguments.misses)
    speed()
