"""What an installation needs is declared, and nothing that it pulls in is under the GPL."""

import ast
import re
import sys
import tomllib
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PACKAGES = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
LINES = [*(ROOT / "requirements.txt").read_text().splitlines(), *PROJECT["project"]["optional-dependencies"]["meaning"]]
LISTED = {canonicalize_name(Requirement(line).name) for line in LINES}
NEVER_IMPORTED = {"tzdata", "whitenoise"}  # read by zoneinfo on Windows, and named in the settings


def imported():
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        tree = ast.parse(path.read_text("utf-8"))
        for_types = [n for n in tree.body if isinstance(n, ast.If) and ast.unparse(n.test) == "TYPE_CHECKING"]
        tree.body = [node for node in tree.body if node not in for_types]
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_the_requirements_are_what_the_source_imports():
    outside = {name.partition(".")[0] for name in imported()} - {*PACKAGES, *sys.stdlib_module_names}
    owners = metadata.packages_distributions()
    providers = {module: set(map(canonicalize_name, owners[module])) for module in outside}
    assert [module for module, names in providers.items() if not names & LISTED] == []
    assert LISTED - set().union(*providers.values()) - NEVER_IMPORTED == set()


def test_no_dependency_is_under_the_gpl():
    licences, waiting = {}, list(LISTED)
    while waiting:
        if (name := canonicalize_name(waiting.pop())) in licences:
            continue
        about = metadata.metadata(name)
        stated = [about.get("License-Expression", ""), about.get("License", "")[:100], *about.get_all("Classifier", [])]
        licences[name] = " ".join(stated)
        needs = map(Requirement, about.get_all("Requires-Dist", []))
        waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    assert len(licences) > len(LISTED)
    assert [name for name, text in licences.items() if re.search("(?<!L)GPL|(?<!Lesser )General Public", text)] == []
    # Its own code is BSD. Its wheels bring libheif as a shared library, and nothing else reads an iPhone's photos.
    assert [name for name, text in licences.items() if "LGPL" in text] == ["pi-heif"]


def test_the_wheel_takes_every_package():
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} - {"tests", "benchmarks"} == set(PACKAGES)
