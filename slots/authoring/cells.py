"""Lists, pairs and conditions as people type them into one cell, and written so that they read back the same.

Text between double quotes is taken as it stands, with `""` for a quote. Writers quote only where they must.
"""

import re
from collections.abc import Sequence

from slots.spec import Op

_QUOTED = r'"(?:[^"\n]|"")*"'
_BRACKETS = r"[(（][^()（）\n]*[)）]"
_THOUSANDS = r"(?<=\d),(?=\d{3}(?!\d))"
_COMMAS = "、,，;；|"
_ARROWS = ("→|->|=>", "[=＝]", "：", ":")
_SIGNS = {
    Op.GE: (">=", "≥", "＞＝", "大于等于", "不小于"),
    Op.LE: ("<=", "≤", "＜＝", "小于等于", "不大于"),
    Op.NE: ("!=", "≠", "<>", "！=", "！＝", "不等于", " is not "),
    Op.EQ: ("==", "=", "＝", "等于", " is "),
    Op.GT: (">", "＞", "大于", "超过"),
    Op.LT: ("<", "＜", "小于"),
    Op.IN: (" in ", "属于"),
}
_OPS = {sign: op for op, signs in _SIGNS.items() for sign in signs}
# A label may hold a word such as 超过 or "is", so a symbol anywhere is preferred to a word.
_CONDITIONS = [
    re.compile(rf"({_QUOTED} *|{label})({'|'.join(signs)})(.+)", re.ASCII | re.IGNORECASE)
    for label, signs in (
        ('[^"].*?', [sign for sign in _OPS if not sign.strip()[0].isalpha()]),
        (".+?", list(_OPS)),
    )
]


def quote(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1].replace('""', '"') if re.fullmatch(_QUOTED, text) else text


def _pieces(text: str, separators: str, kept: str = _BRACKETS) -> list[str]:
    item = rf"[^\S\n]*{_QUOTED}[^\S\n]*(?=[{separators}]|$)|(?:{kept}|[^{separators}])+"
    return [piece.strip() for piece in re.findall(item, text) if piece.strip()]


def _lines(cell: str) -> list[str]:
    return [line.strip() for line in re.split("[\r\n]", cell) if line.strip()]


def split_list(cell: str) -> list[str]:
    """One item a line or, on a single line, items between commas of any kind. Brackets and quotes hold together."""
    lines = _lines(cell)
    if len(lines) > 1:
        pieces = [line.rstrip(_COMMAS) for line in lines]
    else:
        # 100,200 is two items, unless the cell has another way of parting them: 1,000 or less, 2,000 or more
        parted = re.search("[、，;；|]|, ", cell)
        pieces = _pieces(cell.strip(), _COMMAS, f"{_BRACKETS}|{_THOUSANDS}" if parted else _BRACKETS)
    return [item for item in map(unquote, pieces) if item]


def _marked(cell: str) -> list[str]:
    """The options of a paper form, each after its box, number or letter: □红 □绿, 1.红 2.绿. Else nothing."""
    before, *rest = re.split(r"([□☐○①-⑳]|(?<![^\s,，;；])(?:\d{1,2}|[A-Z])[.．、)）](?!\d))", cell.strip())
    marks, items = (
        [mark.rstrip(".．、)）") for mark in rest[::2]],
        [item.strip(f"{_COMMAS} \u3000\r\n") for item in rest[1::2]],
    )
    places = range(len(marks))
    in_order = [[str(n + 1) for n in places], *([chr(ord(first) + n) for n in places] for first in "A①")]
    is_list = marks in in_order or set(marks) <= set("□☐○")
    return items if is_list and not before and len(items) > 1 and all(items) and "\n" not in "".join(items) else []


def split_options(cell: str) -> list[str]:
    """Like `split_list`. But one option is no choice, so 男/女 and 红 绿 蓝 are several."""
    if marked := _marked(cell):
        return marked
    items = split_list(cell)
    if len(items) == 1 and not cell.startswith('"'):
        for separators in ("/／", r"\s" if re.search(r"[\u3400-\u9fff]\s+[\u3400-\u9fff]", cell) else "/"):
            if len(pieces := _pieces(items[0], separators)) > 1:
                return pieces
    return items


def join_list(items: Sequence[str], joiner: str, *, options: bool = False) -> str:
    split = split_options if options else split_list
    safe = [quote(item) if re.search(f'["{_COMMAS}()（）]', item) else item for item in items]
    for cell in (joiner.join(items), joiner.join(safe)):
        if split(cell) == list(items):
            return cell
    return joiner.join(map(quote, items))


def split_pair(line: str) -> tuple[str, str] | None:
    """The name before an arrow, an equals sign or a colon, and the text after it as it stands."""
    for pattern in (rf"({_QUOTED}) *(?:{'|'.join(_ARROWS)})(.*)", *(f"(.+?)(?:{arrow})(.*)" for arrow in _ARROWS)):
        if found := re.fullmatch(pattern, line):
            return unquote(found[1]), found[2].strip()
    return None


def pair_lines(cell: str) -> list[str]:
    """A cell's pairs: one a line, or several on a line between semicolons or commas."""
    found = []
    for line in _lines(cell):
        ways = [] if '"' in line else [_pieces(line, separators) for separators in (";；", _COMMAS)]
        found += next((way for way in ways if len(way) > 1 and all(map(split_pair, way))), [line])
    return found


def join_pair(name: str, arrow: str, rest: Sequence[str], joiner: str | None = None) -> str:
    """With a `joiner`, `rest` is a list. Without, it is one value."""
    plain = rest[0] if joiner is None else join_list(rest, joiner)
    line = f"{name} {arrow} {plain}"
    if pair_lines(line) == [line] and split_pair(line) == (name, plain) and '"' not in line:
        return line
    return f"{quote(name)} {arrow} {(joiner or '').join(map(quote, rest))}"


def op_of(sign: str) -> Op | None:
    """The comparison that a sign such as ≥ stands for."""
    return _OPS.get(sign)


def split_condition(cell: str) -> tuple[str, Op, list[str]] | None:
    """The field's name, the comparison and the values of a cell such as `人数 > 30`."""
    cell = " ".join(_lines(cell))
    for pattern in _CONDITIONS:
        if found := pattern.fullmatch(cell):
            op = _OPS[found[2].lower()]
            return unquote(found[1]), op, split_list(found[3]) if op is Op.IN else [unquote(found[3])]
    return None


def join_condition(label: str, op: Op, values: Sequence[str], joiner: str) -> str:
    sign = "属于" if op is Op.IN and joiner == "、" else op.value
    cell = f"{label} {sign} {join_list(values, joiner) if op is Op.IN else values[0]}"
    if split_condition(cell) == (label, op, list(values)):
        return cell
    return f"{quote(label)} {sign} {joiner.join(map(quote, values))}"
