"""An .xlsx file as its named parts, and small edits to their XML."""

import io
import posixpath
import re
import zipfile
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from sheets.backend import Cause, Trouble

MAX_UNPACKED = 200 * 2**20
WORKBOOK, STYLES, STRINGS = "xl/workbook.xml", "xl/styles.xml", "xl/sharedStrings.xml"
_SHARED = re.compile(rb't="s"[^>]*>\s*<v>(\d+)<')
_STRING = re.compile(rb"<si\s*/>|<si>.*?</si>", re.S)


def attribute(tag: bytes, name: bytes) -> bytes | None:
    """An attribute of the first tag in `tag`."""
    found = re.match(rb'[^>]*?\s%b="([^"]*)"' % name, tag)
    return found[1] if found else None


def with_attribute(tag: bytes, name: bytes, value: bytes) -> bytes:
    if found := re.match(rb'[^>]*?\s%b="([^"]*)"' % name, tag):
        return tag[: found.start(1)] + value + tag[found.end(1) :]
    return re.sub(rb"\s*/?>", lambda end: b' %b="%b"%b' % (name, value, end[0]), tag, count=1)


def xml_text(text: str) -> bytes:
    # Readers decode _x000D_ and its like, so that underscore is itself encoded.
    return re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", escape(text, {'"': "&quot;"})).encode()


def letters(column: int) -> bytes:
    """A for 0."""
    return (letters(column // 26 - 1) if column >= 26 else b"") + bytes([65 + column % 26])


def column_of(name: bytes) -> int:
    return name[-1] - 65 + (26 * (column_of(name[:-1]) + 1) if len(name) > 1 else 0)


class Package:
    def __init__(self, content: bytes) -> None:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(item.file_size for item in archive.infolist()) > MAX_UNPACKED:
                raise Trouble(Cause.TOO_LARGE)
            self.parts = {name: archive.read(name) for name in archive.namelist()}

    def pack(self) -> bytes:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, part in self.parts.items():
                archive.writestr(name, part, None if name.endswith((".xml", ".rels", ".vml")) else zipfile.ZIP_STORED)
        return content.getvalue()

    def related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of this kind that `part` refers to, by the reference's id."""
        folder, name = posixpath.split(part)
        links = ElementTree.fromstring(self.parts.get(f"{folder}/_rels/{name}.rels", b"<none/>"))
        return {
            link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
            for link in links
            if link.attrib["Type"].endswith(f"/{kind}")
        }

    def sheets(self) -> dict[str, str]:
        """Each worksheet's part, by its name."""
        parts = self.related(WORKBOOK, "worksheet")
        return {
            sheet.attrib["name"]: parts[value]
            for sheet in ElementTree.fromstring(self.parts[WORKBOOK]).iterfind("{*}sheets/{*}sheet")
            for name, value in sheet.attrib.items()
            if name.endswith("}id") and value in parts
        }

    def counts_from_1904(self) -> bool:
        return bool(re.search(rb'date1904="(1|true)"', self.parts[WORKBOOK]))

    def recalculate_on_load(self) -> None:
        """Or staff's formulas would go on showing what they worked out from the old cells."""
        book = self.parts[WORKBOOK]
        if found := re.search(rb"<calcPr\b[^>]*>", book):
            book = book.replace(found[0], with_attribute(found[0], b"fullCalcOnLoad", b"1"))
        else:
            ends = re.finditer(rb"</(?:sheets|functionGroups|externalReferences|definedNames)>|<definedNames ?/>", book)
            at = max(end.end() for end in ends)
            book = book[:at] + b'<calcPr fullCalcOnLoad="1"/>' + book[at:]
        self.parts[WORKBOOK] = book

    def drop_calculation_chain(self) -> None:
        """Excel builds it again, and calls the file damaged if it names a cell whose formula has gone."""
        if self.parts.pop("xl/calcChain.xml", None) is not None:
            for name in ("[Content_Types].xml", "xl/_rels/workbook.xml.rels"):
                self.parts[name] = re.sub(rb"<[^<>]*calcChain\.xml[^<>]*/>", b"", self.parts[name])

    def scrub(self) -> None:
        """Empties the shared strings that no cell uses. They keep their places, so no cell changes."""
        if STRINGS in self.parts:
            sheets = (part for name, part in self.parts.items() if name.endswith(".xml") and "sheets/" in name)
            used = {int(found[1]) for sheet in sheets for found in _SHARED.finditer(sheet)}
            places = iter(range(len(self.parts[STRINGS])))
            self.parts[STRINGS] = _STRING.sub(
                lambda found: found[0] if next(places) in used else b"<si><t/></si>", self.parts[STRINGS]
            )
