"""Removing what a workbook still holds of cells that are gone: their strings, their pictures and filters on them."""

import base64
import re
from collections.abc import Collection
from html import unescape
from itertools import count
from xml.etree.ElementTree import Element, fromstring

from sheets.excel.package import STRINGS, Package
from sheets.excel.tags import attribute, element

_SHARED = re.compile(rb't="s"[^>]*>\s*<v>(\d+)<')
_WPS_PICTURES, _RICH = "xl/cellimages.xml", "xl/richData"
_ONE_PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=="
)


def scrub(package: Package) -> None:
    """Strings and Excel's pictures are blanked and keep their places, so that no cell has to change."""
    parts = package.parts
    sheets = [xml for name, xml in parts.items() if name.endswith(".xml") and "sheets/" in name]
    if STRINGS in parts:
        used, places = {int(number) for xml in sheets for number in _SHARED.findall(xml)}, count()
        parts[STRINGS] = element(b"si").sub(
            lambda si: si[0] if next(places) in used else b"<si><t/></si>", parts[STRINGS]
        )
    if _WPS_PICTURES in parts:  # a cell shows one through the formula DISPIMG("its name")
        shown = {name for xml in sheets for name in re.findall(rb'DISPIMG\((?:"|&quot;|&#34;)(\w+)', xml)}
        parts[_WPS_PICTURES] = element(rb"\w+:cellImage").sub(
            lambda picture: picture[0] if shown & set(re.findall(rb'\sname="(\w+)"', picture[0])) else b"",
            parts[_WPS_PICTURES],
        )
    for name in [name for name in parts if name == _WPS_PICTURES or name.startswith("xl/drawings/drawing")]:
        package.drop_unused_links(name)
    if f"{_RICH}/richValueRel.xml" in parts:
        _blank_cell_pictures(package, {int(vm) for xml in sheets for vm in re.findall(rb'<c\b[^>]*\svm="(\d+)"', xml)})


def _blank_cell_pictures(package: Package, used: Collection[int]) -> None:
    """Excel's "Place in Cell". The way from a cell's `vm` to its picture leads through five lists."""

    def listed(part: str, path: str) -> list[Element]:
        return fromstring(package.parts.get(part, b"<none/>")).findall(path)

    values = listed(f"{_RICH}/rdrichvalue.xml", "{*}rv")
    shapes = listed(f"{_RICH}/rdrichvaluestructure.xml", "{*}s")
    blocks = listed("xl/metadata.xml", "{*}futureMetadata[@name='XLRICHVALUE']/{*}bk//{*}rvb")
    records = listed("xl/metadata.xml", "{*}valueMetadata/{*}bk/{*}rc")
    files = package.related(f"{_RICH}/richValueRel.xml", "image")
    links = [files.get(next(iter(link.attrib.values()))) for link in listed(f"{_RICH}/richValueRel.xml", ".//{*}rel")]

    def pictures(record: Element) -> set[str]:
        value = values[int(blocks[int(record.attrib["v"])].attrib["i"])]
        named = zip(shapes[int(value.attrib["s"])], value.findall("{*}v"), strict=False)
        found = (links[int(v.text or 0)] for key, v in named if key.get("n") == "_rvRel:LocalImageIdentifier")
        return set(filter(None, found))

    try:
        shown = {file for number in used for file in pictures(records[number - 1])}
    except (LookupError, ValueError):  # laid out in a way that we do not know, so any picture may be in use
        return
    for file in set(files.values()) - shown:
        if package.referrers(file) == 1:
            package.parts[file] = _ONE_PIXEL


def scrub_filters(package: Package, part: str, texts: Collection[str]) -> None:
    """A filter keeps the values that staff ticked or searched for. Those that are in none of `texts` go."""

    def criterion(found: re.Match[bytes]) -> bytes:
        sought = unescape((attribute(found[0], b"val") or b"").decode()).strip("* ").lower()
        compares = attribute(found[0], b"operator") not in (None, b"equal", b"notEqual")
        return found[0] if compares or any(sought in text.lower() for text in texts) else b""

    def column(found: re.Match[bytes]) -> bytes:
        left = element(b"filter|customFilter").sub(criterion, found[0])
        return (
            left
            if left == found[0] or re.search(rb"<(?:filter|customFilter|dateGroupItem)\s|blank=.[1t]", left)
            else b""
        )

    names = [part, *package.related(part, "table").values()]
    filtered = [name for name in names if b"<filterColumn" in package.parts[name]]
    for name in filtered:
        package.parts[name] = element(b"filterColumn").sub(column, package.parts[name])
    if filtered and not any(b"<filterColumn" in package.parts[name] for name in filtered):
        # With the filter gone, nothing would tell staff why rows are hidden.
        package.parts[part] = re.sub(rb'(<row\b[^>]*?)\shidden="(?:1|true)"', rb"\1", package.parts[part])
