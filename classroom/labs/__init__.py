"""Four experiments for the projector. Each computes its result from what the class typed."""

from classroom import material
from slots.document import from_document
from slots.spec import FormSpec

LABS = ("history", "retraction", "compression", "pairs")


def lab_form(name: str) -> FormSpec:
    return from_document(material.load("labs")[name])
