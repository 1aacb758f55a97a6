"""Several amounts of money on one form, with other numbers between them."""

import pytest

from conversations.trials.rehearsal import Rehearsal
from slots.document import from_document
from tests.support import NOW


def claim(language, title, *labels):
    fields = [{"key": f"f{place}", "label": label, "type": "money"} for place, label in enumerate(labels)]
    return from_document({"slug": "f", "title": title, "triggers": [title], "language": language, "fields": fields})


ZH, EN = claim("zh", "报销", "交通费", "住宿费", "餐费"), claim("en", "claim", "Travel", "Hotel", "Meals")


@pytest.mark.parametrize(
    ("form", "texts", "values"),
    [
        (ZH, ["300", "住宿两晚一共760"], {"f0": "300", "f1": "760"}),
        (ZH, ["300", "三天一共900"], {"f0": "300", "f1": "900"}),
        (ZH, ["住宿两晚一共760，餐费3天120元"], {"f1": "760", "f2": "120"}),
        (ZH, ["交通费80公里160"], {"f0": "160"}),
        (ZH, ["300", "住宿两晚"], {"f0": "300"}),
        (EN, ["hotel 2 nights $240"], {"f1": "240"}),
    ],
)
def test_a_length_is_no_amount(form, texts, values):
    rehearsal = Rehearsal(form)
    assert [rehearsal.say(text, NOW) for text in (form.title, *texts)][-1].ticket["values"] == values
