"""Options that a message nearly names."""

import difflib
from collections.abc import Iterator

from slots.sounds import readings
from slots.spec import LISTED, FieldSpec
from slots.text import fold
from understanding.changes import Suggest, Undecided
from understanding.offline.clauses import Mood
from understanding.offline.lexicon import WORDS, is_han
from understanding.offline.message import READ, Claim, Message, claim


def typos(message: Message) -> Iterator[Claim]:
    """Suggests an option for a misspelling, where its field was asked for or named, or has no value yet."""
    for clause in message.open_clauses[:4]:
        spare = message.leftover(clause)
        if clause.mood is Mood.INQUIRES or not spare or WORDS.negation.within(clause.text):
            continue
        named = {key for label in message.labels_in(clause) for key in label.keys}
        spelt = {key for each in message.spans_in(clause) if not each.weak for key in each.values}
        text = message.unread[clause.start : clause.end].replace(READ, " ")
        for traits in message.vocabulary.of_type(*LISTED):
            open_to = traits.key not in message.context.values or message.correcting
            likely = traits.key in named or traits in message.pending or (open_to and spare <= 4)
            free = likely and traits.key not in spelt and not message.touched(traits.key)
            if free and (values := likely_options(traits.spec, text, asked=traits in message.pending)):
                key, words = traits.key, message.words(clause)
                offer = Undecided(key, values, words=words) if values[1:] else Suggest(key, values[0], words=words)
                yield claim(clause, offer, answer=True)
                return


def likely_options(spec: FieldSpec, text: str, *, asked: bool) -> tuple[str, ...]:
    """A list is searched through its own index, since the field holds only some of its options."""
    directory = spec.directory
    if directory is not None and ((near := directory.near(text, whole=asked)) or directory.private):
        begun = [each.value for each in spec.options if directory.people and fold(each.value) in text]  # 李静 of 李静怡
        return tuple(near or begun[:1])
    return tuple(filter(None, [_likely_option(spec, text)]))


def _likely_option(spec: FieldSpec, text: str) -> str | None:
    """The one option that the folded text misspells, if there is just one."""
    names = [(fold(name), option.value) for option in spec.options[:200] for name in (option.value, *option.synonyms)]
    near = [(len(name), value) for name, value in names if len(name) > 1 and _misspelt(name, text[:60])]
    longest = {value for length, value in near if length == max(near)[0]}
    return longest.pop() if len(longest) == 1 else None


def _misspelt(name: str, text: str) -> bool:
    if not is_han(name):
        words, size = text.split(), len(name.split())
        pieces = [" ".join(words[start : start + size]) for start in range(len(words))]
        unusual = [piece for piece in pieces if len(piece) > 3 and not WORDS.everyday.whole(piece)]
        swapped = any(sorted(piece) == sorted(name) and piece[0] == name[0] for piece in unusual)
        return swapped or bool(difflib.get_close_matches(name, unusual, 1, 0.8))
    if len(name) > 3 and any(name[:gap] + name[gap + 1 :] in text for gap in range(1, len(name) - 1)):
        return True
    for start in range(len(text) - len(name) + 1):
        pairs = list(zip(name, text[start:], strict=False))
        wrong = [(meant, typed) for meant, typed in pairs if meant != typed]
        if 0 < len(wrong) <= len(name) // 2 and all(is_han(b) and readings(a) & readings(b) for a, b in wrong):
            return True
    return False
