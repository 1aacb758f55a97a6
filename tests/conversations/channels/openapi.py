"""Holds real answers against the API's description."""

import json

import jsonschema

from tests.support import ROOT

DESCRIPTION = json.loads((ROOT / "conversations/channels/api/openapi.json").read_bytes())


def validate(value, described):
    """`described` is a request's or a response's description."""
    if "$ref" in described:
        described = DESCRIPTION["components"]["responses"][described["$ref"].rpartition("/")[2]]
    schema = described["content"]["application/json"]["schema"]
    jsonschema.validate(value, schema | {"components": DESCRIPTION["components"]}, jsonschema.Draft202012Validator)
