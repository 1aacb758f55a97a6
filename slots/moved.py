"""Released import paths, and where their code is now. Code in the project uses the new paths."""

import importlib.util
import pkgutil
import sys
from collections.abc import Sequence
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

# A module's entry covers the modules inside it. An entry with a colon is one name, whose module may be gone.
MOVED = {
    "classroom.progress:SHORTEST_ESSAY": "classroom.grading.remarks:SHORTEST_ESSAY",
    "classroom.progress:guests": "classroom.frozen:guests",
    "classroom.progress:length": "classroom.grading.effort:length",
    "conversations.actions": "conversations.outgoing",
    "conversations.assist": "conversations.turns.assist",
    "conversations.cards": "conversations.tickets.cards",
    "conversations.channels.setup_pages": "slots.editor.tabs",
    "conversations.channels.wecom.messages:answer_directly": "conversations.channels.interface:answer_directly",
    "conversations.channels.wecom.messages:ask_for_text": "conversations.channels.interface:ask_for_text",
    "conversations.channels.wecom.messages:new_key": "conversations.channels.interface:new_key",
    "conversations.channels.wecom.text:head": "conversations.channels.lengths:head",
    "conversations.channels.wecom.text:size": "conversations.channels.lengths:size",
    "conversations.checking": "conversations.trials.checking",
    "conversations.engine.flow:TRANSITIONS": "conversations.engine.states:TRANSITIONS",
    "conversations.evaluation": "conversations.trials.evaluation",
    "conversations.inbox": "conversations.turns.inbox",
    "conversations.leases": "conversations.background.leases",
    "conversations.links": "conversations.channels.links",
    "conversations.outbox": "conversations.outgoing.outbox",
    "conversations.preview": "conversations.trials.preview",
    "conversations.rehearsal": "conversations.trials.rehearsal",
    "conversations.remembering": "conversations.turns.remembering",
    "conversations.screening": "conversations.turns.screening",
    "conversations.tables.adopting:hold": "conversations.tables.adopting:lock_if_current",
    "conversations.tables.places:Memory": "conversations.tables.cache:TableCache",
    "conversations.tables.places:memory_of": "conversations.tables.cache:cache_of",
    "conversations.timers": "conversations.background.timers",
    "conversations.tokens": "conversations.channels.api.tokens",
    "conversations.turns:run_pending": "conversations.turns.running:run_pending",
    "conversations.waiting": "conversations.turns.waiting",
    "sheets.excel.package:column_of": "sheets.excel.tags:column_of",
    "sheets.excel.package:letters": "sheets.excel.tags:letters",
    "sheets.excel.package:xml_text": "sheets.excel.tags:xml_text",
    "sheets.excel.splice:stretch": "sheets.excel.ranges:stretch",
    "sheets.grid:TITLE_ROWS": "sheets.layout:TITLE_ROWS",
    "slots.access": "slots.platform.access",
    "slots.advice": "slots.authoring.advice",
    "slots.cells": "slots.authoring.cells",
    "slots.checks.connections": "slots.schema.addresses",
    "slots.checks.literals": "slots.schema.literals",
    "slots.checks.parts": "slots.schema.parts",
    "slots.database": "slots.platform.database",
    "slots.editor.phrases": "slots.authoring.phrases",
    "slots.sql": "slots.platform.sql",
    "slots.suggest": "slots.authoring.suggest",
    "slots.throttle": "slots.platform.throttle",
    "understanding.model.proposals:supported": "understanding.model.evidence:supported",
    "understanding.offline.tasks": "understanding.matching.tasks",
}
_LOST_NAMES = {old.partition(":")[0] for old in MOVED if ":" in old}


def _new_path(module: str) -> str | None:
    old = module
    while old and old not in MOVED:
        old = old.rpartition(".")[0]
    return MOVED[old] + module.removeprefix(old) if old else None


def _moved_name(module: str, name: str) -> object:
    if new := MOVED.get(f"{module}:{name}"):
        return pkgutil.resolve_name(new)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


class _WithMovedNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = partial(_moved_name, self.name)
        if self.path:
            super().exec_module(module)


class _Alias(SourceFileLoader):
    """Gives the very module of the new path, so that its models, signals and state exist once."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(self.name)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if new := _new_path(name):
            return ModuleSpec(name, _Alias(new, "")) if importlib.util.find_spec(new) else None
        if name not in _LOST_NAMES:
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = _WithMovedNames(name, spec.origin or "")
        return spec


def keep_old_paths() -> None:
    """Each package that has an entry calls this when it is imported."""
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
