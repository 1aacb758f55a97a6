"""What follows submission: stages and notices."""

from django.utils.translation import gettext as _

from slots.checks.connections import MAX_URL
from slots.checks.links import Known, _condition
from slots.checks.parts import MAX_PHRASE, Part
from slots.spec import Notice, Stage, Via


def read_stage(part: Part) -> Stage:
    part.only("name", "tell", "frees", "locked")
    name, tell = part.text("name", required=True), part.text("tell", MAX_PHRASE, lines=True)
    return Stage(name, tell, part.flag("frees", default=False), part.flag("locked", default=False))


def read_notice(part: Part, known: Known) -> Notice:
    part.only("on", "via", "to", "if", "act", "secret")
    via, test = part.text("via"), part.part("if")
    if via not in list(Via):
        part.complain("via", _("These are allowed: %s.") % ", ".join(Via))
        via = Via.EMAIL
    on, to = part.phrases("on", required=True), part.text("to", MAX_URL, required=True)
    condition = _condition(test, known, bounded=True) if test else None
    return Notice(on, Via(via), to, condition, part.flag("act", default=False), part.text("secret"))
