"""Where a message names the options of an items field: in full, by a part, or by a word that several share."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from slots.lines import one_of
from slots.lists.directory import MOST_NAMED
from slots.spec import FieldSpec
from slots.text import fold
from slots.values.items import WORDS as ITEM_WORDS
from slots.values.items import Thing
from understanding.offline import tagger
from understanding.offline.clauses import Mood
from understanding.offline.items.cues import clause_at
from understanding.offline.lexicon import HAN, WORDS, content, is_han
from understanding.offline.message import NUMBERS, Message, Stretch, overlap

_HAN_ONLY = re.compile(f"[{HAN}]+")


def by_head(text: str, options: Collection[str]) -> Iterator[tuple[re.Match[str], list[str]]]:
    """A name ends in what the thing is, and after a number that is enough: 两包纸, 笔不要了, "two wraps"."""
    names = [fold(option) for option in options]
    heads = {name[-size:] for name in names for size in (1, 2, 3) if len(name) > size}
    sources = sorted(filter(_HAN_ONLY.fullmatch, heads), key=len, reverse=True)
    sources += {rf"\b{last[1]}(?=e?s\b|\b)" for name in names if (last := re.search(" ([a-z]{3,})$", name))}
    for match in re.finditer(f"({'|'.join(sources)})(?:(?<=[a-z])e?s)?", text) if sources else ():
        lead, rest = ITEM_WORDS.pattern("joins").split(text[: match.start()])[-1], text[match.end() :]
        opens = not content(lead[-3:]) or WORDS.counted_thing.closes(lead) or WORDS.drop_before.closes(lead)
        if match[1].isascii() or (opens and (WORDS.after_thing.opens(rest) or not is_han(rest[:1]))):
            yield match, [option for option, name in zip(options, names, strict=True) if name.endswith(match[1])]


def things_in(message: Message, spec: FieldSpec, known: Collection[str]) -> tuple[list[Thing], set[int]]:
    """The things in the message's order, and the starts of those that are named only by a part."""
    options, things, doubtful = [each.value for each in spec.options], [], set()
    spans = [each for each in message.spans if spec.key in each.values and not each.said.isdigit()]
    for span in spans:
        if span.clause not in message.open_clauses or span.clause.mood is Mood.INQUIRES:
            continue
        # In "a chicken sandwich", chicken only describes.
        describes = span.weak and any(e.start > span.end and message.text[span.end : e.start] == " " for e in spans)
        if not describes and (spec.amounts or not _begins_another(message, span, spans, weak=span.weak)):
            sharing = [each for each in options if span.said in fold(each)] if span.weak else []
            option = _meant(sharing, known) if sharing[1:] else span.values[spec.key]
            things += [Thing(span.start, span.end, option)] if option else []
            doubtful |= {span.start} if span.weak else set()
    firm = [each for each in message.spans if not each.weak and each.kind not in NUMBERS]
    taken: list[Stretch] = [*things, *message.labels, *firm]
    for match, sharing in by_head(message.text, options):
        head, clause = Thing(*match.span(), ""), clause_at(message, match.start())
        free = clause and clause.mood is not Mood.INQUIRES and not any(overlap(head, each) for each in taken)
        if free and (option := _meant(sharing, known)):
            things.append(replace(head, option=option))
            doubtful.add(head.start)
    return sorted(things, key=lambda each: each.start), doubtful


def _meant(sharing: list[str], known: Collection[str]) -> str:
    """Of the options that share a word, the one that the ticket has, or else a line that asks which."""
    meant = [each for each in sharing if each in known] or sharing
    return meant[0] if len(meant) == 1 else one_of(meant) if len(meant) <= MOST_NAMED else ""


def _begins_another(message: Message, span: Stretch, others: Collection[Stretch], *, weak: bool) -> bool:
    """Whether the word goes on, and so is another thing: 笔记本电脑 is no 笔记本."""
    rest = message.text[span.end : span.end + 6]
    if not is_han(rest[:1]) or WORDS.after_thing.opens(rest) or any(each.start == span.end for each in others):
        return False
    size = span.end - span.start
    word = next(each for each in tagger.words(message.folded(span) + rest) if each.end > size)
    return word.tag == "ng" or (word.start < size and word.tag[:1] == "n") or (weak and _is_one_more(word, rest))


def _is_one_more(word: tagger.Word, rest: str) -> bool:
    """One more character before the number, after a part of a name: 订书钉两盒 beside 订书机."""
    return len(word.text) == 1 and not word.grammatical and bool(WORDS.counted_thing.opens(rest[1:]))
