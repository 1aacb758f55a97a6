"""A ledger as an office keeps it, and the form that goes with it."""

import datetime as dt

import openpyxl
from openpyxl.styles import Border, Font, PatternFill, Side

from slots.spec import FieldSpec, FieldType, FormSpec, Option

LEAVE = FormSpec(
    "leave",
    "请假",
    (
        FieldSpec("name", "姓名", FieldType.TEXT),
        FieldSpec("kind", "假别", FieldType.CHOICE, options=(Option("年假"), Option("事假"))),
        FieldSpec("start", "开始日期", FieldType.DATE),
        FieldSpec("days", "天数", FieldType.NUMBER),
    ),
)
WHOLE = {"name": "林岑", "kind": "年假", "start": "2031-04-07", "days": "2"}
HEADINGS = ["序号", "请假人", "假别", "开始日期", "天数", "扣款", "状态", "领导批示"]
NAMES = ["陈默", "赵岚", "周禾", "钱峥", "孙珂", "李旻"]


def leave_book(spare=0, totals=True):
    """The headings are in row 2 and the data in rows 3 to 8. Then come `spare` rows that are made ready."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "台账"
    sheet.append(["2030年请假登记台账"])
    sheet.append(HEADINGS)
    for number, name in enumerate(NAMES, 1):
        day, kind = dt.date(2030, 1, number), "年假" if number % 2 else "事假"
        sheet.append([number, name, kind, day, number / 2, f"=E{number + 2}*100", "已销假", "同意"])
    for number in range(7, 7 + spare):
        sheet.append([number, None, None, None, None, f"=E{number + 2}*100"])
    for line in sheet.iter_rows(min_row=2):
        for cell in line:
            cell.border, cell.font = Border(*[Side("thin")] * 4), Font(name="宋体", bold=cell.row == 2)
        line[3].number_format = 'yyyy"年"m"月"d"日"'
    sheet["B8"].fill = PatternFill("solid", fgColor="FFFF00")
    sheet["A1"].font = Font(size=16, bold=True)
    sheet.column_dimensions["D"].width = 16
    sheet.merge_cells("A1:H1")
    if totals:
        sheet.append(["合计", None, None, None, "=SUM(E3:E8)", "=SUM(F3:F8)"])
        sheet.append(["制表人：钱峥"])
        sheet.merge_cells(f"A{9 + spare}:D{9 + spare}")
    return book
