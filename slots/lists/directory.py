"""One column of a list as a field's options. Each look-up costs what the message is long, whatever the list's size."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import product

from slots.sounds import readings, skeleton
from slots.text import CUT, fold

MOST_NAMED = 5  # in one reply
MOST_OPEN = 30  # of a longer list the bot names nothing that the user has not nearly named
MOST_GOODS = 200  # of which several are chosen at once, as people are not
MOST_FOUND = 60  # in one message
LONGEST_NAME = 80
_NEAR_TEXT = 200  # characters of a message in which misspellings are looked for
_HAN = "\u3400-\u9fff"
_GAPS = re.compile(r"[\s_-]+")
_PADDING = re.compile(rf"(?<=[{_HAN}]) (?=[{_HAN}])")  # rosters pad a name of two characters to the width of three
_HAN_RUN = re.compile(f"[{_HAN}]{{2,}}")
_LATIN_WORD = re.compile(r"[a-z][a-z0-9']*")
# The heading of a column of people.
_PEOPLE = re.compile(r"姓名|^(?:员工|职工|学生|employee|staff|student)$|(?:full|employee|staff|student)name")
# Or the label of its field. As a heading, "Name" may as well be that of a thing.
_ASKS_WHO = re.compile(r"^(?:your)?name$|^(?:[您你]的)?名字$|^(?:applicant|requeste?o?r|borrower)$|^.{2,4}人$")
_NONE_LEFT = re.compile(r"(?:暂时?)?[缺无没断]货|售罄|已?(?:用|领|发|售)完了?|outofstock|soldout|noneleft")
_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")

Row = Mapping[str, str]  # cells by heading


def key_of(text: str) -> str:
    """Equal for texts that differ only in case, width, spaces or hyphens."""
    return _GAPS.sub("", fold(text))


@lru_cache(maxsize=1024)
def asks_who(label: str) -> bool:
    """Whether a field with this label is for a person, so that its list is a roster."""
    return bool(_PEOPLE.search(key_of(label)) or _ASKS_WHO.search(key_of(label)))


def number_in(cell: str) -> Decimal | None:
    """The first number in a cell of stock such as 1,200 or 30箱. 缺货 is 0, whatever date or number follows."""
    if _NONE_LEFT.match(key_of(cell)):
        return Decimal(0)
    found = _NUMBER.search(fold(cell))
    return Decimal(found[0].replace(",", "")) if found else None


class _Spellings:
    """Names by their spellings, which are keys as `key_of` gives them."""

    def __init__(self) -> None:
        self.names: dict[str, list[str]] = {}
        self._lengths: dict[str, list[int]] = {}  # by a spelling's first two characters

    def add(self, spelling: str, name: str) -> None:
        names, lengths = self.names.setdefault(spelling, []), self._lengths.setdefault(spelling[:2], [])
        if len(names) <= MOST_NAMED and name not in names:  # one more than that says "too many"
            names.append(name)
        if len(spelling) not in lengths:
            lengths.append(len(spelling))

    def within(self, text: str) -> Iterator[str]:
        """The longest spelling at each place. None begins inside a Latin word, or lies inside the one before."""
        words = _GAPS.split(fold(text))
        whole, at, done = "".join(words), 0, 0
        for word in words:
            for offset in range(len(word)):
                start, pair = at + offset, word[max(offset - 1, 0) : offset + 1]
                if offset and pair.isascii() and (pair.isalpha() or pair.isdigit()):
                    continue
                sizes = (*self._lengths.get(whole[start : start + 2], ()), 1)
                found = max(
                    (whole[start : start + n] for n in sizes if whole[start : start + n] in self.names), default=""
                )
                if found and start + len(found) > done:
                    done = start + len(found)
                    yield found
            at += len(word)


class Directory:
    """`cells` holds each stored column. With `joined`, a value may hold several names, so none keeps the joiner."""

    def __init__(
        self,
        cells: Mapping[str, Sequence[str]],
        column: str,
        id_column: str = "",
        joined: bool = False,
        people: bool = False,
    ) -> None:
        self._cells, self._id_column = cells, id_column
        self._places: dict[str, list[int]] = {}  # each name's rows
        self._exact = _Spellings()
        for place, cell in enumerate(cells[column]):
            name = _PADDING.sub("", " ".join((cell.replace("、", "/") if joined else cell).split()))
            if (key := key_of(name)) and CUT not in name and len(name) <= LONGEST_NAME:
                if key not in self._exact.names:
                    self._exact.add(key, name)
                self._places.setdefault(self._exact.names[key][0], []).append(place)
        self.people = people or bool(id_column or _PEOPLE.search(key_of(column)))
        # Whether the list is one that a visitor must not see. One of people is that at any size.
        self.private = len(self._places) > MOST_OPEN or self.people
        # Whether a reader gets all of it, and so knows which words are each name's own: 纸 for A4纸.
        self.brief = not self.private or (joined and len(self._places) <= MOST_GOODS)

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def rank(self, name: str) -> tuple[bool, int, str]:
        """Sorts names in the list's order, and after them those that it no longer has."""
        return name not in self._places, self._places.get(name, [0])[0], name

    def rows(self, name: str) -> list[Row]:
        return [{column: cells[at] for column, cells in self._cells.items()} for at in self._places.get(name, ())]

    def number(self, name: str, column: str) -> int | None:
        """The whole number in that column, added up over the name's rows. None if no cell of theirs has one."""
        numbers = [each for row in self.rows(name) if (each := number_in(row.get(column, ""))) is not None]
        return max(int(sum(numbers)), 0) if numbers else None

    def person(self, user: str) -> tuple[str, str] | None:
        """The name in the row with this id, and the id as the list spells it. An id of two names is nobody's."""
        found = self._by_id.get(fold(user).strip(), {})
        return next(iter(found.items())) if len(found) == 1 else None

    @cached_property
    def _by_id(self) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = defaultdict(dict)
        ids = self._cells.get(self._id_column, ())
        for name, places in self._places.items() if ids else ():
            for each in (ids[at] for at in places if ids[at] and CUT not in ids[at]):
                found[fold(each)][name] = each
        return found

    def named_in(self, text: str) -> dict[str, tuple[str, ...]]:
        """The names that the text holds, and those of which it holds a part that no other has, with that part."""
        found: dict[str, tuple[str, ...]] = {}
        misspelt = self._homophones(text, whole=False)
        for key in self._exact.within(text):
            # 王晓明 is more likely a slip for 王小明 than 王晓 and one more character.
            if not any(key in typed and key != typed for typed in misspelt) and len(found) < MOST_FOUND:
                found[self._exact.names[key][0]] = ()
        for part in self._parts.within(text):
            name, *others = self._parts.names[part]
            if not others and part not in self._exact.names and len(found) < MOST_FOUND:
                found[name] = (*found.get(name, ()), part)
        return found

    def near(self, text: str, *, whole: bool = False) -> list[str]:
        """The names that the text may be meant for, unless they are too many to name.

        Half of a name must be typed right. With `whole`, a text that is only a name need merely sound like it.
        """
        slips = {**self._homophones(text, whole), **self._misspelt(text)}
        parts = {part: self._parts.names[part] for part in self._parts.within(text)}
        typed, found = max((slips or parts).items(), key=lambda pair: len(pair[0]), default=("", []))
        if slips and len(found) > MOST_NAMED:  # a common sound in a long roster: those with one character wrong
            found = [name for name in found if sum(map(str.__ne__, key_of(name), typed)) == 1]
        return found if len(found) <= MOST_NAMED else []

    def sounding_like(self, name: str) -> list[str]:
        """The other Chinese names that are spoken as this one is."""
        key = key_of(name)
        heard = sorted(product(*map(readings, key[:3]))) if _HAN_RUN.fullmatch(key) else []
        keys = dict.fromkeys(each for sounds in heard for each in self._by_sound.get(sounds, ()))
        return [self._exact.names[each][0] for each in keys if each != key and each[3:] == key[3:]]

    @cached_property
    def _parts(self) -> _Spellings:
        """People call a thing by its last words, or by half of its name. A person has to be named in full."""
        parts = _Spellings()
        for key, (name,) in () if self.people else self._exact.names.items():
            pieces = [word for word in _LATIN_WORD.findall(fold(name)) if len(word) > 3 and word != key]
            pieces += [key[:-1]] * (len(key) > 4 and key.endswith("s"))
            if len(key) > 3 and _HAN_RUN.search(key):
                pieces += [key[-size:] for size in range(2, min(len(key), 9)) if not key[-size:].isascii()]
                pieces += [key[:size] for size in range(max(len(key) // 2, 3), len(key))][:6]
            for piece in pieces:
                parts.add(piece, name)
        return parts

    @cached_property
    def _by_sound(self) -> dict[tuple[str, ...], list[str]]:
        """Chinese names by the readings of their first three characters, and Latin ones by their skeletons."""
        found = defaultdict(list)
        for key, (name,) in self._exact.names.items():
            if _HAN_RUN.fullmatch(key):
                for sounds in product(*map(readings, key[:3])):
                    found[sounds].append(key)
            elif key.isascii() and len(key) > 4:
                found[("", *map(skeleton, _LATIN_WORD.findall(fold(name))))].append(key)
        return found

    def _homophones(self, text: str, whole: bool) -> dict[str, list[str]]:
        """By each run of characters that sounds like some names and is none of them, those names."""
        found: dict[str, list[str]] = {}
        for run in _HAN_RUN.findall(fold(text[:_NEAR_TEXT])):
            for start, size in product(range(len(run) - 1), (2, 3)):
                heard = product(*map(readings, run[start : start + size]))
                for key in dict.fromkeys(key for sounds in sorted(heard) for key in self._by_sound.get(sounds, ())):
                    typed = run[start : start + len(key)]
                    wrong = [(a, b) for a, b in zip(key, typed, strict=False) if a != b]
                    few = len(wrong) <= len(key) // 2 or (whole and typed == run)
                    alike = len(typed) == len(key) and all(readings(a) & readings(b) for a, b in wrong)
                    name = self._exact.names[key][0]
                    if few and alike and typed not in self._exact.names and name not in found.get(typed, ()):
                        found.setdefault(typed, []).append(name)
        return found

    def _misspelt(self, text: str) -> dict[str, list[str]]:
        words, found = _LATIN_WORD.findall(fold(text[:_NEAR_TEXT])), {}
        for start, size in product(range(len(words)), (1, 2, 3)):
            typed = "".join(run := words[start : start + size])
            keys = self._by_sound.get(("", *map(skeleton, run)), ())[: MOST_NAMED + 1]
            if keys := [key for key in keys if abs(len(key) - len(typed)) <= 2 and typed not in self._exact.names]:
                found[typed] = [self._exact.names[key][0] for key in keys]
        return found
