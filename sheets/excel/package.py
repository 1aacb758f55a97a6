"""An .xlsx file as its named parts."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Sequence
from html import unescape
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

from sheets.backend import Cause, Trouble
from sheets.excel import dialects
from sheets.excel.tags import attribute, element, with_attribute

MAX_UNPACKED = 200 * 2**20
MAX_CELLS = 5_000_000  # from A1 to the furthest value. The reader holds them all, the empty ones too.
MAX_STYLES = 200_000  # Excel's own limit is about 65,000 for cells, and as many again with names
WORKBOOK, STYLES, STRINGS = "xl/workbook.xml", "xl/styles.xml", "xl/sharedStrings.xml"
_TYPES, _PROPERTIES = "[Content_Types].xml", "docProps/core.xml"
_AUTHOR = re.compile(rb"<(\w+:lastModifiedBy)\b[^>]*>([^<]*)</\1>")
# Windows and Office come with these, so a whole office may have the same one.
_STOCK_NAME = re.compile(r"admin(istrator)?|((microsoft office|windows|wps|微软)\s*)?(user|用户)|wps office", re.I)
_STYLES_TYPE = b"application/vnd.openxmlformats-officedocument.spreadsheetml.styles+xml"
_STYLES_LINK = b"http://schemas.openxmlformats.org/officeDocument/2006/relationships/styles"
_TARGETS = b'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">%b</Relationships>'
_WEB_TARGET = (
    b'<Relationship Id="%b" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/hyperlink"'
    b' Target=%b TargetMode="External"/>'
)
# How a zip that is cut short, corrupt, encrypted or no workbook fails.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, ValueError, ElementTree.ParseError)


def split_sheet(xml: bytes) -> tuple[bytes, bytes, bytes]:
    """What comes before the rows, the rows, and what comes after."""
    start, end = xml.index(b">", xml.index(b"<sheetData")) + 1, xml.rindex(b"</sheetData>")
    return xml[:start], xml[start:end], xml[end:]


def _links_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


class Package:
    def __init__(self, content: bytes, *, respell: bool = True) -> None:
        """Raises Trouble if the file is damaged or too large. One that was read before may need no `respell`."""
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if sum(item.file_size for item in archive.infolist()) > MAX_UNPACKED:
                    raise Trouble(Cause.TOO_LARGE)
                self._as_read = {name: archive.read(name) for name in archive.namelist()}
            self.parts = dict(self._as_read)
            if respell:
                self._respell()
        except _DAMAGE as error:
            raise Trouble(Cause.UNREADABLE) from error

    def _respell(self) -> None:
        parts = self.parts
        parts |= {name: dialects.unprefixed(xml) for name, xml in parts.items() if name.endswith(".xml")}
        sheets, styles = self.sheets().values(), parts.get(STYLES, b"")
        cells = max(
            sum(parts[sheet].count(b"<c") for sheet in sheets),
            parts.get(STRINGS, b"").count(b"<si"),
        )
        if cells > MAX_CELLS or styles.count(b"<xf") > MAX_STYLES or styles.count(b"<") > 20 * MAX_STYLES:
            raise Trouble(Cause.TOO_LARGE)
        parts |= {sheet: dialects.addressed(parts[sheet]) for sheet in sheets}
        if not self.related(WORKBOOK, "styles"):
            link = b'<Relationship Id="styles" Type="%b" Target="styles.xml"/></Relationships>' % _STYLES_LINK
            parts[_links_of(WORKBOOK)] = parts[_links_of(WORKBOOK)].replace(b"</Relationships>", link)
        if STYLES.encode() not in parts[_TYPES]:
            kind = b'<Override PartName="/%b" ContentType="%b"/></Types>' % (STYLES.encode(), _STYLES_TYPE)
            parts[_TYPES] = parts[_TYPES].replace(b"</Types>", kind)
        parts[STYLES] = dialects.with_cell_styles(styles)

    def changed(self) -> list[str]:
        """The parts that differ from the file's."""
        return [name for name, part in self.parts.items() if part != self._as_read.get(name)]

    def pack(self) -> bytes:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, part in self.parts.items():
                archive.writestr(name, part, None if name.endswith((".xml", ".rels", ".vml")) else zipfile.ZIP_STORED)
        return content.getvalue()

    def related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of this kind that `part` refers to, by the reference's id."""
        return {
            link.attrib["Id"]: posixpath.normpath(
                posixpath.join(posixpath.dirname(part), link.attrib["Target"])
            ).lstrip("/")
            for link in ElementTree.fromstring(self.parts.get(_links_of(part), b"<none/>"))
            if link.attrib["Type"].endswith(f"/{kind}")
        }

    def referrers(self, picture: str) -> int:
        return sum(picture in self.related(part, "image").values() for part in self.parts)

    def add_web_targets(self, part: str, urls: Sequence[str]) -> list[bytes]:
        """Makes `part` refer to these addresses, and gives the references' ids."""
        name = _links_of(part)
        known = self.parts.get(name, b"")
        old = b"".join(found[0] for found in element(b"Relationship").finditer(known))
        first = max(map(int, re.findall(rb'\sId="rId(\d+)"', old)), default=0) + 1
        ids = [b"rId%d" % number for number in range(first, first + len(urls))]
        new = b"".join(_WEB_TARGET % (each, quoteattr(url).encode()) for each, url in zip(ids, urls, strict=True))
        self.parts[name] = _TARGETS % (old + new)
        return ids

    def drop_unused_links(self, part: str) -> None:
        """Removes the web and mail addresses, and the pictures, that `part` no longer mentions."""
        links = self.related(part, "hyperlink") | self.related(part, "image")
        mentioned = set(re.findall(rb'\s\w+:\w+="([^"]*)"', self.parts[part])) if links else set()
        if unused := {name.encode() for name in links} - mentioned:
            self.parts[_links_of(part)] = element(b"Relationship").sub(
                lambda link: b"" if attribute(link[0], b"Id") in unused else link[0], self.parts[_links_of(part)]
            )
        for target in {links[name.decode()] for name in unused}:
            if "/media/" in target and not self.referrers(target):
                self._drop(target)

    def _drop(self, part: str) -> None:
        if self.parts.pop(part, None) is not None:
            mention = rb'<[^<>]*["/]%b"[^<>]*/>' % re.escape(posixpath.basename(part).encode())
            for name in (_TYPES, _links_of(WORKBOOK)):
                self.parts[name] = re.sub(mention, b"", self.parts[name])

    def sheets(self) -> dict[str, str]:
        """Each worksheet's part, by its name."""
        parts = self.related(WORKBOOK, "worksheet")
        return {
            sheet.attrib["name"]: parts[value]
            for sheet in ElementTree.fromstring(self.parts[WORKBOOK]).iterfind("{*}sheets/{*}sheet")
            for name, value in sheet.attrib.items()
            if name.endswith("}id") and value in parts
        }

    def take_author(self) -> str:
        """Who saved the file. The name is removed: it is not true of our save, and some programs would keep it."""
        found = _AUTHOR.search(self.parts.get(_PROPERTIES, b""))
        if found is None:
            return ""
        self.parts[_PROPERTIES] = found.string.replace(found[0], b"")
        name = unescape(found[2].decode(errors="replace")).strip()
        return "" if _STOCK_NAME.fullmatch(name) else name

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
        self._drop("xl/calcChain.xml")
