import copy
import json

import pytest
from django.utils import translation
from hypothesis import given, settings
from hypothesis import strategies as st

from slots.checks import FormError, checked
from slots.denylist import BUILT_IN
from slots.document import from_document, to_document
from slots.examples import examples

SIZE = {"key": "size", "label": "Size", "type": "choice", "options": [{"value": "S"}, {"value": "L"}]}
COUNT = {"key": "count", "label": "Count", "type": "integer", "min": 1, "max": 9}
WEBHOOK = {"type": "webhook", "url": "https://example.com/hook"}


def form(*fields, **more):
    return {"slug": "f", "title": "T", "fields": [SIZE, COUNT, *fields], **more}


def field(kind="text", **more):
    return {"key": "x", "label": "Extra", "type": kind, **more}


def when(key, op, value):
    return {"field": key, "op": op, "value": value}


def problems(document):
    with pytest.raises(FormError) as caught:
        checked(document, BUILT_IN)
    return caught.value.problems


@pytest.mark.parametrize("spec", examples(), ids=lambda spec: spec.slug)
def test_an_example_passes_unchanged(spec):
    assert checked(to_document(spec), BUILT_IN) == spec


@pytest.mark.parametrize(
    ("extra", "setting", "words"),
    [
        (field(lable="x"), ("lable",), "Did you mean “label”"),
        (field("intger"), ("type",), "Did you mean “integer”"),
        (field(label=" ＳＩＺＥ "), ("label",), "same name"),
        (field(label="狀態"), ("label",), "already has a column"),
        (field(label="handoff  REASON"), ("label",), "already has a column"),
        (field(key="size"), ("key",), "has the key"),
        (field(question="a\x00b"), ("question",), "control character"),
        (field(question="a" * 1001), ("question",), "1000 characters"),
        (field(required="no"), ("required",), "true or false"),
        (field(expires_after_days=0), ("expires_after_days",), "whole number"),
        (field(options=["a"]), ("options",), "has no options"),
        (field("choice"), ("options",), "no options to choose"),
        (field("choice", options=["a", "A"]), ("options", 1, "value"), "twice"),
        (field("boolean", options=["purple"]), ("options", 0, "value"), "purple"),
        (field(min=1), ("min",), "no minimum"),
        (field("integer", min=1.5), ("min",), "whole numbers only"),
        (field("integer", min=10, max=9), ("min",), "above the maximum"),
        (field("date", max="2026-02-30"), ("max",), "2026-02-30"),
        (field("date", max="tomorrow"), ("max",), "tomorrow"),
        (field("time", min="today"), ("min",), "09:30"),
        (field(ask_if=when("Size", "=", "S")), ("ask_if", "field"), "Did you mean “size”"),
        (field(ask_if=when("size", "~", "S")), ("ask_if", "op"), "not a comparison"),
        (field(ask_if=when("size", ">", "S")), ("ask_if", "op"), "more or less"),
        (field(ask_if=when("size", "=", "M")), ("ask_if", "value"), "one of these: S, L"),
        (field(ask_if=when("size", "=", ["S", "L"])), ("ask_if", "value"), "too many"),
        (field(ask_if=when("size", "in", [])), ("ask_if", "value"), "empty"),
        (field(ask_if=when("count", "=", 10)), ("ask_if", "value"), "never be 10"),
        (field(ask_if=when("x", "=", "a")), ("ask_if",), "depends on itself"),
        (field(derive={"from": "size", "map": {}}), ("derive", "map"), "what this field becomes"),
        (field(derive={"from": "size", "map": {"M": "a"}}), ("derive", "map", "M"), "not an option"),
        (field("integer", derive={"from": "size", "map": {"S": "big"}}), ("derive", "map", "S"), "big"),
        (field(derive={"from": "size", "map": {"S": "a", "s": "b"}}), ("derive", "map", "s"), "two different"),
        (field(label="身份证号"), ("label",), "id_number"),
    ],
)
def test_a_mistake_in_a_field_has_one_problem_with_its_place_and_cause(extra, setting, words):
    [problem] = problems(form(extra))
    assert problem.path == ("fields", 2, *setting)
    assert words in problem.message
    assert " ".join(extra["label"].split()) in problem.message


@pytest.mark.parametrize(
    ("more", "path"),
    [
        ({"slug": "../x"}, ("slug",)),
        ({"title": " "}, ("title",)),
        ({"language": "fr"}, ("language",)),
        ({"fields": []}, ("fields",)),
        ({"fields": [field(key=str(n), label=str(n)) for n in range(201)]}, ("fields",)),
        ({"handoff": [{"reason": "r"}]}, ("handoff", 0, "keywords")),
        ({"faqs": [{"questions": [" "], "answer": "a"}]}, ("faqs", 0, "questions")),
        ({"faqs": [{"questions": ["q"], "answer": "a" * 4000}] * 130}, ()),
        ({"allow": [{"kind": "shoe", "reason": "r"}]}, ("allow", 0, "kind")),
        ({"allow": [{"kind": "illness", "reason": " "}]}, ("allow", 0, "reason")),
        ({"action": {"url": "https://example.com"}}, ("action", "type")),
        ({"action": WEBHOOK | {"url": "file:///hook"}}, ("action", "url")),
        ({"action": WEBHOOK | {"url": "http://example.com:99999/"}}, ("action", "url")),
        ({"action": WEBHOOK | {"url": "http://me:hush@example.com/"}}, ("action", "url")),
        ({"action": WEBHOOK | {"secret": "hush"}}, ("action", "secret")),
        ({"wecom": {"corp_id": "ww1", "aes_key": "hush"}}, ("wecom", "aes_key")),
    ],
)
def test_a_mistake_in_the_form_is_placed_and_quotes_no_secret(more, path):
    [problem] = problems(form(**more))
    assert problem.path == path
    assert "hush" not in problem.message


def test_every_problem_is_reported_but_not_its_echoes():
    found = problems(form(field("chioce"), title="", handoff=[when("x", ">", 1), when("none", "=", 1)]))
    assert [problem.path for problem in found] == [("title",), ("fields", 2, "type"), ("handoff", 1, "field")]


def test_a_circle_through_a_condition_and_a_derivation_is_named():
    other = field(key="y", label="Other", derive={"from": "x", "map": {"a": "b"}})
    [problem] = problems(form(field(ask_if=when("y", "=", "b")), other))
    assert "Extra → Other → Extra" in problem.message


def test_values_are_stored_canonical():
    spec = checked(
        form(
            field("money", min="1,000.50", max="2万", ask_if=when("size", "in", ["s", "L"])),
            field("datetime", key="at", label="At", min="今天", max="2030年1月2日"),
            field("boolean", key="b", label="B", derive={"from": "count", "map": {"01": True, "2": "否"}}),
            handoff=[when("count", ">", 20.0)],
        ),
        BUILT_IN,
    )
    money, moment, flag = spec.fields[2:]
    assert (money.min, money.max, money.ask_if.values) == ("1000.5", "20000", ("S", "L"))
    assert (moment.min, moment.max) == ("today", "2030-01-02")
    assert flag.derive.pairs == (("1", "yes"), ("2", "no"))
    assert spec.handoff[0].reason == "Count > 20"


def test_a_bound_with_more_digits_than_a_float_survives_storing():
    spec = checked(form(field("number", max="123456789012345.0123456789")), BUILT_IN)
    assert from_document(json.loads(json.dumps(to_document(spec)))) == spec


def test_an_allowed_kind_may_be_asked_but_never_remembered():
    allow = [{"kind": "id_number", "reason": "实名购票"}]
    assert checked(form(field(label="身份证号"), allow=allow), BUILT_IN).allow[0].reason == "实名购票"
    [problem] = problems(form(field(label="身份证号", remember=True), allow=allow))
    assert problem.path == ("fields", 2, "remember")


def test_problems_are_in_the_readers_language():
    with translation.override("zh-hans"):
        assert problems(form(field(label="")))[0].message == "第 3 个槽位：“名称”是空的，请填写。"


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(st.characters(exclude_categories=()), max_size=8)
    | st.sampled_from(["today", "in", ">", "date", "boolean", "multichoice", "impact", "urgency", "http://[", "%s"])
    | st.builds(lambda: 10**5000),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4) | st.integers(), inner, max_size=3),
    max_leaves=5,
)
WHOLE = [
    to_document(spec) | {"action": WEBHOOK, "wecom": {"corp_id": "w"}, "allow": [{"kind": "illness", "reason": "r"}]}
    for spec in examples()
]


def slots_of(node):
    for key, child in list(node.items() if isinstance(node, dict) else enumerate(node)):
        yield node, key
        if isinstance(child, dict | list):
            yield from slots_of(child)


@settings(max_examples=400)
@given(st.sampled_from(WHOLE), st.lists(st.tuples(st.integers(0, 999), JUNK), min_size=1, max_size=3))
def test_any_damage_gives_problems_or_a_form_that_can_be_stored(whole, damage):
    document = copy.deepcopy(whole)
    places = list(slots_of(document))
    for position, junk in damage:
        node, key = places[position % len(places)]
        node[key] = junk
    try:
        spec = checked(document, BUILT_IN)
    except FormError as error:
        assert str(error).encode()
    else:
        stored = json.loads(json.dumps(to_document(spec, secrets=True), ensure_ascii=False, allow_nan=False).encode())
        assert from_document(stored) == checked(stored, BUILT_IN) == spec
