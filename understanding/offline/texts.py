"""Short texts that the message points at: after a label, in place of the old value, or in reply to the question."""

import re
from collections.abc import Iterator
from dataclasses import replace

from slots.text import CUT, fold
from understanding.changes import Set
from understanding.offline.clauses import Clause, Mood
from understanding.offline.describing import goes_on
from understanding.offline.lexicon import REACH, WORDS, content, is_han, weight
from understanding.offline.message import READ, Claim, Label, Message, Pair, Span, Stance, runs
from understanding.offline.trimming import is_remnant, only_corrects, text_span
from understanding.offline.vocabulary import Holds, Traits

LABELLED = 100  # more than any values that its words could otherwise be
PLAIN_REPLY, LOOSE_REPLY = 12, 1  # more than a name within it scores, and less
_REST_OF_LINE = re.compile(r"(?<=:)[^\n,;。:]{1,40}$", re.MULTILINE)


def quoted(message: Message) -> Iterator[Claim]:
    """What stands in quotation marks answers the pending text field, whatever it says."""
    quote = re.search(r'["「]([^"」]{1,200})["」]', message.text)
    if quote and len(message.pending) == 1 and (traits := message.pending[0]).holds:
        around, value = message.text.replace(quote[0], " "), message.original[slice(*quote.span(1))].replace(CUT, "")
        plain = set(content(WORDS.tail.without(around))) <= traits.terms and not WORDS.correcting.within(around)
        if plain and len(around) < REACH and re.search(r"\w", value):
            yield Claim(0, len(message.text), (Set(traits.key, value.strip(), words=value),))


def labelled(message: Message) -> Iterator[Pair]:
    """Text that follows its field's label."""
    for clause in (each for each in message.open_clauses if each.mood is not Mood.INQUIRES):
        for label in message.labels_in(clause):
            fields = [message.vocabulary.fields[key] for key in label.keys]
            traits, *others = [each for each in fields if each in message.pending] or fields
            passing = message.describing and not label.whole and traits not in message.pending
            start = _value_start(message, clause, label) if traits.holds and not others and not passing else None
            for home in (each for each in message.open_clauses if start and each.start <= start < each.end):
                yield from _after_label(message, traits, home, label, start or 0)


def _value_start(message: Message, clause: Clause, label: Label) -> int | None:
    """Where the value begins in "the model is X" or 型号X, if the label leads into one."""
    before, rest = message.text[clause.start : label.start], message.text[label.end : clause.end]
    if not rest.strip(":") and not before and label.whole and message.text[clause.end : clause.end + 1] in (" ", "\n"):
        return clause.end + 1  # in a list with spaces, 姓名 张三
    if not is_han(message.folded(label)):
        link = WORDS.names_value.opens(rest) or (re.match(" to ", rest) if WORDS.correcting.within(before) else None)
        return label.end + link.end() if link else None
    link = WORDS.label_ending.opens(rest) or (WORDS.link if label.whole else WORDS.text_link).opens(rest)
    opens = set(content(before)) <= message.vocabulary.terms or before.endswith(" ")
    opens = opens or any(each.end <= label.start for each in message.spans_in(clause))
    bare = label.whole and opens and not (message.describing or WORDS.remark.opens(rest) or WORDS.amend.opens(rest))
    leads = bare or (link and link[0].strip() and (label.whole or opens))
    return label.end + (link.end() if link else 0) if leads and not re.match("的(?!话)", rest) else None


def _after_label(message: Message, traits: Traits, clause: Clause, label: Label, start: int) -> Iterator[Pair]:
    line = _REST_OF_LINE.match(message.text, start) if "\n" in message.text else None  # in a pasted list
    text = line[0] if line else message.text[start : clause.end]
    labels = [each for each in message.labels_in(clause) if each.start > start]
    labels = [each for each in labels if each.whole or message.text.startswith(":", each.end)]
    ends = [each.start for each in labels if _value_start(message, clause, each)]
    if traits.holds is Holds.ACCOUNT:
        ends.append(start + len(text) if line else goes_on(message, traits, clause))
    else:
        stop = (WORDS.past_a_code if traits.holds is Holds.CODE else WORDS.past_a_name).within(text)
        ends += [each.start for each in message.spans_in(clause) if each.start > start and _stands_apart(each)]
        ends.append(start + (stop.start() if stop else len(text)))
    adds = WORDS.appends.opens(text) if traits.key in message.context.values else None
    span = text_span(message, traits, clause, start + (adds.end() if adds else 0), min(ends))
    if span and not WORDS.amend.whole(WORDS.particle.without(text)):
        span = replace(span, named=frozenset({traits.key}), stance=Stance.MORE if adds else Stance.GIVEN)
        if traits.holds is Holds.PERSON and not line and _is_sentence(message, traits, span):
            yield Pair(span, traits.key, LOOSE_REPLY)  # a name that is followed by more words ends where it does
        else:
            yield Pair(replace(span, start=label.start), traits.key, LABELLED + label.whole)


def _stands_apart(span: Span) -> bool:
    return span.kind in ("date", "time", "phone", "email") or bool(span.counted)


def replaced(message: Message) -> Iterator[Pair]:
    """A text field's present value, where the message denies it: 不是周禾, 把周禾改成…, "not Dana"."""
    olds = {each.key: old for each in message.vocabulary.texts if (old := message.context.values.get(each.key))}
    for key, clause in ((key, each) for key in olds for each in message.open_clauses if fold(olds[key]) in each.text):
        before, old, after = clause.text.partition(fold(olds[key]))
        denied, changed = WORDS.negation.closes(before), WORDS.replaced_after.opens(after)
        cue = WORDS.rejected.opens(after) or changed or (WORDS.correcting.within(before) and WORDS.through.opens(after))
        if (denied or cue) and not re.match(r"[a-z0-9]{2}", old[-1] + after[:1]):
            start, end = clause.start + (denied.start() if denied else 0), clause.end - len(after)
            span = Span(start, end + (cue.end() if cue else 0), "text", {key: olds[key]}, clause, stance=Stance.DENIED)
            yield Pair(span, key, LABELLED + 2)
            return


def focus(message: Message, wrong: list[Pair]) -> Traits | None:
    """The text field that the message's loose words are for: the one that it corrects, or else the pending one."""
    fields, clauses = message.vocabulary.fields, message.open_clauses
    heads = [set(content(each.text[: edit.start()])) for each in clauses if (edit := WORDS.edits.within(each.text))]
    filled = [each for each in message.vocabulary.texts if each.key in message.context.values]
    # 书换成X names its field by a piece of the label 书名.
    edited = [each for each in filled for head in heads if head and head <= set(content(each.name))]
    if wrong or len(edited) == 1:
        return fields[wrong[0].key] if wrong else edited[0]
    cues = [each for each in clauses if WORDS.corrects_text.within(each.text) or only_corrects(message, each)]
    named = {key for each in cues for label in message.labels_in(each) for key in label.keys}
    about = [fields[key] for key in named or message.context.last_set if key in fields]
    if cues and len(about) == 1 and about[0].holds and not any(each.telling for each in message.spans):
        return about[0]
    return next((each for each in message.pending if each.holds not in (None, Holds.ACCOUNT)), None)


def replies(message: Message, traits: Traits) -> Iterator[Pair]:
    """What is still unread, as the answer for the field in focus."""
    clauses = [each for each in message.open_clauses if _may_reply(message, traits, each)]
    found = (_reply(message, traits, each, *run) for each in clauses for run in runs(message.unread, each))
    spans = [each for each in found if each]
    if not spans or WORDS.none.whole(WORDS.particle.without(spans[0].said)):
        return
    span, end = spans[0], max(each.end for each in spans if each is spans[0] or each.clause not in message.answering)
    if traits.holds is Holds.PERSON:
        span = min(spans, key=lambda each: not WORDS.family_name.opens(each.said))
    elif traits.holds is not Holds.PLACE and not re.search(f"{READ}|{CUT}", message.unread[span.start : end]):
        span = replace(span, end=end, values={traits.key: message.original[span.start : end]}) if spans[1:] else span
    loose = len(message.pending) > 1 or _is_sentence(message, traits, span)
    if not (loose and message.answering and traits in message.pending):
        yield Pair(span, traits.key, LOOSE_REPLY if loose else PLAIN_REPLY)


def _may_reply(message: Message, traits: Traits, clause: Clause) -> bool:
    asks = clause.mood is not Mood.STATES and WORDS.asks.within(clause.text.removesuffix("呢"))
    others = any(each.whole and traits.key not in each.keys for each in message.labels_in(clause))
    if asks or clause.mood is Mood.INQUIRES or is_remnant(message, clause) or (others and message.correcting):
        return False
    if clause in message.answering:
        return not (traits in message.pending and WORDS.correcting.within(clause.text))
    options = [each for each in message.spans_in(clause) if each.kind == "option" and not each.weak]
    talks = any(WORDS.remark.opens(each.rest) or WORDS.hearsay.within(each.lead) for each in options)
    return not (talks or WORDS.gives_up.opens(clause.text) or only_corrects(message, clause))


def _reply(message: Message, traits: Traits, clause: Clause, start: int, end: int) -> Span | None:
    edit = WORDS.edits.pattern.search(message.text, start, end)
    span = text_span(message, traits, clause, edit.end() if edit else start, end)
    if edit and traits in message.pending and content(message.text[start : edit.start()]):
        return None  # it changes something else
    if span and traits.verb and (echo := re.match(rf"(?:{traits.verb}|{traits.verb[0]}(?=.{{4}}))(?=...)", span.said)):
        span = text_span(message, traits, clause, span.start + echo.end(), span.end)  # it repeats the question
    if span is None or traits.holds is Holds.ACCOUNT:
        return span
    spare = set(content(WORDS.cue.without(span.said))) - message.vocabulary.terms
    a_name = traits.holds is not Holds.THING or (message.correcting and message.answering)
    talk = a_name and len(span.said) > 4 and not re.search(r"\d", span.said) and WORDS.sentence_sign.within(span.said)
    return None if talk or (clause in message.answering and weight(list(spare)) <= 1) else span


def _is_sentence(message: Message, traits: Traits, span: Span) -> bool:
    """Whether the reply has names in it, and is not just the answer after a lead-in."""
    said, typed = span.said, message.words(span).split()
    if is_han(said):
        routes = traits.holds is Holds.PLACE and traits.role and WORDS.through.within(said[1:-1])
        counts = WORDS.ends_in_a_count.within(said) and not WORDS.family_name.opens(said)  # 两晚, but not 王一天
        one = not counts and (WORDS.one_person.whole(said) or WORDS.either.within(said))
        crowded = not one if traits.holds is Holds.PERSON else traits.holds is Holds.GROUP and "的" in said
        return bool(routes or crowded or WORDS.named.within(span.clause.text))
    if traits.holds in (Holds.CODE, Holds.ACCOUNT) or all(word[0].isupper() for word in typed):
        return bool(WORDS.honorific.opens(said))
    small, first = any(word.islower() and WORDS.small_word.whole(word) for word in typed), typed[0].lower()
    opens = WORDS.everyday.whole(first) and (span.lead or WORDS.filler.whole(first))
    if traits.holds is not Holds.THING:
        return bool(small or opens or span.clause in message.answering or len(typed) > 2)
    capitals = any(word[0].isupper() for word in typed[first in ("a", "an", "the") :])
    return capitals and bool(opens or span.clause in message.answering or (small and message.vocabulary.texts[1:]))
