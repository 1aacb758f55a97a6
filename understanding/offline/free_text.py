"""Answers to text fields: after a label, in place of the old value, to the pending question, or within a sentence."""

import re

from slots.text import CUT, fold
from understanding.changes import Add, Remove, Set, Undecided
from understanding.offline.lexicon import REACH, WORDS, content, is_han, weight
from understanding.offline.message import Clause, Label, Mention, Message, Mood
from understanding.offline.naming import find_names
from understanding.offline.stance import alone
from understanding.offline.trimming import Span, bare_answer, give, has_substance, is_remnant, spans_of, trim
from understanding.offline.vocabulary import Holds, Traits

_QUOTED = re.compile(r'["「]([^"」]{1,200})["」]')
_CODE_ALONE = re.compile(r" #?[a-z-]{0,6}\d[\w-]{2,30}")


def read_quoted(message: Message) -> None:
    """What stands in quotation marks answers the pending text field, whatever it says."""
    traits = message.pending[0] if len(message.pending) == 1 else None
    quote = _QUOTED.search(message.text) if traits and traits.holds else None
    if traits is None or quote is None:
        return
    around = f"{message.text[: quote.start()]} {message.text[quote.end() :]}"
    plain = set(content(WORDS.tail.without(around))) <= traits.terms and not WORDS.correcting.within(around)
    if plain and len(around) < REACH and give(message, traits, [quote.span(1)]):
        for clause in message.clauses:
            message.spend(clause)


def read_labelled(message: Message) -> None:
    """Text that follows its field's label, or that replaces the field's present value."""
    for traits in message.vocabulary.texts:
        _read_replacement(message, traits)
    for clause in message.open_clauses()[:4] if message.context.values else ():
        _read_edit(message, clause)
    for clause in message.open_clauses():
        labels = [each for each in message.labels_in(clause) if _value_start(message, clause, each)]
        for label in labels if clause.mood is not Mood.INQUIRES else ():
            fields = [message.vocabulary.fields[key] for key in label.keys]
            traits, *others = [each for each in fields if each in message.pending] or fields
            if traits.holds and not others and "\0" not in message.unread(label):
                following = [each.start for each in labels if each.start > label.end and each.whole]
                _read_after_label(message, traits, clause, label, min([clause.end, *following]))


def _value_start(message: Message, clause: Clause, label: Label) -> int | None:
    """Where the value begins in "the model is X" or 型号X, if the label leads into one."""
    before, rest = message.text[clause.start : label.start], message.text[label.end : clause.end]
    if is_han(message.text[label.start : label.end]):
        link = WORDS.label_ending.opens(rest) or (WORDS.link if label.whole else WORDS.text_link).opens(rest)
        opens = not set(content(before)) - message.vocabulary.terms
        opens = opens or any(each.end <= label.start for each in message.mentions_in(clause))
        linked = link is not None and bool(link[0].strip())
        if (
            (rest.startswith("的") and not rest.startswith("的话"))
            or not (label.whole or opens)
            or not (linked or (label.whole and opens))
        ):
            return None
    else:
        link = WORDS.names_value.opens(rest) or (WORDS.correcting.within(before) and re.match(" to ", rest)) or None
        coded = any(message.vocabulary.fields[key].holds is Holds.CODE for key in label.keys)
        if link is None and not (coded and _CODE_ALONE.fullmatch(rest)):
            return None
    start = label.end + (link.end() if link else 0)
    return start if start < clause.end else None


def _read_after_label(message: Message, traits: Traits, clause: Clause, label: Label, end: int) -> None:
    start = _value_start(message, clause, label) or label.end
    text, linked = message.text[start:end], bool(message.text[label.end : start].strip())
    describing = any(each.holds is Holds.ACCOUNT for each in message.pending)
    if message.touched(traits.spec.key) or WORDS.amend.whole(WORDS.particle.without(text)):
        return
    if not linked and (describing or WORDS.remark.opens(text) or WORDS.amend.opens(text)):
        return
    if describing and traits not in message.pending and not label.whole:
        return
    if traits.holds is Holds.ACCOUNT:
        more = _continuation(message, traits, clause) if end == clause.end else []
        spans = spans_of(message, [clause, *more])
        spans[0] = start, spans[0][1] if more else end
    else:
        stops = [each.start for each in message.mentions_in(clause) if each.start > start and _stands_apart(each)]
        spans = [(start, min([_end_of_name(message, (start, end)), *stops]))]
    adds = WORDS.appends.opens(text) if traits.spec.key in message.context.values else None
    spans[0] = spans[0][0] + (adds.end() if adds else 0), spans[0][1]
    spans[0] = trim(message, traits, spans[0], lead_in=traits.holds is Holds.ACCOUNT)
    if has_substance(message, spans[0]) and give(message, traits, spans, Add if adds else Set):
        message.claim(label.start, start)


def _continuation(message: Message, traits: Traits, clause: Clause) -> list[Clause]:
    """The clauses with which a description goes on."""
    more = []
    for each in message.clauses[message.clauses.index(clause) + 1 :]:
        if not _describes(message, each, traits) or (traits not in message.pending and message.mentions_in(each)):
            break
        more.append(each)
    return more


def _stands_apart(mention: Mention) -> bool:
    return mention.kind in ("date", "time", "phone", "email") or bool(mention.counted)


def _end_of_name(message: Message, span: Span) -> int:
    """ "Sakura in Leeds" ends before "in", on a form that has a field for the place."""
    places = any(each.holds is Holds.PLACE for each in message.vocabulary.texts)
    stop = WORDS.past_a_name.within(message.text[slice(*span)]) if places else None
    return span[0] + stop.start() if stop else span[1]


def _read_replacement(message: Message, traits: Traits) -> None:
    """不是周禾，是林岑, 把周禾改成林岑 and "Sam, not Dana"."""
    old = message.context.values.get(traits.spec.key, "")
    for clause in message.open_clauses() if old else ():
        before, found, after = clause.text.partition(fold(old))
        if not found:
            continue
        denied, rejected = WORDS.negation.closes(before), WORDS.rejected.opens(after)
        changed = WORDS.replaced_after.opens(after) or (after.startswith(" to ") and WORDS.correcting.within(before))
        if not (denied or rejected or changed):
            continue
        link = WORDS.through.opens(after) or WORDS.link.opens(after)
        spans = [] if rejected else [(clause.end - len(after) + (link.end() if link else 0), clause.end)]
        spans += [(clause.start, clause.start + denied.start())] if denied else []
        others = [each for each in message.open_clauses() if each is not clause and not message.mentions_in(each)]
        spans += [(each.start, each.end) for each in sorted(others, key=lambda each: each.start < clause.start)]
        answers = (bare_answer(message, traits, _past_label(message, traits, span)) for span in spans)
        if not any(has_substance(message, span) and give(message, traits, [span]) for span in answers):
            message.changes.append(Remove(traits.spec.key, old, words=message.words(clause)))
        message.correcting = True
        message.spend(clause)
        return


def _read_edit(message: Message, clause: Clause) -> None:
    """书换成X names its field by a piece of the label 书名."""
    edit = WORDS.edits.within(clause.text)
    if edit is None or message.labels_in(clause) or clause.mood is Mood.INQUIRES:
        return
    head = set(content(clause.text[: edit.start()]))
    filled = [each for each in message.vocabulary.texts if each.spec.key in message.context.values]
    about = [each for each in filled if head and head <= set(content(each.name))]
    if len(about) == 1 and not any(not each.weak for each in message.mentions_in(clause)):
        span = trim(message, about[0], (clause.start + edit.end(), clause.end))
        if has_substance(message, span) and give(message, about[0], [span]):
            message.spend(clause)


def _past_label(message: Message, traits: Traits, span: Span) -> Span:
    for label in message.labels:
        if span[0] <= label.start and label.end <= span[1] and label.whole and traits.spec.key in label.keys:
            link = WORDS.names_value.opens(message.text[label.end : span[1]])
            if link or label.start == span[0]:
                return label.end + (link.end() if link else 0), span[1]
    return span


def read_correction(message: Message) -> None:
    """说错了，是G3810 corrects the text field that it names, or else the one that was answered last."""
    clauses = message.open_clauses()
    cues = [each for each in clauses if WORDS.corrects_text.within(each.text) or _only_corrects(message, each)]
    cues = [each for each in cues if each not in message.answering]
    named = {key for each in cues for label in message.labels_in(each) for key in label.keys}
    about = [message.vocabulary.fields.get(key) for key in named or message.context.last_set]
    if not cues or len(about) != 1 or not (traits := about[0]) or not traits.holds or message.touched(traits.spec.key):
        return
    if any(not each.weak and (each.kind != "number" or each.counted) for each in message.mentions):
        return
    rest = [each for each in clauses[clauses.index(cues[0]) :] if not message.labels_in(each) or each not in cues]
    others = {} if named else find_names(message, [each for each in message.vocabulary.texts if each != traits])
    if all(WORDS.lead_in.closes(message.text[: each.start]) for each in others.values()):
        _read_rest(message, traits, rest)


def read_account(message: Message) -> None:
    """A pending description takes every statement that is not wholly about another field."""
    traits = next((each for each in message.pending if each.holds is Holds.ACCOUNT), None)
    if traits is None or message.touched(traits.spec.key):
        return
    clauses = [each for each in message.clauses if _describes(message, each, traits)]
    if clauses and not (len(clauses) == 1 and WORDS.none.whole(WORDS.particle.without(clauses[0].text))):
        spans = spans_of(message, clauses)
        spans[0] = trim(message, traits, spans[0])
        spans[-1] = trim(message, traits, spans[-1], lead_in=False)
        give(message, traits, spans)


def _describes(message: Message, clause: Clause, traits: Traits) -> bool:
    wonders = not clause.marked and WORDS.puzzled.within(clause.text)
    return (
        not clause.spent
        and clause not in message.answering
        and (clause.mood is Mood.STATES or bool(wonders))
        and not is_remnant(message, clause)
        and not _answers_another(message, clause, traits)
        and has_substance(message, (clause.start, clause.end))
    )


def _answers_another(message: Message, clause: Clause, traits: Traits) -> bool:
    """Whether a clause is wholly about another field, and so no part of this one's text."""
    mentions = [each for each in message.mentions_in(clause) if not each.weak]
    labels = [each for each in message.labels_in(clause) if traits.spec.key not in each.keys]
    if labels and _only_corrects(message, clause):
        return True
    if labels and not message.leftover(clause, without=message.mentions_in(clause)):
        return bool(message.mentions_in(clause)) or bool(WORDS.correcting.within(clause.text))
    telling = [each for each in mentions if each.kind != "number" or each.counted]
    if not telling:
        return False
    if WORDS.correcting.within(clause.text) or any(each.kind in ("phone", "email") for each in telling):
        return message.leftover(clause, without=mentions) <= 4
    first = telling[0]
    repeats = all(each.values.items() & message.context.values.items() for each in telling)
    if repeats and (first.start, first.end) != (clause.start, clause.end):
        return bool(WORDS.remove.within(clause.text)) and alone(message, first)
    remarked = first.kind == "option" and first.values.keys() <= message.context.values.keys()
    return alone(message, first) or (remarked and bool(WORDS.remark.opens(message.text[first.end : clause.end])))


def _only_corrects(message: Message, clause: Clause) -> bool:
    """型号说错了 leads into a correction, and is no text."""
    named = any(each.whole for each in message.labels_in(clause)) and WORDS.amend.closes(clause.text)
    if not named and not WORDS.corrects_text.within(clause.text):
        return False
    return set(content(WORDS.apology.without(clause.text))) <= message.vocabulary.terms


def read_short_answers(message: Message) -> None:
    """Names within sentences, and whatever is left for a pending text field."""
    short = [each for each in message.vocabulary.texts if each.holds is not Holds.ACCOUNT]
    asked = [each for each in message.pending if each in short and not message.touched(each.spec.key)]
    if len(asked) == 1 and not _needs_parsing(message, asked[0], short):
        _read_rest(message, asked[0], message.open_clauses())
    for key, name in find_names(message, [each for each in short if not message.touched(each.spec.key)]).items():
        message.guessed = message.guessed or key not in message.context.asked
        give(message, message.vocabulary.fields[key], [(name.start, name.end)])
    if asked and not message.answering:
        _read_rest(message, asked[0], message.open_clauses())
    _read_reason(message)


def _needs_parsing(message: Message, traits: Traits, fields: list[Traits]) -> bool:
    """Whether the reply is a sentence with names in it, and not just the answer after a lead-in."""
    clause = next((each for each in message.open_clauses() if has_substance(message, (each.start, each.end))), None)
    if clause is None:
        return False
    if is_han(clause.text):
        routes = traits.role and traits.holds is Holds.PLACE and len(list(WORDS.place_cue.each(message.text))) > 1
        return bool(routes or WORDS.named.within(clause.text))
    start, end = trim(message, traits, (clause.start, clause.end))
    typed = message.original[start:end].split()
    titled = len(message.clauses) == 1 and start == clause.start and all(word[0].isupper() for word in typed)
    if not typed or traits.holds is Holds.CODE or (titled and traits.holds is Holds.THING and not message.answering):
        return False
    capitals = any(word[0].isupper() for word in typed[typed[0].lower() in ("a", "an", "the") :])
    small = [word for word in typed if word.islower() and WORDS.small_word.whole(word)]
    opens = WORDS.everyday.whole(typed[0].lower()) and (start > clause.start or WORDS.filler.whole(typed[0].lower()))
    if traits.holds is not Holds.THING:
        return bool(small or opens or clause in message.answering or len(message.clauses) > 1 or len(typed) > 2)
    labelled = any(start < label.start < end for label in message.labels)
    return capitals and (opens or labelled or clause in message.answering or (len(fields) > 1 and bool(small)))


def _read_rest(message: Message, traits: Traits, clauses: list[Clause]) -> None:
    spans: list[Span] = []
    for clause in clauses:
        asks = clause.mood is not Mood.STATES and WORDS.asks.within(clause.text.removesuffix("呢"))
        if clause.mood is Mood.INQUIRES or asks or is_remnant(message, clause) or _only_talks(message, clause):
            continue
        edit = WORDS.edits.within(clause.text)
        if _only_corrects(message, clause) or (edit and content(clause.text[: edit.start()])):
            continue
        others = any(each.whole and traits.spec.key not in each.keys for each in message.labels_in(clause))
        if (clause in message.answering and WORDS.correcting.within(clause.text)) or (others and message.correcting):
            continue
        for run in re.finditer(r"[^\0]+", message.unread(clause)):
            span = bare_answer(message, traits, (clause.start + run.start(), clause.start + run.end()))
            spare = set(content(WORDS.cue.without(message.text[slice(*span)]))) - message.vocabulary.terms
            if _is_talk(message, traits, span):
                continue
            if has_substance(message, span) and (clause not in message.answering or weight(list(spare)) > 1):
                spans.append(span)
    if not spans or WORDS.none.whole(message.text[slice(*spans[0])]):
        return
    said = message.text[slice(*spans[0])]
    either = WORDS.either.within(said[1:-1]) if traits.holds is not Holds.ACCOUNT else None
    if either and either[0] != "/" and either.start():
        message.changes.append(Undecided(traits.spec.key, words=message.original[slice(*spans[0])]))
        message.claim(*spans[0])
        message.answering.update(clauses)
        return
    spans = [
        spans[0],
        *(span for span in spans[1:] if not any(each.start <= span[0] < each.end for each in message.answering)),
    ]
    if traits.holds is Holds.PERSON:
        spans.sort(key=lambda span: not WORDS.family_name.opens(message.text[slice(*span)]))
    whole = Clause(spans[0][0], spans[-1][1], "", marked=False, cut=False)
    listed = traits.holds not in (Holds.PERSON, Holds.PLACE) and not re.search(f"\0|{CUT}", message.unread(whole))
    give(message, traits, [(whole.start, whole.end)] if listed else spans[:1])


def _is_talk(message: Message, traits: Traits, span: Span) -> bool:
    """A whole sentence is no name of a person or a place, and no code."""
    text = message.text[slice(*span)]
    explains = message.correcting and message.answering  # the reason for a correction, as in 太贵了，换一个
    if traits.holds is Holds.ACCOUNT or (traits.holds is Holds.THING and not explains) or re.search(r"\d", text):
        return False
    return len(text) > 4 and bool(WORDS.sentence_sign.within(text))


def _only_talks(message: Message, clause: Clause) -> bool:
    """A remark about an option, or a denial, is no answer to a text field."""
    options = [each for each in message.spotted if each.clause is clause and each.kind == "option" and not each.weak]
    for option in options if clause not in message.answering else ():
        before, after = message.text[clause.start : option.start], message.text[option.end : clause.end]
        if WORDS.remark.opens(after) or WORDS.hearsay.within(before):
            return True
    return bool(WORDS.gives_up.opens(clause.text))


def _read_reason(message: Message) -> None:
    """因为 and "because" bring in a reason, asked or not."""
    for traits in message.vocabulary.texts:
        wanted = WORDS.reason_field.within(traits.name) and traits.spec.key not in message.context.values
        for clause in message.open_clauses() if wanted and not message.touched(traits.spec.key) else ():
            cue = WORDS.because.within(clause.text)
            if cue and not clause.cut and "\0" not in message.unread(clause)[cue.end() :]:
                give(message, traits, [trim(message, traits, (clause.start + cue.end(), clause.end))])
                break
