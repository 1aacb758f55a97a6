"""Short texts that the message points at: after a label, in place of the old value, or in reply to the question."""

import re
from collections.abc import Iterator
from dataclasses import replace

from slots.text import CUT, fold
from understanding.changes import Set
from understanding.offline.clauses import Clause, Mood
from understanding.offline.describing import goes_on
from understanding.offline.lexicon import REACH, WORDS, content, is_han, weight
from understanding.offline.message import READ, Claim, Label, Message, Pair, Span, Stance
from understanding.offline.naming import blank
from understanding.offline.trimming import is_remnant, only_corrects, text_span
from understanding.offline.vocabulary import Holds, Traits

LABELLED = 100  # more than any values that its words could otherwise be
PLAIN_REPLY, LOOSE_REPLY = 11, 1  # more than a name within it scores, and less
_QUOTED = re.compile(r'["「]([^"」]{1,200})["」]')


def quoted(message: Message) -> Iterator[Claim]:
    """What stands in quotation marks answers the pending text field, whatever it says."""
    quote = _QUOTED.search(message.text)
    if quote and len(message.pending) == 1 and (traits := message.pending[0]).holds and re.search(r"\w", quote[1]):
        around = f"{message.text[: quote.start()]} {message.text[quote.end() :]}"
        plain = set(content(WORDS.tail.without(around))) <= traits.terms and not WORDS.correcting.within(around)
        if (
            plain
            and len(around) < REACH
            and (value := message.original[slice(*quote.span(1))].replace(CUT, "").strip())
        ):
            yield Claim(0, len(message.text), (Set(traits.key, value, words=value),))


def labelled(message: Message) -> Iterator[Pair]:
    """Text that follows its field's label."""
    for clause in (each for each in message.open_clauses if each.mood is not Mood.INQUIRES):
        leads = [
            (label, start) for label in message.labels_in(clause) if (start := _value_start(message, clause, label))
        ]
        for label, start in leads:
            fields = [message.vocabulary.fields[key] for key in label.keys]
            traits, *others = [each for each in fields if each in message.pending] or fields
            home = next((each for each in message.open_clauses if each.start <= start < each.end), None)
            end = min([(home or clause).end, *(each.start for each, _ in leads if each.start > start and each.whole)])
            if (
                traits.holds
                and home
                and not others
                and not (message.describing and not label.whole and traits not in message.pending)
            ):
                yield from _after_label(message, traits, home, label, start, end)


def _value_start(message: Message, clause: Clause, label: Label) -> int | None:
    """Where the value begins in "the model is X" or 型号X, if the label leads into one."""
    before, rest = message.text[clause.start : label.start], message.text[label.end : clause.end]
    if not rest.strip(":") and not before and label.whole and message.text[clause.end : clause.end + 1] in (" ", "\n"):
        return clause.end + 1  # in a list with spaces, 姓名 张三
    if not is_han(message.folded(label)):
        link = WORDS.names_value.opens(rest) or (re.match(" to ", rest) if WORDS.correcting.within(before) else None)
        return label.end + link.end() if link else None
    link = WORDS.label_ending.opens(rest) or (WORDS.link if label.whole else WORDS.text_link).opens(rest)
    opens = set(content(before)) <= message.vocabulary.terms or any(
        each.end <= label.start for each in message.spans_in(clause)
    )
    linked = bool(link and link[0].strip())
    bare = label.whole and opens and not (message.describing or WORDS.remark.opens(rest) or WORDS.amend.opens(rest))
    possessive = rest.startswith("的") and not rest.startswith("的话")
    return (
        label.end + (link.end() if link else 0)
        if not possessive and (bare or (linked and (label.whole or opens)))
        else None
    )


def _after_label(
    message: Message, traits: Traits, clause: Clause, label: Label, start: int, end: int
) -> Iterator[Pair]:
    line = (
        re.match(r"[^\n,;。:]{1,40}(?=\n|$)", message.text[start:])
        if message.text[start - 1] == ":" and "\n" in message.text
        else None
    )
    end = start + line.end() if line else end  # in a pasted list, a value takes its line
    text = message.text[start:end]
    adds = WORDS.appends.opens(text) if traits.key in message.context.values else None
    if traits.holds is Holds.ACCOUNT:
        end = goes_on(message, traits, clause) if end == clause.end else end
    else:
        firm = [
            each for each in message.spans_in(clause) if each.kind in ("date", "time", "phone", "email") or each.counted
        ]
        stop = WORDS.past_a_name.within(text) if len(message.vocabulary.fields) > 1 else None
        end = min(
            [end, *(each.start for each in firm if each.start > start), *([start + stop.start()] if stop else [])]
        )
    span = text_span(message, traits, clause, start + (adds.end() if adds else 0), end)
    if span and not WORDS.amend.whole(WORDS.particle.without(text)):
        # A name that is followed by more words ends where the name does.
        runs_on = traits.holds is Holds.PERSON and (
            _is_sentence(message, traits, span) or (span.end - span.start > 4 and is_han(text) and " " not in text)
        )
        span = replace(
            span,
            start=label.start if not runs_on else span.start,
            named=frozenset({traits.key}),
            stance=Stance.MORE if adds else Stance.GIVEN,
        )
        yield Pair(span, traits.key, LOOSE_REPLY if runs_on else LABELLED + label.whole)


def replaced(message: Message) -> Iterator[Pair]:
    """A text field's present value, where the message denies it: 不是周禾, 把周禾改成…, "not Dana"."""
    for traits in message.vocabulary.texts:
        old = message.context.values.get(traits.key, "")
        for clause in message.open_clauses if old else ():
            before, found, after = clause.text.partition(fold(old))
            denied, rejected = WORDS.negation.closes(before), WORDS.rejected.opens(after)
            changed = WORDS.replaced_after.opens(after) or (
                WORDS.correcting.within(before) and WORDS.through.opens(after)
            )
            if found and (denied or rejected or changed) and not re.match(r"[a-z0-9]{2}", found[-1:] + after[:1]):
                start = clause.start + (denied.start() if denied else 0 if changed else len(before))
                end = clause.end - len(after) + (cue.end() if (cue := rejected or changed) else 0)
                yield Pair(
                    Span(start, end, "text", {traits.key: old}, clause, stance=Stance.DENIED), traits.key, LABELLED + 2
                )
                break


def focus(message: Message, wrong: list[Pair]) -> Traits | None:
    """The text field that the message's loose words are for: the one that it corrects, or else the pending one."""
    fields, cues = (
        message.vocabulary.fields,
        [
            each
            for each in message.open_clauses
            if WORDS.corrects_text.within(each.text) or only_corrects(message, each)
        ],
    )
    if wrong:
        return fields[wrong[0].key]
    for clause in message.open_clauses[:4]:  # 书换成X names its field by a piece of the label 书名
        head = set(content(clause.text[: edit.start()])) if (edit := WORDS.edits.within(clause.text)) else set()
        about = [each for each in message.vocabulary.texts if head and head <= set(content(each.name))]
        if len(about) == 1 and about[0].key in message.context.values:
            return about[0]
    named = {key for each in cues for label in message.labels_in(each) for key in label.keys}
    about = [fields[key] for key in named or message.context.last_set if key in fields]
    firm = any(not each.weak and (each.kind != "number" or each.counted) for each in message.spans)
    if cues and len(about) == 1 and about[0].holds and not firm and not (message.answering and not named):
        return about[0]
    return next(
        (each for each in message.pending if each.holds not in (None, Holds.ACCOUNT) and not message.touched(each.key)),
        None,
    )


def replies(message: Message, traits: Traits) -> Iterator[Pair]:
    """What is still unread, as the answer for the field in focus."""
    runs = [
        span
        for clause in message.open_clauses
        if _may_reply(message, traits, clause)
        for run in re.finditer(f"[^{READ}]+", message.unread[clause.start : clause.end])
        if (span := _reply(message, traits, clause, clause.start + run.start(), clause.start + run.end()))
    ]
    if not runs or WORDS.none.whole(WORDS.particle.without(message.folded(runs[0]))):
        return
    if traits.holds is Holds.PERSON:
        runs.sort(key=lambda each: not WORDS.family_name.opens(message.folded(each)))
    first, last = runs[0], [each for each in runs if each is runs[0] or each.clause not in message.answering][-1]
    if traits.holds not in (Holds.PERSON, Holds.PLACE) and not re.search(
        f"{READ}|{CUT}", message.unread[first.start : last.end]
    ):
        first = (
            replace(first, end=last.end, values={traits.key: message.original[first.start : last.end]})
            if last is not first
            else first
        )
    loose = len(message.pending) > 1 or _is_sentence(message, traits, first)
    if not (loose and message.answering and traits in message.pending):
        yield Pair(first, traits.key, LOOSE_REPLY if loose else PLAIN_REPLY)


def _may_reply(message: Message, traits: Traits, clause: Clause) -> bool:
    asks = clause.mood is not Mood.STATES and WORDS.asks.within(clause.text.removesuffix("呢"))
    if asks or clause.mood is Mood.INQUIRES or is_remnant(message, clause) or only_corrects(message, clause):
        return False
    others = any(each.whole and traits.key not in each.keys for each in message.labels_in(clause))
    corrects = traits in message.pending and clause in message.answering and WORDS.correcting.within(clause.text)
    options = [each for each in message.spans_in(clause) if each.kind == "option" and not each.weak]
    talks = any(WORDS.remark.opens(message.text[each.end : clause.end]) for each in options) or (
        options and WORDS.hearsay.within(clause.text)
    )
    gives_up = WORDS.gives_up.opens(clause.text) and clause not in message.answering
    return not (corrects or gives_up or (others and message.correcting) or (talks and clause not in message.answering))


def _reply(message: Message, traits: Traits, clause: Clause, start: int, end: int) -> Span | None:
    if edit := WORDS.edits.pattern.search(message.text, start, end):
        if traits in message.pending and content(message.text[start : edit.start()]):
            return None
        start = edit.end()
    span = text_span(message, traits, clause, start, end)
    if span is None or traits.holds is Holds.ACCOUNT:
        return span
    said, (verb, rest) = message.folded(span), blank(traits.question)
    # Words that only repeat the question are left out, as 来领 is from 周禾来领.
    echo = next(
        (
            len(each)
            for each in (verb, verb[:1])
            if each and said.startswith(each) and len(said) > len(each) + 2 + (each != verb)
        ),
        0,
    )
    at = said.find(rest, 2) if len(rest) > 1 and traits.holds is not Holds.THING else -1
    moves = WORDS.moves_there.closes(said[2:]) if traits.holds is Holds.PLACE else None
    span = text_span(
        message,
        traits,
        clause,
        span.start + echo,
        span.start + (at if at > 0 else moves.start() + 2 if moves else len(said)),
    )
    if span is None:
        return None
    said = message.folded(span)
    spare = set(content(WORDS.cue.without(said))) - message.vocabulary.terms
    explains = traits.holds is not Holds.THING or (message.correcting and message.answering)
    talk = explains and len(said) > 4 and not re.search(r"\d", said) and WORDS.sentence_sign.within(said)
    return None if talk or (clause in message.answering and weight(list(spare)) <= 1) else span


def _is_sentence(message: Message, traits: Traits, span: Span) -> bool:
    """Whether the reply has names in it, and is not just the answer after a lead-in."""
    said, typed = message.folded(span), message.words(span).split()
    if is_han(said):
        routes = traits.holds is Holds.PLACE and traits.role and WORDS.through.within(said[1:-1])
        placed = (group := WORDS.of_a_group.opens(said)) and len(said) - group.end() in (2, 3)
        crowded = (
            traits.holds in (Holds.PERSON, Holds.GROUP)
            and len(said) > 3
            and not placed
            and not WORDS.title.closes(said)
            and not WORDS.either.within(said)
        )
        return bool(routes or crowded or WORDS.named.within(span.clause.text))
    if WORDS.honorific.opens(said):
        return True
    if traits.holds in (Holds.CODE, Holds.ACCOUNT) or all(word[0].isupper() for word in typed):
        return False
    small = any(word.islower() and WORDS.small_word.whole(word) for word in typed)
    opens = WORDS.everyday.whole(typed[0].lower()) and (
        span.start > span.clause.start or WORDS.filler.whole(typed[0].lower())
    )
    if traits.holds is not Holds.THING:
        return bool(small or opens or span.clause in message.answering or len(typed) > 2)
    capitals = any(word[0].isupper() for word in typed[typed[0].lower() in ("a", "an", "the") :])
    return capitals and bool(opens or span.clause in message.answering or (small and len(message.vocabulary.texts) > 1))
