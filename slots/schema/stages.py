"""What follows submission: the settings of a stage and of a notice."""

import json
from dataclasses import dataclass, replace
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from slots.document import Document
from slots.schema.addresses import MAX_URL, check_secret, check_url
from slots.schema.inputs import Inputs, Reading, Row, Showing, field_picker, value_inputs
from slots.schema.parts import MAX_PHRASE, Part, Path, did_you_mean, page_language, same_name, shown
from slots.schema.setting import Facts, Group, Scope
from slots.schema.shapes.links import Quoting, Test, field_named, with_keys, with_labels
from slots.schema.shapes.plain import Flag, OneOf, Phrases, Secret, Text
from slots.schema.sheet import Cells, Entry, Pen
from slots.spec import MASK, ROBOTS, FieldType, Notice, Occasion, Stage, Via
from slots.vocabulary import named

MAX_STAGES = 30
MAX_NOTICES = 50
_OCCASIONS = {
    Occasion.SUBMITTED: ("提交时", "on submission"),
    Occasion.CHANGED: ("修改时", "on a change"),
    Occasion.CANCELLED: ("取消时", "on cancelling"),
    Occasion.HANDOFF: ("转人工时", "on handoff"),
}
_VIAS = {
    Via.EMAIL: ("邮件", "Email", "邮箱", "电子邮件", "mail"),
    Via.WECOM_GROUP: ("企业微信群机器人", "WeCom group robot", "企业微信群", "企微群"),
    Via.FEISHU_GROUP: ("飞书群机器人", "Feishu group robot", "飞书群", "飞书"),
    Via.DINGTALK_GROUP: ("钉钉群机器人", "DingTalk group robot", "钉钉群", "钉钉"),
    Via.CHAT: ("聊天渠道里的一位成员", "A member of the chat channel", "成员"),
    Via.WEBHOOK: ("Webhook", "Webhook"),
}
_PERSONAL = (Via.EMAIL, Via.CHAT)  # the others go to a URL, which only an administrator may choose or see


def _judge_stage(part: Part, stage: Stage, scope: Scope) -> Stage:
    occasions = {same_name(name) for names in _OCCASIONS.values() for name in names}
    if stage.name in list(Occasion) or same_name(stage.name) in occasions:
        part.complain("name", gettext("Notices use “%s” for something else. Give the stage another name.") % stage.name)
    elif stage.name and same_name(stage.name) in map(same_name, scope.stages):
        part.complain("name", gettext("Another stage is called “%s”. Rename or remove one of them.") % stage.name)
    scope.stages.append(stage.name)
    return stage


STAGE = Group(
    Stage(""),
    [
        Text("name", ("进度", "Stage", "进度名称", "阶段"), _("Stage"), limit=40, required=True),
        Quoting(
            "tell",
            ("告知用户", "Tell the user"),
            _("What the user is told"),
            attrs={"placeholder": _("Left empty, a plain sentence names the stage.")},
            limit=MAX_PHRASE,
            rows=1,
            size="wide",
            column_width=50,
        ),
        Flag(
            "locked",
            ("锁定", "Locked"),
            _("Locked: a change or cancellation by the user goes to staff"),
            folded=True,
        ),
        Flag(
            "frees",
            ("释放名额", "Frees its place"),
            _("The request is off (rejected, returned), and holds no place"),
            folded=True,
        ),
    ],
    _judge_stage,
    movable=True,
)


@dataclass(frozen=True)
class _Occasions(Phrases):
    """Occasions and stages. The editor picks stages by their rows, so a notice follows one that is renamed."""

    template = "editor/_occasions.html"

    def check(self, part: Part, record: Any, scope: Scope) -> tuple[str, ...]:
        known = {same_name(name): str(key) for key, names in _OCCASIONS.items() for name in (key, *names)}
        known |= {same_name(name): name for name in scope.stages}
        found = []
        for text in super().check(part, record, scope):
            if meant := text if text in list(Occasion) else known.get(same_name(text)):
                found.append(meant)
            else:
                offered = [*(label for _key, label in self.offered()), *scope.stages]
                hint = did_you_mean(text, offered) or " " + gettext("These are allowed: %s.") % ", ".join(offered)
                part.complain(self.key, gettext("“%s” is not a stage of this form.") % shown(text) + hint)
        return tuple(dict.fromkeys(found))

    def offered(self) -> list[tuple[str, str]]:
        return [(key, named(names, page_language())) for key, names in _OCCASIONS.items()]

    def offered_json(self) -> str:
        return json.dumps(self.offered())

    def _named(self, notice: Notice, pen: Pen) -> Notice:
        names = {str(key): named(names, pen.language) for key, names in _OCCASIONS.items()}
        return replace(notice, on=tuple(names.get(each, each) for each in notice.on))

    def to_cells(self, record: Notice, pen: Pen) -> Cells:
        return super().to_cells(self._named(record, pen), pen)

    def facts(self, record: Notice, pen: Pen) -> Facts:
        return super().facts(self._named(record, pen), pen)

    def inputs(self) -> dict[str, forms.Field]:
        return value_inputs(self.name, self.label)

    def to_inputs(self, record: Notice, showing: Showing) -> Inputs:
        return {f"{self.name}_picks": [showing.stages.get(each, each) for each in record.on]}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        names = {str(each): str(each) for each in Occasion}
        names |= {stage.id: stage.text("name") for stage in reading.form.used("stages")}
        return {self.key: [names[pick] for pick in row.picks(self.name) if pick in names]}


def hidden_from_authors(notice: Notice) -> Notice:
    """A URL can itself be a credential."""
    return notice if notice.via in _PERSONAL else notice.masked()


@dataclass(frozen=True)
class _Address(Text):
    """A fixed address, or the field that holds one."""

    template = "editor/_address.html"

    def to_cells(self, record: Notice, pen: Pen) -> Cells:
        return {self.key: with_labels((record.masked() if record.via in ROBOTS else record).to, pen.form)}

    def from_cells(self, entry: Entry, document: Document) -> Document:
        text = entry.given(self.key)
        return {self.key: with_keys(f"{{{text}}}" if same_name(text) in entry.book.keys else text, entry.book.keys)}

    def inputs(self) -> dict[str, forms.Field]:
        address = forms.Field(label=gettext("Address"), required=False, widget=forms.TextInput({"autocomplete": "off"}))
        return {self.name: address, "holder": field_picker(self.label, gettext("a fixed address"))}

    def to_inputs(self, record: Notice, showing: Showing) -> Inputs:
        if record.to_field:
            return {"holder": showing.fields[record.to_field]}
        seen = record if showing.trusted and record.via not in ROBOTS else hidden_from_authors(record)
        return {self.name: "" if record.waiting else seen.to}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        if row.text("via") in _PERSONAL and (holder := reading.picked(row, "holder")):
            reading.places[*path, self.key] = row, "holder"
            return {self.key: f"{{{reading.keys[holder.id]}}}"}
        return {self.key: row.text(self.name) or MASK}


def _check_address(part: Part, notice: Notice, scope: Scope) -> None:
    if notice.to_field and notice.via not in _PERSONAL:
        part.complain("to", gettext("A webhook or a robot needs a fixed address. It cannot come from a field."))
    elif notice.to_field:
        holder = field_named(part, "to", notice.to_field, scope)
        if (
            holder
            and notice.via is Via.EMAIL
            and holder.type not in (FieldType.EMAIL, FieldType.TEXT, FieldType.CHOICE)
        ):
            part.complain("to", gettext("“%s” cannot hold an email address. Pick another field.") % holder.label)
    elif notice.via is Via.EMAIL:
        try:
            validate_email(notice.to)
        except ValidationError:
            message = gettext("“%s” is not one email address. For several people, add a notice for each.")
            part.complain("to", message % shown(notice.to))
    elif notice.via is not Via.CHAT:
        check_url(part, "to", notice.to)


def _judge_notice(part: Part, notice: Notice, scope: Scope) -> Notice:
    if notice.via and notice.to and not notice.waiting:
        _check_address(part, notice, scope)
    if notice.via is Via.WEBHOOK:
        check_secret(part, notice.secret)
    return notice if notice.via in _SIGNED else replace(notice, secret="")


_SIGNED = (Via.WEBHOOK, Via.FEISHU_GROUP, Via.DINGTALK_GROUP)
NOTICE = Group(
    Notice((), None, ""),  # type: ignore[arg-type]  # there is no default way to send
    [
        _Occasions("on", ("何时", "When", "时机"), _("When"), input="occasions", required=True, column_width=30),
        OneOf("via", ("方式", "By", "通知方式", "Via"), _("By"), values=_VIAS, required=True, column_width=24),
        _Address("to", ("发给", "To", "地址", "Address"), _("To"), limit=MAX_URL, required=True, column_width=40),
        Secret(
            "secret",
            label=_("Signing secret"),
            help=_("Only if the receiver checks signatures. Left empty, the saved one is kept."),
            attrs={"autocomplete": "off"},
            administrators=True,
            when={"via": _SIGNED},
            size="full",
        ),
        Flag(
            "act",
            ("附处理链接", "With a link to act"),
            _("Add a link with which the reader sets the stage, without logging in"),
        ),
        Test(
            "if",
            ("条件", "Only if", "Condition"),
            _("Send only when"),
            attribute="condition",
            nothing=_("(always send)"),
            folded=True,
            column_width=22,
        ),
    ],
    _judge_notice,
    template="editor/_notice.html",
)
