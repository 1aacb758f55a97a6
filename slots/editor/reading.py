"""The editor's inputs as a form's document, with a note of which input each part came from."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import replace

from django.utils.translation import gettext as _

from slots.authoring.suggest import new_key
from slots.checks.literals import canonical
from slots.document import Document
from slots.editor.inputs import FITS, FieldRow, FormRow, Row
from slots.editor.showing import words_for
from slots.spec import JOINER, LISTED, NO, NUMERIC, TEMPORAL, TODAY, YES, FieldSpec, FieldType, FormSpec, Op
from slots.text import fold
from slots.values import parse_value

Path = tuple[str | int, ...]
Place = tuple[Row, str]

_FIELD_INPUTS = {name: name for name in ("label", "type", "question", "aliases", "unit", "min", "max", "remember")}
_FIELD_INPUTS |= {"expires_after_days": "expires", "ask_if": "on", "derive": "source", "options": "type"}


def _used(rows: Iterable[Row], *names: str) -> list[Row]:
    """A row that was added and left empty is no mistake."""
    return [row for row in rows if any(row.text(name) for name in names)]


def _options(row: Row) -> list[Row]:
    return _used(row.rows["options"], "value", "synonyms")


class Reading:
    """`slips` holds the mistakes that a document cannot express, such as a condition on a field that was removed."""

    def __init__(self, form: FormRow, stored: FormSpec, now: dt.datetime) -> None:
        self.form, self.stored, self.now = form, stored, now
        self.places: dict[Path, Place] = {}
        self.slips: list[tuple[Place, str]] = []
        self.fields = {
            row.id: row
            for row in form.rows["fields"]
            if isinstance(row, FieldRow) and (_used([row], "key", "label", "question") or _options(row))
        }
        # A removed field's key stays taken, or open tickets would give its values to the newcomer.
        taken = {*stored.by_key, *(row.text("key") for row in self.fields.values())}
        self.keys: dict[str, str] = {}
        for row in self.fields.values():
            self.keys[row.id] = row.text("key") or new_key(row.text("label"), taken)
            taken.add(self.keys[row.id])

    def place_of(self, path: Path) -> Place | None:
        return next((self.places[path[:n]] for n in range(len(path), 0, -1) if path[:n] in self.places), None)

    def _note(self, path: Path, row: Row, whole: str, **inputs: str) -> None:
        self.places[path] = row, whole
        self.places |= {(*path, setting): (row, name) for setting, name in inputs.items()}

    def _typed(self, kind: FieldType, text: str) -> str:
        """Reads 2万 or 3月4日 as a user's answer is read. What cannot be read goes to the checks as it is."""
        field = FieldSpec("", "", kind)
        day = kind is FieldType.DATETIME and canonical(replace(field, type=FieldType.DATE), text)
        if not text or day or canonical(field, text):
            return text
        if kind is FieldType.INTEGER:
            field = replace(field, type=FieldType.NUMBER)  # the checks say where a fraction will not do
        return parse_value(field, text, self.now) or text

    def _bound(self, row: FieldRow, name: str) -> str:
        text = row.text(name)
        moving = row.kind in TEMPORAL and fold(text) in (TODAY, "今天", "今日", "当天")
        return TODAY if moving else self._typed(row.kind, text)

    def _values(self, row: Row, name: str, field: FieldRow, *, several: bool = False) -> list[str]:
        if field.kind is FieldType.BOOLEAN:
            names = {YES: YES, NO: NO}
        elif field.kind in LISTED:
            names = {option.id: option.text("value") for option in _options(field)}
        else:
            return [self._typed(field.kind, one) for one in (row.phrases(name) if several else [row.text(name)]) if one]
        picks = row[f"{name}_picks"].data or []
        if not several:
            return [names[pick] for pick in picks if pick in names][:1]
        if field.kind is FieldType.MULTICHOICE and name != "value":  # one value, of options in the form's order
            picks = [pick for pick in names if pick in picks]
        return [names[pick] for pick in picks if pick in names]

    def _slip(self, row: Row, name: str, message: str) -> None:
        """Names the field or rule, since the message is also listed at the top of the page."""
        about = _("Field “%s”") % row.text("label") if isinstance(row, FieldRow) else _("Handing over to a person")
        self.slips.append(((row, name), _("%(place)s: %(problem)s") % {"place": about, "problem": message}))

    def _named(self, row: Row, name: str) -> FieldRow | None:
        if row.text(name) and row.text(name) not in self.fields:
            self._slip(row, name, _("The field picked here is removed or has no name. Pick another."))
        return self.fields.get(row.text(name))

    def _condition(self, row: Row, path: Path) -> Document | None:
        tested = self._named(row, "on")
        if tested is None:
            return None
        self._note(path, row, "on", op="op", value="value")
        values = self._values(row, "value", tested, several=row.text("op") == Op.IN)
        if not values:
            self._slip(row, "value", _("Say what “%s” is compared with.") % tested.text("label"))
            return None
        return {"field": self.keys[tested.id], "op": row.text("op"), "value": values}

    def _derivation(self, row: FieldRow) -> Document | None:
        source = self._named(row, "source")
        if source is None:
            return None
        pairs: dict[str, str] = {}
        for pair in row.rows["pairs"]:
            given, result = (
                JOINER.join(self._values(pair, name, field, several=field.kind is FieldType.MULTICHOICE))
                for name, field in (("given", source), ("result", row))
            )
            if given and result and pairs.setdefault(given, result) != result:
                self.slips.append(((pair, "given"), _("“%s” leads to two different values. Keep one.") % given))
        return {"from": self.keys[source.id], "map": pairs}

    def _yes_and_no(self, row: FieldRow, before: FieldSpec | None) -> list[Document]:
        words = {answer: row.phrases(f"{answer}_words") for answer in (YES, NO)}
        listed = [answer for answer in words if words[answer]]
        if before and all(words[answer] == words_for(before, answer) for answer in words):
            listed = [option.value for option in before.options]
        return [{"value": answer, "synonyms": words[answer]} for answer in listed]

    def _field(self, row: FieldRow, path: Path) -> Document:
        self._note(path, row, "label", **_FIELD_INPUTS)
        before = self.stored.by_key.get(row.text("key"))
        before = before if before and before.type is row.kind else None
        days = row.text("expires")
        field: Document = {
            "key": self.keys[row.id],
            "label": row.text("label"),
            "type": row.kind.value,
            "question": row.text("question"),
            "aliases": row.phrases("aliases"),
            "unit": row.text("unit") if row.kind in NUMERIC else before and before.unit,
            "required": not row["optional"].data,
            "ask_if": self._condition(row, (*path, "ask_if")),
            "derive": self._derivation(row),
            "expires_after_days": int(days) if days.isdecimal() and len(days) < 10 else days,
            "remember": row["remember"].data,
        }
        if row.kind in FITS["bounds"]:
            field |= {name: self._bound(row, name) for name in ("min", "max")}
        if row.kind is FieldType.BOOLEAN:
            field["options"] = self._yes_and_no(row, before)
        if row.kind in LISTED:
            field["options"] = []
            for index, option in enumerate(_options(row)):
                self._note((*path, "options", index), option, "value", synonyms="synonyms")
                field["options"].append({"value": option.text("value"), "synonyms": option.phrases("synonyms")})
        return field

    def _rules(self) -> list[Document]:
        rules: list[Document] = []
        for row in _used(self.form.rows["rules"], "on", "keywords", "reason"):
            path = ("handoff", len(rules))
            test: Document | None = {"keywords": row.phrases("keywords")}
            if row.text("on"):
                test = self._condition(row, path)
            elif not row.phrases("keywords"):
                self.slips.append(((row, "keywords"), _("Type the keywords, or pick a field for this rule.")))
                test = None
            if test:
                self._note(path, row, "on", keywords="keywords", reason="reason")
                rules.append(test | {"reason": row.text("reason")})
        return rules

    def _faqs(self) -> list[Document]:
        faqs = []
        for index, row in enumerate(_used(self.form.rows["faqs"], "questions", "answer")):
            self._note(("faqs", index), row, "questions", answer="answer")
            faqs.append({"questions": row.text("questions").split("\n"), "answer": row.text("answer")})
        return faqs

    def authors_part(self) -> Document:
        form = self.form
        self.places |= {(name,): (form, name) for name in ("slug", "title", "language", "triggers")}
        return {
            "title": form.text("title"),
            "language": form.text("language"),
            "triggers": form.phrases("triggers"),
            "fields": [self._field(row, ("fields", index)) for index, row in enumerate(self.fields.values())],
            "handoff": self._rules(),
            "faqs": self._faqs(),
        }

    def administrators_part(self) -> Document:
        form, allow = self.form, []
        for index, row in enumerate(_used(form.rows["allow"], "entry", "reason")):
            self._note(("allow", index), row, "entry", reason="reason")
            allow.append({"kind": row.text("entry"), "reason": row.text("reason")})
        self._note(("action",), form, "action", url="url", secret="secret")
        if form.text("action") != "webhook":
            return {"allow": allow, "action": None}
        secret = form.text("secret") or self.stored.action.secret
        return {"allow": allow, "action": {"type": "webhook", "url": form.text("url"), "secret": secret}}
