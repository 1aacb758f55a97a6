"""A form comes back whole from its exports."""

import io
import zipfile
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from slots.authoring import cells
from slots.checks import checked
from slots.denylist import BUILT_IN
from slots.examples import examples
from slots.files import template, write_json, write_workbook
from slots.spec import FieldSpec, FieldType, Op, Option
from slots.text import clean, fold
from tests.slots.test_files import read
from tests.support import example

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("spec", examples(), ids=lambda spec: spec.slug)
def test_an_example_comes_back_from_either_export(spec):
    assert read(write_json(spec), "other.json") == read(write_workbook(spec), "other.xlsx") == spec


def test_an_export_reads_like_something_a_person_typed():
    book = openpyxl.load_workbook(io.BytesIO(write_workbook(example("device-repair"))))
    written = {cell for sheet in book for row in sheet.values for cell in row}
    assert {
        "个人、多人、全员",
        "企业微信 = 企微、微信",
        "联系方式 = 电话",
        "个人 → 低\n多人 → 中\n全员 → 高",
    } <= written


@pytest.mark.parametrize("language", ["zh", "en"])
def test_the_template_imports_as_it_is(language):
    spec = read(template(language), "mine.xlsx")
    assert (spec.slug, spec.title, spec.language, len(spec.fields)) == ("mine", "mine", language, 3)


def test_options_too_long_for_one_cell_go_on_in_the_next_rows():
    options = tuple(Option(f"{number}, {'x' * 60}", (f"{number}{'y' * 60}",)) for number in range(600))
    spec = replace(example("spare-key"), fields=(FieldSpec("k", "K", FieldType.CHOICE, options=options),))
    assert read(write_workbook(spec), "a.xlsx") == spec


PIECES = [
    *"=、,，;；|/\"'()（）:：→<>!-无 ab1甲",
    " in ",
    "属于",
    "000",
    "_x000D_",
    "x005F_",
    "#N/A",
    "字段",
    "TRUE",
    "😀",
]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join).map(clean).filter(bool)
LINES = st.lists(TEXT, min_size=1, max_size=2).map("\n".join)
TEXTS = st.lists(TEXT, max_size=3)


def distinct(least, most):
    return st.lists(TEXT, min_size=least, max_size=most, unique_by=lambda text: fold(text).replace(" ", ""))


@st.composite
def awkward_forms(draw):
    keys, labels, values = draw(distinct(4, 4)), draw(distinct(4, 4)), draw(distinct(1, 3))
    test = draw(
        st.sampled_from(
            [
                {"field": keys[0], "op": "in", "value": values},
                {"field": keys[0], "op": "!=", "value": values[0]},
                {"field": keys[1], "op": "=", "value": "no"},
            ]
        )
    )
    kinds = [
        {"type": "multichoice", "options": [{"value": value, "synonyms": draw(TEXTS)} for value in values]},
        {"type": "boolean", "options": [{"value": "no", "synonyms": draw(TEXTS)}], "required": False},
        {"type": "number", "min": -0.25, "max": 10**14, "ask_if": test, "expires_after_days": 3, "remember": True},
        {"type": "text", "derive": {"from": keys[0], "map": {value: draw(TEXT) for value in values}}},
    ]
    fields = [
        {"key": key, "label": label, "question": draw(LINES), "aliases": draw(TEXTS), "unit": draw(TEXT), **kind}
        for key, label, kind in zip(keys, labels, kinds, strict=True)
    ]
    document = {
        "slug": "001",
        "title": draw(TEXT),
        "language": draw(st.sampled_from(["zh", "en"])),
        "triggers": draw(TEXTS),
        "fields": fields,
        "handoff": [test | {"reason": draw(TEXT)}, {"keywords": draw(distinct(1, 3))}],
        "faqs": [{"questions": draw(distinct(1, 3)), "answer": draw(LINES)}],
        "allow": [{"kind": "illness", "reason": draw(LINES)}],
        "action": {"type": "webhook", "url": "https://example.com/hook"},
        "wecom": {"corp_id": "ww1", "agent_id": "007"},
    }
    return checked(document, BUILT_IN)


@settings(max_examples=40, suppress_health_check=[HealthCheck.too_slow])
@given(awkward_forms())
def test_any_form_comes_back_from_its_workbook(spec):
    content = write_workbook(spec)
    assert read(content, "other.xlsx") == spec
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())


@settings(max_examples=500)
@given(TEXT, distinct(1, 3), st.sampled_from(["、", ", "]), st.sampled_from(Op))
def test_any_cell_reads_back_as_written(name, items, joiner, op):
    assert cells.split_list(cells.join_list(items, joiner)) == items
    assert cells.split_options(cells.join_list(items, joiner, options=True)) == items
    values = items if op is Op.IN else items[:1]
    assert cells.split_condition(cells.join_condition(name, op, values, joiner)) == (name, op, values)
    [line] = cells.pair_lines(cells.join_pair(name, "=", items, joiner))
    left, right = cells.split_pair(line)
    assert (left, cells.split_list(right)) == (name, items)


@pytest.mark.parametrize("items", [["1.5升", "2.5升"], ["A", "B", "C"], ["1", "2"], ["A. 红", "B. 绿"], ["□红", "□绿"]])
@pytest.mark.parametrize("joiner", ["、", ", "])
def test_options_that_look_like_marks_survive_an_export(items, joiner):
    assert cells.split_options(cells.join_list(items, joiner, options=True)) == items
