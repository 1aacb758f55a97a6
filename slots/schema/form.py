"""The settings of the form itself, with its handoff rules, FAQs, exceptions to the denylist and webhook."""

from dataclasses import dataclass, replace
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from slots.document import Document
from slots.schema.addresses import MAX_URL, check_secret, check_url
from slots.schema.fields import FIELD, MAX_FIELDS, Fields
from slots.schema.inputs import Reading, Row
from slots.schema.limits import LIMIT, MAX_LIMITS
from slots.schema.parts import MAX_PHRASE, Part, Path, page_language, shown
from slots.schema.rules import MAX_RULES, RULE
from slots.schema.setting import Card, Group, Scope, Setting
from slots.schema.shapes.links import Test
from slots.schema.shapes.lists import check_columns
from slots.schema.shapes.nested import Connection, Records
from slots.schema.shapes.plain import OneOf, Phrases, Secret, Text
from slots.schema.shapes.sentences import Sentences
from slots.schema.shapes.times import Country, Moment
from slots.schema.sheet import Entry
from slots.schema.stages import MAX_NOTICES, MAX_STAGES, NOTICE, STAGE
from slots.spec import Action, Allowance, Faq, FormSpec, HandoffRule

MAX_SLUG = 80


def _judge_rule(part: Part, rule: HandoffRule, scope: Scope) -> HandoffRule:
    """A rule without a reason gets its own test as one, so that staff always see why a ticket came."""
    if bool(rule.keywords) == part.has("field"):
        part.complain("keywords", gettext("Give either a field with a value, or keywords. For both, make two rules."))
    if (test := rule.condition) and (tested := scope.known[test.field]):
        return replace(rule, reason=rule.reason or shown(f"{tested.label} {test.op} {', '.join(test.values)}"))
    return replace(rule, reason=rule.reason or shown(", ".join(rule.keywords)))


@dataclass(frozen=True)
class _Keywords(Phrases):
    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        return {} if row.text("on") else super().from_inputs(row, reading, path)  # hidden once a field is picked


_RULE = Group(
    HandoffRule(""),
    [
        Test(
            "condition",
            ("条件", "Condition"),
            _("Hand over when"),
            nothing=_("the user says a keyword"),
            inline=True,
            bounded=False,  # rules also see a value that the bounds reject
        ),
        _Keywords(
            "keywords",
            ("关键词", "Keywords"),
            _("Keywords"),
            attrs={"placeholder": _("Keywords, with commas between")},
            when={"on": [""]},
            size="wide",
        ),
        Text("reason", ("原因", "Reason"), _("Reason that staff see"), limit=MAX_PHRASE),
        OneOf(
            "when",
            ("何时转", "Moment"),
            _("Hand over"),
            values={"": ("立即", "at once"), "complete": ("填完之后", "once everything is filled in")},
            folded=True,
        ),
        Text(
            "message",
            ("对用户说", "Message"),
            _("What the user is told"),
            help=_("Left empty, the bot says that a person will take over."),
            limit=MAX_PHRASE,
            rows=1,
            size="wide",
            folded=True,
        ),
    ],
    _judge_rule,
)
_FAQ = Group(
    Faq((), ""),
    [
        Phrases(
            "questions",
            ("问法", "Questions", "问题", "Question"),
            _("What users ask"),
            help=_("One wording a line."),
            required=True,
            one_a_line=True,
        ),
        Text("answer", ("回答", "Answer", "答案"), _("What the bot answers"), limit=4000, required=True, rows=2),
    ],
)


@dataclass(frozen=True)
class _DeniedKind(Text):
    """The editor lists the denylist's entries in it."""

    def check(self, part: Part, record: Any, scope: Scope) -> str:
        kind, kinds = super().check(part, record, scope), [entry.kind for entry in scope.denylist.entries]
        if kind and kind not in kinds:
            hint = gettext("These are allowed: %s.") % ", ".join(kinds)
            part.complain(self.key, gettext("The denylist has no entry “%s”.") % shown(kind) + " " + hint)
        return kind

    def inputs(self) -> dict[str, forms.Field]:
        return {self.name: self.control(forms.Select())}


_ALLOWANCE = Group(
    Allowance("", ""),
    [
        _DeniedKind("kind", ("禁收项", "Denylist entry"), _("Denylist entry"), input="entry", required=True),
        Text(
            "reason",
            ("理由", "Reason", "原因"),
            _("Why this task needs it"),
            limit=MAX_PHRASE,
            required=True,
            rows=1,
            size="wide",
        ),
    ],
)


def _judge_action(part: Part, action: Action, scope: Scope) -> Action:
    if action.type == "webhook":
        check_url(part, "url", action.url)
        check_secret(part, action.secret)
    elif action.url or action.secret:
        message = gettext("There is an address or a secret, so set the type to “webhook”, or remove them.")
        part.complain("type", message)
    return action


@dataclass(frozen=True)
class _Webhook(Connection):
    template = "editor/_webhook.html"

    def from_cells(self, entry: Entry, document: Document) -> Document:
        """A sheet has only the address."""
        return {self.key: entry.given("url") and {"type": "webhook", "url": entry.text("url")}}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        return super().from_inputs(row, reading, path) if row.text("action") == "webhook" else {self.key: None}


_ACTION = Group(
    Action(),
    [
        OneOf(
            "type",
            label=_("When the user has confirmed"),
            input="action",
            values={
                "record": ("只记在表格里", "Keep the row in the table"),
                "webhook": ("同时发给另一个系统（Webhook）", "Also send the ticket to another system (webhook)"),
            },
        ),
        Text(
            "url",
            ("Webhook 地址", "Webhook address", "Webhook URL"),
            _("Webhook address"),
            help=_("Whoever runs the other system can tell you."),
            limit=MAX_URL,
            attrs={"inputmode": "url"},
        ),
        Secret(
            "secret",
            label=_("Signing secret"),
            help=_("Copy it to the other system now: it is never shown again."),
            attrs={"autocomplete": "off"},
        ),
    ],
    _judge_action,
)


@dataclass(frozen=True)
class _Language(OneOf):
    def check(self, part: Part, record: Any, scope: Scope) -> Any:
        if isinstance(tag := part.data.get(self.key), str):  # zh-CN and en_GB will do
            part.data = part.data | {self.key: tag.replace("_", "-").partition("-")[0]}
        return super().check(part, record, scope)


def _judge_form(part: Part, form: FormSpec, scope: Scope) -> FormSpec:
    if form.closes and form.opens >= form.closes:
        message = gettext("The form must open (%(opens)s) before it closes (%(closes)s). Change one of the two.")
        part.complain("closes", message % {"opens": form.opens, "closes": form.closes})
    allowed = {allowance.kind: allowance for allowance in form.allow}
    check_columns(scope, set(allowed))
    for inner, field in scope.fields:
        for kind in sorted(scope.denylist.asked_by(field)):
            names = {"name": scope.denylist.name(kind, page_language()), "kind": kind}
            if kind not in allowed:
                message = gettext(
                    "It asks for something on the denylist: %(name)s. Remove the field or, if the task really needs "
                    "it, have an administrator add it to this form's exceptions to the denylist, with a reason "
                    "(in a file: allow “%(kind)s”)."
                )
                inner.complain("label", message % names)
            if field.remember:
                message = gettext("What is on the denylist (%(name)s) is never remembered. Switch that off.")
                inner.complain("remember", message % names)
    return replace(form, allow=tuple(allowed.values()))


_TASK = Card(_("The task"))
_LIMITS = Card(_("Rules and limits: bookings, places and deadlines"), folded=True)
_AFTERWARDS = Card(_("After submission: approval, progress and notices"), folded=True)
_ADMINISTRATORS = Card(_("For administrators"), folded=True)

FORM = Group(
    FormSpec("", "", ()),
    [
        Text(
            "title",
            ("标题", "Title"),
            _("Title"),
            help=_("What users see at the top of the chat."),
            required=True,
            size="wide",
            card=_TASK,
        ),
        _Language(
            "language",
            ("语言", "Language"),
            _("The bot's language"),
            values={"zh": ("中文", "Chinese", "简体中文"), "en": ("英文", "English", "英语")},
            card=_TASK,
        ),
        Phrases(
            "triggers",
            ("触发语", "Triggers"),
            _("Phrases that start this task"),
            help=_("Such as “book a room”. Put commas between them."),
            size="wide",
            card=_TASK,
        ),
        Text(
            "slug",
            ("短名", "Short name", "Slug"),
            _("Short name"),
            help=_("Used in the link and the table's file name. It cannot be changed later."),
            limit=MAX_SLUG,
            required=True,
            pattern=(r"[\w-]+", _("The short name “%s” may have only letters, digits, - and _.")),
            card=_TASK,
        ),
        Fields(
            "fields",
            ("字段", "Fields"),
            _("Fields"),
            group=FIELD,
            each=_("Field %d"),
            add=_("Add a field"),
            limit=MAX_FIELDS,
            card=Card(
                _("Fields"),
                _(
                    "The bot asks for these one at a time, from the top. "
                    "Click a field to change it; drag it or use the arrows to move it."
                ),
            ),
        ),
        Sentences(
            "rules",
            ("字段规则", "Rules"),
            _("Rules within a request"),
            help=_("If a rule is broken, the bot asks for its first field again."),
            group=RULE,
            each=_("Rule %d"),
            add=_("Compare two fields"),
            limit=MAX_RULES,
            above="editor/_obvious_rule.html",
            card=_LIMITS,
        ),
        Sentences(
            "limits",
            ("名额与冲突", "Limits"),
            _("Limits across requests"),
            help=_("Submitted requests hold their places until they are cancelled. Staff may exceed a limit."),
            group=LIMIT,
            each=_("Limit %d"),
            add=_("Add a limit"),
            limit=MAX_LIMITS,
            card=_LIMITS,
        ),
        Moment("opens", ("开放时间", "Opens"), _("Takes requests from"), time="00:00", card=_LIMITS),
        Moment("closes", ("截止时间", "Closes"), _("Takes requests until"), time="23:59", card=_LIMITS),
        Country(
            "holidays",
            ("节假日", "Public holidays"),
            _("Public holidays, for working days"),
            help=_("Unless you choose, a Chinese form follows mainland China, and an English one Monday to Friday."),
            card=_LIMITS,
        ),
        Records(
            "stages",
            ("办理进度", "Stages"),
            _("Stages"),
            help=_("A submitted ticket enters the first. Staff move it on with a drop-down, and the user is told."),
            group=STAGE,
            each=_("Stage %d"),
            add=_("Add a stage"),
            limit=MAX_STAGES,
            above="editor/_ready_sets.html",
            card=_AFTERWARDS,
        ),
        Records(
            "notify",
            ("通知规则", "Notices"),
            _("Notices"),
            help=_("Tell the person who has to act, so that nobody needs to watch the table."),
            group=NOTICE,
            each=_("Notice %d"),
            add=_("Add a notice"),
            limit=MAX_NOTICES,
            card=_AFTERWARDS,
        ),
        Records(
            "handoff",
            ("转人工", "Handoff"),
            _("Handing over to a person"),
            called=("转人工规则", "Handoff rules"),
            group=_RULE,
            each=_("Handoff rule %d"),
            add=_("Add a rule"),
            card=Card(
                _("Handing over to a person"),
                _("Users can always ask for a person. A rule hands the ticket to staff unasked, with all its values."),
            ),
        ),
        Records(
            "faqs",
            ("常见问题", "FAQs"),
            _("Frequent questions"),
            group=_FAQ,
            each=_("FAQ %d"),
            add=_("Add a question and answer"),
            limit=1000,
            letter="q",
            card=Card(_("Frequent questions"), _("The bot answers these, then goes back to its own question.")),
        ),
        _Webhook(
            "action",
            label=_("The webhook"),
            called=("Webhook", "The webhook"),
            group=_ACTION,
            incomplete=_("The webhook has no secret, so its receiver cannot tell who is calling. Set one."),
            card=_ADMINISTRATORS,
        ),
        Records(
            "allow",
            ("禁收例外", "Denylist exceptions"),
            _("Exceptions to the denylist"),
            help=_(
                "ID numbers, home addresses and illness are never kept, unless you write here why this task needs them."
            ),
            group=_ALLOWANCE,
            each=_("Denylist exception %d"),
            add=_("Add an exception"),
            administrators=True,
            card=_ADMINISTRATORS,
        ),
    ],
    _judge_form,
)


def declare(setting: Setting) -> None:
    """Adds a setting that belongs to another app, such as a channel's Connection. Call it in `AppConfig.ready`."""
    FORM.settings[:] = [*(each for each in FORM.settings if each.key != setting.key), setting]


def tables() -> list[Records]:
    return [setting for setting in FORM.settings if isinstance(setting, Records)]


def connections() -> list[Connection]:
    return [setting for setting in FORM.settings if isinstance(setting, Connection)]
