"""Answers to text fields, in the user's own characters and without their lead-in."""

import re

from slots.text import CUT, fold
from understanding.changes import Add, Remove, Set
from understanding.offline.lexicon import WORDS, Phrases, content, is_han, terms, weight
from understanding.offline.message import Clause, Label, Mention, Message, Mood
from understanding.offline.names import find_names, frame
from understanding.offline.stance import alone
from understanding.offline.vocabulary import Holds, Traits

_EDGE = " \t\n,;:。、"
_QUOTES = ('""', "''", "「」", "《》")
Span = tuple[int, int]


def _give(message: Message, traits: Traits, spans: list[Span], kind: type[Set | Add] = Set) -> bool:
    """Proposes the spans as the field's value, unless they are empty."""
    pieces = [piece for start, end in spans if (piece := message.original[start:end].replace(CUT, "").strip())]
    value = ("，" if is_han("".join(pieces)) else ", ").join(pieces)
    if len(value) > 2 and fold(value[0] + value[-1]) in _QUOTES and fold(value).count(fold(value[-1])) <= 2:
        value = value[1:-1]
    if not re.search(r"\w", value):
        return False
    message.changes.append(kind(traits.spec.key, value, words=message.original[spans[0][0] : spans[-1][1]]))
    for start, end in spans:
        message.claim(start, end)
        message.answering.update(each for each in message.clauses if each.start < end and start < each.end)
    return True


def _trim(message: Message, traits: Traits, span: Span, *, lead_in: bool = True) -> Span:
    start, end = span
    short = traits.holds is not Holds.ACCOUNT
    heads: list[Phrases] = [WORDS.lead_in, *[WORDS.lead_in_short] * short] if lead_in else []
    tails: list[Phrases] = [WORDS.tail, *[WORDS.tail_short] * short]
    for _ in range(4):
        text = message.text[start:end]
        start, end = start + len(text) - len(text.lstrip(_EDGE)), start + len(text.rstrip(_EDGE + ".!?~"))
        text = message.text[start:end]
        head = max((match.end() for each in heads if (match := each.opens(text))), default=0)
        tail = min((match.start() for each in tails if (match := each.closes(text))), default=len(text))
        # What is left must be long enough to be an answer: 向来 and 来了 are not lead-ins and tails.
        head = head if len(text[head:].strip()) > 1 and not _capitalised(message, start, head) else 0
        tail = tail if tail - head > 1 else len(text)
        if (head, tail) == (0, len(text)):
            break
        start, end = start + head, start + tail
    return start, max(start, end)


def _capitalised(message: Message, start: int, length: int) -> bool:
    """Whether a would-be lead-in in mid-sentence is part of a title, as in "it's In Bruges"."""
    return (
        start > 0
        and message.text[start - 1] == " "
        and message.original[start : start + length].istitle()
        and length > 1
        and message.text[start - 2] not in ".!?,"
    )


def _spans(message: Message, clauses: list[Clause]) -> list[Span]:
    """The clauses as spans. Neighbours keep the punctuation between them."""
    spans: list[Span] = []
    for clause in clauses:
        previous = message.clauses[message.clauses.index(clause) - 1]
        if spans and previous.end == spans[-1][1] and CUT not in message.text[previous.end : clause.start]:
            spans[-1] = spans[-1][0], clause.end
        else:
            spans.append((clause.start, clause.end))
    return spans


def _is_remnant(message: Message, clause: Clause) -> bool:
    """What led into something that the denylist cut."""
    return clause.cut and message.leftover(clause) <= 3


def _answers_another(message: Message, clause: Clause, traits: Traits) -> bool:
    """Whether a clause is wholly about another field, and so no part of this one's text."""
    mentions = [each for each in message.mentions_in(clause) if not each.weak]
    if any(each.kind in ("phone", "email") for each in mentions) and message.leftover(clause, without=mentions) <= 4:
        return True
    labels = [each for each in message.labels_in(clause) if traits.spec.key not in each.keys]
    if any(_value_start(message, clause, each) for each in labels if each.whole):
        return True
    telling = [each for each in mentions if each.kind != "number" or each.counted or labels]
    if telling and WORDS.correcting.within(clause.text):
        return message.leftover(clause, without=mentions) <= 4
    repeats = all(each.values.items() & message.context.values.items() for each in telling)
    if not telling or (repeats and clause.text != message.text[telling[0].start : telling[0].end]):
        return False
    if alone(message, telling[0]):
        return True
    other = telling[0].kind == "option" and telling[0].values.keys() <= message.context.values.keys()
    return other and bool(WORDS.remark.opens(message.text[telling[0].end : clause.end]))


def _value_start(message: Message, clause: Clause, label: Label) -> int | None:
    """Where the value begins in "the model is X" or 型号X, if the label leads into one."""
    rest, before = message.text[label.end : clause.end], message.text[clause.start : label.start]
    link = WORDS.link.opens(rest)
    linked = link is not None and bool(link[0].strip())
    if is_han(message.text[label.start : label.end]):
        opens = not set(content(before)) - message.vocabulary.terms or "\0" in message.unread(clause)[: len(before)]
        opens = opens or any(each.end <= label.start for each in message.mentions_in(clause))
        if not (linked or (label.whole and opens)) or (not opens and not label.whole):
            return None
    elif not WORDS.names_value.opens(rest) and not (rest.startswith(" to ") and WORDS.correcting.within(before)):
        return None
    start = label.end + (link.end() if link else 0)
    return start if start < clause.end and not message.text.startswith("的", start) else None


def read_labelled(message: Message) -> None:
    """Text that follows its field's label, or that replaces the field's present value."""
    for clause in message.open_clauses():
        labels = [each for each in message.labels_in(clause) if _value_start(message, clause, each)]
        for label in labels if clause.mood is not Mood.INQUIRES else ():
            fields = [message.vocabulary.fields[key] for key in label.keys]
            fields = [each for each in fields if each in message.pending] or fields
            traits = fields[0]
            if len(fields) == 1 and traits.holds and "\0" not in message.unread(label):
                following = [each.start for each in labels if each.start > label.end and each.keys != label.keys]
                _read_after_label(message, traits, clause, label, min([clause.end, *following]))
    for traits in message.vocabulary.texts:
        if not message.touched(traits.spec.key):
            _read_replacement(message, traits)


def _read_after_label(message: Message, traits: Traits, clause: Clause, label: Label, end: int) -> None:
    start = _value_start(message, clause, label) or label.end
    text, pending = message.text[start:end], traits in message.pending
    if (
        message.touched(traits.spec.key)
        or WORDS.negation.opens(text)
        and fold(message.context.values.get(traits.spec.key, "\0")) in text
    ):
        return
    linked = bool(message.text[label.end : start].strip())
    if not linked and (
        WORDS.remark.opens(text) or WORDS.amend.opens(text) or (pending and traits.holds is Holds.ACCOUNT)
    ):
        return
    if any(each.holds is Holds.ACCOUNT for each in message.pending) and not pending and not (linked and label.whole):
        return
    if traits.holds is Holds.ACCOUNT:
        more = []
        for each in message.clauses[message.clauses.index(clause) + 1 :] if end == clause.end else ():
            if each.spent or each.mood is not Mood.STATES or _is_remnant(message, each):
                break
            if _answers_another(message, each, traits) or (not pending and message.mentions_in(each)):
                break
            more.append(each)
        spans = _spans(message, [clause, *more])
        spans[0] = start, spans[0][1] if more else end
    elif not is_han(message.text[label.start : label.end]) and _is_sentence(message, traits, (start, end)):
        return
    else:
        stops = [each.start for each in message.mentions_in(clause) if each.start > start and _stands_apart(each)]
        spans = [(start, min([end, *stops]))]
    spans[0] = _trim(message, traits, spans[0], lead_in=traits.holds is Holds.ACCOUNT)
    if content(message.text[slice(*spans[0])]) and _give(message, traits, spans):
        message.claim(label.start, start)


def _stands_apart(mention: Mention) -> bool:
    return mention.kind in ("date", "time", "phone", "email") or bool(mention.counted)


def _is_sentence(message: Message, traits: Traits, span: Span) -> bool:
    """Whether English words go on past a name, as in "Sakura in Leeds at six"."""
    typed = message.original[slice(*span)].split()
    others = len(message.vocabulary.texts) > 1 or any(span[0] <= each.start < span[1] for each in message.mentions)
    return others and any(word[0].isupper() for word in typed) and any(WORDS.named_end.whole(word) for word in typed)


def _read_replacement(message: Message, traits: Traits) -> None:
    """不是周禾，是林岑, 把周禾改成林岑 and "Sam, not Dana"."""
    old = fold(message.context.values.get(traits.spec.key, ""))
    clauses = message.open_clauses()
    for clause in clauses if old else ():
        before, found, after = clause.text.partition(old)
        denied = WORDS.negation.closes(before) or WORDS.rejected.opens(after)
        if not found or not (
            denied or WORDS.replaced_after.opens(after) or WORDS.changes_to.closes(before + found + after[:4])
        ):
            continue
        cue = WORDS.negation.closes(before)
        link = WORDS.link.opens(after) or WORDS.through.opens(after)
        spans = [(clause.end - len(after) + (link.end() if link else 0), clause.end)] * (
            not WORDS.rejected.opens(after)
        )
        spans += [(clause.start, clause.start + cue.start())] if cue else []
        others = [each for each in clauses if each is not clause and not message.mentions_in(each)]
        spans += [(each.start, each.end) for each in sorted(others, key=lambda each: each.start < clause.start)]
        message.correcting = True
        for span in spans:
            span = _unframed(message, traits, _trim(message, traits, _past_label(message, traits, span)))
            if _substance(message, span) and _give(message, traits, [span]):
                break
        else:
            message.changes.append(
                Remove(traits.spec.key, message.context.values[traits.spec.key], words=message.words(clause))
            )
        message.spend(clause)
        return


def _past_label(message: Message, traits: Traits, span: Span) -> Span:
    for label in message.labels:
        if label.start == span[0] and label.end < span[1] and label.whole and traits.spec.key in label.keys:
            return label.end, span[1]
    return span


def _substance(message: Message, span: Span) -> bool:
    """Whether the span says more than "sorry", "no", or the task's own name."""
    text = message.text[slice(*span)][:200]
    for phrases in (WORDS.correcting, WORDS.chat):
        text = phrases.without(text)
    if WORDS.yes.whole(bare := WORDS.particle.without(text)) or WORDS.no.whole(bare):
        return False
    found = content(text)
    if not found:  # a name may be spelt like small words: Will, 高行
        return len(terms(text)) in (1, 2) and message.original[slice(*span)].istitle() and text in ("will", "may")
    return not (len(found) > 1 and set(found) <= message.vocabulary.task)


def _unframed(message: Message, traits: Traits, span: Span) -> Span:
    """Without the words that only repeat the question, as 来领 does in 周禾来领."""
    start, end = span
    before, after = frame(traits.question)
    if traits.holds is Holds.ACCOUNT:
        return span
    if before and message.text.startswith(before, start) and end - start > 2:
        start += 1
    echo = message.text.find(after, start + 2, end) if after and traits.holds is not Holds.THING else -1
    if traits.holds is Holds.PERSON and (verb := WORDS.comes.within(message.text[start + 2 : end])):
        echo = start + 2 + verb.start()
    return start, echo if echo > 0 else end


def read_account(message: Message) -> None:
    """A pending description takes every statement that is not wholly about another field."""
    traits = next((each for each in message.pending if each.holds is Holds.ACCOUNT), None)
    if traits is None or message.touched(traits.spec.key):
        return
    clauses = [
        each
        for each in message.open_clauses()
        if (
            each.mood is Mood.STATES
            or (not each.marked and not WORDS.asks.within(each.text) and WORDS.unknown.within(each.text))
        )
        and not _is_remnant(message, each)
        and not _answers_another(message, each, traits)
        and _substance(message, (each.start, each.end))
    ]
    if not clauses or (len(clauses) == 1 and WORDS.none.whole(clauses[0].text)):
        return
    if message.correcting and WORDS.changes_to.opens(clauses[0].text) and _corrected(message):
        return
    spans = _spans(message, clauses)
    spans[0] = _trim(message, traits, spans[0])
    spans[-1] = _trim(message, traits, spans[-1], lead_in=False)
    _give(message, traits, spans)


def _corrected(message: Message) -> Traits | None:
    """The text field that a bare "make it X" is about."""
    last = [message.vocabulary.fields.get(key) for key in message.context.last_set]
    return last[0] if len(last) == 1 and last[0] and last[0].holds else None


def read_short_answers(message: Message) -> None:
    """Names within sentences, and whatever is left for a pending text field."""
    short = [each for each in message.vocabulary.texts if each.holds is not Holds.ACCOUNT]
    fields = [each for each in short if not message.touched(each.spec.key)]
    asked = [each for each in message.pending if each in fields]
    corrected = _corrected(message) if message.correcting and not message.answering else None
    if corrected and not message.touched(corrected.spec.key) and _read_rest(message, corrected):
        return
    plain = len(asked) == 1 and asked[0].holds in (Holds.THING, Holds.CODE) and not _has_frame(message, asked[0])
    if plain or (len(asked) == 1 and is_han(message.text)):
        _read_rest(message, asked[0])
        fields = [each for each in fields if not message.touched(each.spec.key)]
    for key, name in find_names(message, fields).items():
        message.guessed = message.guessed or key not in message.context.asked
        _give(message, message.vocabulary.fields[key], [(name.start, name.end)])
    if asked and not any(message.touched(each.spec.key) for each in asked) and not message.answering:
        _read_rest(message, asked[0])
    _read_reason(message)


def _has_frame(message: Message, traits: Traits) -> bool:
    """Whether an English answer is a sentence with a name in it, and not just the answer after a lead-in."""
    clauses = [each for each in message.open_clauses() if _substance(message, (each.start, each.end))]
    if not clauses or is_han(message.text):
        return False
    start, end = _trim(message, traits, (clauses[0].start, clauses[0].end))
    words = message.text[start:end].split()
    opens = (
        bool(words) and WORDS.everyday.whole(words[0]) and (start > clauses[0].start or WORDS.filler.whole(words[0]))
    )
    named = any(word[0].isupper() for word in message.original[start:end].split()[1:])
    mentions_label = any(start < label.start and traits.spec.key in label.keys for label in message.labels)
    located = any(each.holds is Holds.PLACE for each in message.vocabulary.texts) and " in " in message.text[start:end]
    return (
        (opens and named)
        or (mentions_label and message.original[start].isupper())
        or located
        or clauses[0] in message.answering
    )


def _read_rest(message: Message, traits: Traits) -> bool:
    spans: list[Span] = []
    for clause in message.open_clauses():
        if clause.mood is Mood.INQUIRES or _is_remnant(message, clause) or _only_talks(message, clause):
            continue
        if clause.mood is not Mood.STATES and WORDS.asks.within(clause.text.removesuffix("呢")):
            continue
        for run in re.finditer(r"[^\0]+", message.unread(clause)):
            span = _trim(message, traits, (clause.start + run.start(), clause.start + run.end()))
            span = _trim(message, traits, _unframed(message, traits, span), lead_in=False)
            spare = set(content(message.text[slice(*span)])) - message.vocabulary.terms
            if _substance(message, span) and (clause not in message.answering or weight(list(spare)) > 1):
                spans.append(span)
    if not spans or WORDS.none.whole(message.text[slice(*spans[0])]):
        return False
    if (
        traits.holds is Holds.THING
        and len(spans) > 1
        and not message.answering
        and not any(each.spent for each in message.clauses if spans[0][0] < each.start < spans[-1][1])
        and CUT not in message.text
    ):
        spans = [(spans[0][0], spans[-1][1])]
    return _give(message, traits, spans[:1])


def _only_talks(message: Message, clause: Clause) -> bool:
    """A remark about an option, or a denial, is no answer to a text field."""
    for start, end, meanings in message.vocabulary.options.spot(clause.text[:200]):
        if meanings[0].rank < 2 and end - start > 1 and clause not in message.answering:
            if WORDS.remark.opens(clause.text[end:]) or WORDS.hearsay.within(clause.text[:start]):
                return True
    return bool(WORDS.gives_up.opens(clause.text))


def _read_reason(message: Message) -> None:
    """因为 and "because" bring in a reason, asked or not."""
    for traits in message.vocabulary.texts:
        wanted = WORDS.reason_field.within(traits.name) and traits.spec.key not in message.context.values
        for clause in message.open_clauses() if wanted and not message.touched(traits.spec.key) else ():
            cue = WORDS.because.within(clause.text)
            if cue and not clause.cut and "\0" not in message.unread(clause)[cue.end() :]:
                _give(message, traits, [_trim(message, traits, (clause.start + cue.end(), clause.end))])
                break
