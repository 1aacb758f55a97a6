import pytest

from slots.authoring.ledgers import denied_kind, guess, name_of, task_in
from slots.denylist import BUILT_IN


@pytest.mark.parametrize(
    ("heading", "values", "kind"),
    [
        ("工号", ["007", "012", "113"], "text"),
        ("房间", ["301", "302", "415"], "text"),
        ("联系方式", ["13800138000", "010-62345678"], "phone"),
        ("到货", ["2030.1.2", "2030年1月3日", "2030-01-04", "待定"], "date"),
        ("Due", ["13 Jan 2030", "Feb 2, 2030"], "date"),
        ("入场", ["2030-01-02 09:30", "2030-01-03"], "datetime"),
        ("天数", ["1", "2", "3", "0.5"], "number"),
        ("金额（元）", ["120", "80"], "money"),
        ("住宿", ["是", "否", "否"], "boolean"),
        ("部门", ["财务", "销售", "财务", "销售"], "choice"),
        ("设备", ["投影、话筒", "投影", "话筒", "话筒、投影"], "multichoice"),
        ("借用人", ["林岑", "赵岚", "林岑", "赵岚"], "text"),
        ("Borrower", ["Ana", "Ben", "Ana", "Ben"], "text"),
        ("Staff ID", ["031", "032", "031", "032"], "text"),
        ("出差地点", ["北京", "上海", "北京", "上海"], "text"),
        ("出发日期", [], "date"),
    ],
)
def test_a_type_from_the_values(heading, values, kind):
    assert guess(heading, values, "zh").field["type"] == kind


def test_an_online_tables_dates_are_numbers():
    assert guess("出发日期", ["47485", "47490"], "zh", serial_dates=True).field["type"] == "date"


def test_who_fills_it_in():
    assert guess("审批意见", ["同意"], "zh").for_staff
    assert guess("编号", ["BX-008", "BX-009", "BX-010"], "zh").for_staff
    assert not guess("资产编号", ["ZC-208", "ZC-019", "ZC-020"], "zh").for_staff
    assert guess("登记日期", ["2030-01-02"], "zh").recorded
    assert guess("车牌", ["京A12345", "", ""], "zh").field["required"] is False


def test_names():
    assert [task_in(title) for title in ("2030年用章登记台账（总部）", "Visitor log 2030")] == ["用章", "Visitor"]
    assert [name_of(last, ("出差", last)) for last in ("开始", "城市")] == ["出差开始", "城市"]
    assert [name_of("姓  名", ["姓  名"]), name_of("开始", ("出差时间", "开始"))] == ["姓名", "出差开始时间"]


def test_a_column_is_denied_by_its_heading_or_most_of_its_values():
    assert denied_kind("家庭住址", [], BUILT_IN) == "address"
    assert denied_kind("证件", ["11010519491231002X"] * 2 + ["无"], BUILT_IN) == "id_number"
    assert denied_kind("事由", ["得了肺炎", "发烧去医院", "搬家"], BUILT_IN) == ""
