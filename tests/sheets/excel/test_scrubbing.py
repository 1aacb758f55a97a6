"""The pictures' parts are written by hand from the published formats. No Excel or WPS made them."""

import re

from openpyxl.worksheet.filters import CustomFilter, CustomFilters, FilterColumn

from tests.sheets.excel.books import SHEET, ledger, links, loaded, packed, parts_of, saved, written

PICTURES = {"xl/media/image2.png": "photo of user2", "xl/media/image3.png": "photo of user3"}
IMAGES = links(("r2", "image", "/xl/media/image2.png"), ("r3", "image", "/xl/media/image3.png"))
R = 'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'


def without_row_2(parts):
    """Only the picture of row 3 may be left."""
    after = parts_of(written(packed(parts | PICTURES), delete=[2]))
    assert re.findall("photo of (user.)", "".join(after.values())) == ["user3"]
    return after


def with_cells(cell):
    parts = parts_of(saved(ledger(2)[0]))
    for row in (2, 3):
        parts[SHEET] = re.sub(f'(<c r="C{row}".*?</c>)', rf"\1{cell(row)}", parts[SHEET])
    return parts


def test_a_picture_over_a_row_goes_with_it_and_a_chart_only_moves():
    def anchor(first, last, inner):
        corners = f"<xdr:from><xdr:row>{first}</xdr:row></xdr:from><xdr:to><xdr:row>{last}</xdr:row></xdr:to>"
        return f"<xdr:twoCellAnchor>{corners}{inner}</xdr:twoCellAnchor>"

    shapes = [anchor(row - 1, row, f'<xdr:pic><blip r:embed="r{row}"/></xdr:pic>') for row in (2, 3)]
    drawing = f'<xdr:wsDr xmlns:xdr="x" {R}>{"".join(shapes)}{anchor(1, 9, "<xdr:graphicFrame/>")}</xdr:wsDr>'
    after = without_row_2(
        with_cells(lambda _: "")
        | {"xl/worksheets/_rels/sheet1.xml.rels": links(("d", "drawing", "../drawings/drawing1.xml"))}
        | {"xl/drawings/drawing1.xml": drawing, "xl/drawings/_rels/drawing1.xml.rels": IMAGES}
    )
    assert re.findall(r"row>(\d)", after["xl/drawings/drawing1.xml"]) == ["1", "2", "1", "9"]


def test_a_picture_in_a_cell_of_wps_goes_with_its_row():
    images = "".join(f'<etc:cellImage><p name="ID_{n}" r:embed="r{n}"/></etc:cellImage>' for n in (2, 3))
    after = without_row_2(
        with_cells(lambda row: f'<c r="D{row}" t="str"><f>_xlfn.DISPIMG(&quot;ID_{row}&quot;,1)</f><v>x</v></c>')
        | {"xl/cellimages.xml": f'<etc:cellImages xmlns:etc="e" {R}>{images}</etc:cellImages>'}
        | {"xl/_rels/cellimages.xml.rels": IMAGES}
    )
    assert "image2" not in after["xl/_rels/cellimages.xml.rels"]


def test_a_picture_in_a_cell_of_excel_goes_with_its_row():
    future = '<futureMetadata name="XLRICHVALUE"><bk><ext><rvb i="1"/></ext></bk><bk><ext><rvb i="0"/></ext></bk>'
    values = '<valueMetadata><bk><rc t="1" v="0"/></bk><bk><rc t="1" v="1"/></bk></valueMetadata>'
    keys = '<k n="_rvRel:LocalImageIdentifier"/><k n="CalcOrigin"/>'
    without_row_2(
        with_cells(lambda row: f'<c r="D{row}" t="e" vm="{row - 1}"><v>#VALUE!</v></c>')
        | {
            "xl/metadata.xml": f"<metadata>{future}</futureMetadata>{values}</metadata>",
            "xl/richData/rdrichvalue.xml": '<d><rv s="0"><v>1</v><v>5</v></rv><rv s="0"><v>0</v><v>5</v></rv></d>',
            "xl/richData/rdrichvaluestructure.xml": f"<d><s>{keys}</s></d>",
            "xl/richData/richValueRel.xml": f'<d {R}><rel r:id="r2"/><rel r:id="r3"/></d>',
            "xl/richData/_rels/richValueRel.xml.rels": IMAGES,
        }
    )


def test_a_filter_forgets_only_the_values_that_left():
    book, sheet = ledger()
    sheet.auto_filter.ref, sheet.row_dimensions[4].hidden = "A1:C6", True
    sheet.auto_filter.add_filter_column(1, ["user2", "user3"])
    sheet.auto_filter.filterColumn.append(
        FilterColumn(0, customFilters=CustomFilters(customFilter=[CustomFilter(val="*T-2*")]))
    )
    content = written(saved(book), delete=[2])
    sheet = loaded(content).active
    assert [column.filters.filter for column in sheet.auto_filter.filterColumn] == [["user3"]]
    assert sheet.row_dimensions[3].hidden
    sheet = loaded(written(content, delete=[2])).active
    assert (sheet.auto_filter.filterColumn, sheet.row_dimensions[2].hidden) == ([], False)


def test_a_link_goes_when_its_cell_is_emptied():
    book, sheet = ledger()
    sheet["B2"].hyperlink, sheet["B3"].hyperlink = "mailto:user2@example.com", "mailto:user3@example.com"
    everything = "".join(parts_of(written(saved(book), cells={1: {1: None}})).values())
    assert ("user2" in everything, "mailto:user3" in everything) == (False, True)
