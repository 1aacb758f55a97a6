"""How often a question gets its FAQ: `python -m benchmarks.questions`. Set SLOTSHEET_MEANING to use that model too.

Each file in questions/ is a form: its title, then a line for each FAQ with its wordings, its answer and questions
that ask it, and a last line of questions on other subjects. All are model-written and model-labelled. The scores were
tuned on working/, and never on aside/.
"""

import datetime as dt
import statistics
import time
from collections import Counter
from pathlib import Path

from slots.spec import Faq, FieldSpec, FieldType, FormSpec
from understanding import meaning
from understanding.changes import Context, Question

NOW = dt.datetime(2026, 3, 4, 10, tzinfo=dt.UTC)


def load(file: Path) -> tuple[FormSpec, list[tuple[str, int | None]]]:
    title, *lines = file.read_text("utf-8").splitlines()
    *known, others = (line.split(" | ") for line in lines)
    faqs = tuple(Faq(tuple(row[0].split(" / ")), row[1]) for row in known)
    form = FormSpec(file.stem, title, (FieldSpec("email", "E-mail", FieldType.EMAIL),), faqs=faqs)
    asked = [(text, number) for number, row in enumerate(known) for text in row[2:]]
    return form, [*asked, *((text, None) for text in others[2:])]


def main() -> None:
    meaning.wait_for_model()
    for folder in ("working", "aside"):
        count: Counter[str] = Counter()
        times = []
        for form, cases in map(load, sorted(Path(__file__).with_name("questions").glob(f"{folder}/*.txt"))):
            meaning.read(form, "?", Context(NOW))  # the form's own wordings are prepared once
            for text, wanted in cases:
                began = time.process_time()
                changes = meaning.read(form, text, Context(NOW)).changes
                times.append(1000 * (time.process_time() - began))
                got = next((change for change in changes if isinstance(change, Question)), Question())
                right = wanted is not None and got.faq == wanted
                count.update(known=wanted is not None, answered=got.faq is not None, right=right)
                count.update(reached=right or wanted in got.close)
        print(
            f"{folder}: {count['known']} questions and {len(times) - count['known']} others;",
            f"right {count['right'] / count['known']:.0%}, right or offered {count['reached'] / count['known']:.0%},",
            f"precision {count['right'] / count['answered']:.0%};",
            f"CPU ms median {statistics.median(times):.1f}, most {max(times):.1f}",
        )


if __name__ == "__main__":
    main()
