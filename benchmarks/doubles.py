"""How well double questions are found. Run `python -m benchmarks.doubles`.

The lines of `double_questions.tsv` are model-written and model-labelled. The rules were mended after the set
"practice" was scored. The set "fresh" was written after that, and no rule was changed for it.
"""

import csv
from collections import Counter, defaultdict
from pathlib import Path

from slots.authoring.doubles import Asks, asks
from slots.spec import FieldSpec, FieldType


def main() -> None:
    counts: dict[str, Counter[Asks]] = defaultdict(Counter)
    with Path(__file__).with_name("double_questions.tsv").open(encoding="utf-8") as file:
        for line in csv.DictReader(file, delimiter="\t"):
            label, question = (line["text"], "") if line["as"] == "label" else ("", line["text"])
            verdict, double = asks(FieldSpec("key", label, FieldType(line["type"]), question)), line["things"] == "2"
            group = f"{line['set']}, {'double' if double else 'single'}"
            counts[group][verdict] += 1
            if verdict is not (Asks.TWO if double else Asks.ONE):
                print(f"{group}, judged {verdict.name}: {line['text']}")
    for group, count in counts.items():
        print(f"{group}: of {count.total()}, {count[Asks.TWO]} marked and {count[Asks.UNSURE]} left to the teacher")


if __name__ == "__main__":
    main()
