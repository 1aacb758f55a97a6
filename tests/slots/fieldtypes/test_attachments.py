import pytest

from slots.authoring.suggest import field_from_name
from slots.checks import FormError, checked
from slots.denylist import BUILT_IN
from slots.fieldtypes.attachments import sample_id

KIND = {"key": "kind", "label": "Kind", "type": "boolean"}
PHOTO = {"key": "photo", "label": "Photo", "type": "file"}


@pytest.mark.parametrize(
    "fields",
    [
        [KIND, PHOTO | {"staff": True}],
        [KIND, PHOTO | {"remember": True}],
        [KIND, PHOTO | {"derive": {"from": "kind", "map": {"yes": sample_id(1)}}}],
        [PHOTO, KIND | {"ask_if": {"field": "photo", "op": "=", "value": "yes"}}],
    ],
    ids=["staff", "remember", "derive", "condition"],
)
def test_a_form_cannot_fill_or_compare_a_file_field(fields):
    with pytest.raises(FormError, match="PDF"):
        checked({"slug": "claim", "title": "Claim", "fields": fields}, BUILT_IN)


@pytest.mark.parametrize(
    ("name", "kind"), [("发票照片", "file"), ("Photo of the receipt", "file"), ("照片数量", "integer")]
)
def test_a_name_suggests_the_type(name, kind):
    assert field_from_name(name, "zh")["type"] == kind
