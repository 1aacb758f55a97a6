"""Conversations with files, in which a file is only its id."""

import datetime as dt
from dataclasses import replace

import pytest

from conversations.engine import Actor
from conversations.engine.commands import SetStage
from conversations.trials.checking.plays import check
from conversations.trials.rehearsal import Rehearsal
from slots.fieldtypes.attachments import ids_in, sample_id
from tests.conversations.files.support import repair
from tests.support import NOW, example

FAULT = {"key": "fault", "label": "故障描述", "type": "text"}
INVOICE = {"key": "invoice", "label": "发票", "type": "file"}


class Chat:
    def __init__(self, form):
        self.rehearsal, self.now = Rehearsal(form), NOW

    def say(self, text="", *files, minutes=0):
        self.now += dt.timedelta(minutes=minutes, seconds=5)
        exchange = self.rehearsal.say(text, self.now, [sample_id(number) for number in files])
        self.reply, self.ticket = exchange.reply or "", exchange.ticket
        assert self.reply.count("？") + self.reply.count("?") <= 1
        return self

    def files(self, key="photo"):
        return [[*map(sample_id, range(20))].index(each) for each in ids_in(self.ticket["values"].get(key))]

    @property
    def stands(self):
        return self.ticket["id"], self.ticket["state"], self.files()


def test_a_photo_is_asked_for_and_read_back():
    chat = Chat(repair()).say("报修，302")
    assert "请把现场照片发给我" in chat.reply
    assert "现场照片：2张图片" in chat.say("", 1, 2).reply
    assert chat.say("确认").stands == ("T-TEST1", "done", [1, 2])


def test_a_photo_before_its_question_opens_the_ticket_and_later_ones_join_it():
    chat = Chat(repair()).say("", 1)
    assert (chat.ticket["asking"], chat.files()) == ("room", [1])
    assert chat.say("", 2).say("302", 3).stands == ("T-TEST1", "confirming", [1, 2, 3])
    assert chat.say("确认", 4).stands == ("T-TEST1", "confirming", [1, 2, 3, 4])


@pytest.mark.parametrize("text", [sample_id(7), f"现场照片是{sample_id(7)}", f"现场照片改成 {sample_id(7)}"])
def test_no_words_name_a_file(text):
    assert Chat(repair()).say("报修，302").say(text).files() == []


POINTERS = ["看这个", "如图", "如下图所示", "见附件", "这是现场照片", "see attached", "here you go", "look at this"]
CAPTIONS = ["照片", "here's the photo", "发错了，用这张", "现场照片在这，请查收", "这是刚拍的照片", "这两张", "你看看"]
CAPTIONS += ["这是茶水间的现场照片", "please find attached", "there you go, thanks", "this is the kitchen photo"]
CAPTIONS += ["扫描件照片", "帮我处理一下这个", "here's my receipt"]


@pytest.mark.parametrize("caption", POINTERS + CAPTIONS)
def test_a_caption_does_not_answer_the_pending_question(caption):
    chat = Chat(repair(FAULT)).say("报修，302", 1).say(caption, 2)
    assert (chat.ticket["asking"], chat.files()[-1]) == ("fault", 2)
    assert chat.say("水管漏水", 3).ticket["values"]["fault"] == "水管漏水"


@pytest.mark.parametrize("caption", POINTERS + CAPTIONS)
def test_a_caption_is_no_wrong_answer(caption):
    assert Chat(repair()).say("报修").say(caption, 1).reply == Chat(repair()).say("报修").say("", 1).reply


@pytest.mark.parametrize(
    "words", ["屏幕上下都是线", "打印机打不开文件", "水管漏水，如图", "the light is out, see attached"]
)
def test_words_that_say_more_than_a_caption_are_an_answer(words):
    assert Chat(repair(FAULT)).say("报修，302", 1).say(words, 2).ticket["values"]["fault"] == words


def test_a_caption_keeps_the_value_that_it_names():
    assert Chat(repair(FAULT)).say("报修").say("这是302的照片", 1).ticket["values"].keys() == {"room", "photo"}


@pytest.mark.parametrize("pointer", POINTERS)
def test_a_caption_in_a_message_of_its_own_is_no_answer_either(pointer):
    chat = Chat(repair(FAULT)).say("报修，302", 1).say(pointer)
    assert chat.ticket["asking"] == "fault" and "请用文字回答" in chat.reply
    assert "还没有收到文件" in Chat(repair()).say("报修").say(pointer).reply


def at_invoice(**settings):
    return Chat(repair(INVOICE, **settings)).say("报修，302", 1)


@pytest.mark.parametrize(
    "question",
    [
        "怎么发",
        "发票怎么上传？",
        "在哪里传",
        "电子发票可以吗",
        "可以发PDF吗",
        "截图行不行",
        "能发几张",
        "支持什么格式",
        "how do I send it",
        "is a PDF ok",
        "Can I send a screenshot?",
        "where do I upload it?",
        "what formats do you accept",
    ],
)
def test_a_question_about_sending_is_told_how_and_what(question):
    chat = at_invoice().say(question)
    assert chat.reply.startswith("点输入框旁边") and chat.ticket["asking"] == "invoice"


@pytest.mark.parametrize("question", ["发票抬头怎么写", "去年的发票可以吗", "没有发票可以吗", "how long does it take?"])
def test_other_questions_are_not_taken_for_that(question):
    assert "输入框" not in at_invoice().say(question).reply


def test_the_authors_own_answer_comes_first():
    faqs = [{"questions": ["电子发票可以吗"], "answer": "只收纸质发票的照片。"}]
    assert at_invoice(faqs=faqs).say("电子发票可以吗").reply.startswith("只收纸质")


@pytest.mark.parametrize("claim", ["发了", "我已经发过了", "上传了啊", "收到了吗", "sent", "I already sent it", "如图"])
def test_a_file_that_never_came_is_said_to_be_missing(claim):
    chat = at_invoice().say(claim)
    assert chat.reply.startswith("还没有收到文件。点输入框") and chat.ticket["asking"] == "invoice"


@pytest.mark.parametrize(
    ("text", "sent", "left"),
    [
        ("删除第2张", (), [1, 3]),
        ("把最后一张照片删掉吧", (), [1, 2]),
        ("第一张不要了", (), [2, 3]),
        ("remove photo 1", (), [2, 3]),
        ("please delete the last picture", (), [1, 2]),
        ("删除全部现场照片", (), []),
        ("删掉照片", (), [1, 2, 3]),
        ("删除第5张", (), [1, 2, 3]),
        ("不要删照片", (), [1, 2, 3]),
        ("第2张不要删", (), [1, 2, 3]),
        ("撤回", (), [1, 2]),
        ("发错了，换成这张", (4,), [1, 2, 4]),
        ("第1张换成这张", (4,), [4, 2, 3]),
        ("use this instead of the second one", (4,), [1, 4, 3]),
        ("房间改成301", (4,), [1, 2, 3, 4]),
        ("灯管需要替换", (4,), [1, 2, 3, 4]),
        ("改成2个", (4,), [1, 2, 3, 4]),
        ("Remove file 2 from 现场照片", (), [1, 3]),
        ("replace the toner", (4,), [1, 2, 3, 4]),
        ("照片发错了", (), [1, 2, 3]),
    ],
)
def test_removing_and_replacing(text, sent, left):
    assert Chat(repair()).say("报修，302", 1, 2).say("", 3).say(text, *sent).files() == left


def test_the_tenth_file_is_not_kept():
    chat = Chat(repair()).say("", *range(8)).say("", 8, 9)
    assert chat.files() == [*range(9)]
    assert "最多放 9 个" in chat.reply and "1张图片没有保存" in chat.reply


@pytest.mark.parametrize("answer", ["跳过", "没有", "没拍", "不方便拍", "照片晚点发", "I don't have a photo"])
def test_an_optional_photo_is_asked_once(answer):
    chat = Chat(repair(required=False)).say("报修，302")
    assert "跳过" in chat.reply
    assert chat.say(answer).stands == ("T-TEST1", "confirming", [])


def test_a_required_photo_that_the_user_lacks_leads_to_a_person():
    chat = Chat(repair(FAULT)).say("报修，302").say("找不到了")
    assert chat.ticket["asking"] == "fault"
    assert chat.say("水管漏水").say("拍不了").ticket["state"] == "handoff"
    assert chat.ticket["handoff_reason"] == "用户提供不了现场照片"


def submitted(**settings):
    return Chat(repair(**settings)).say("报修，302", 1).say("确认")


def test_a_photo_right_after_submitting_amends_the_ticket():
    chat = submitted().say("", 2)
    assert chat.stands == ("T-TEST1", "confirming", [1, 2]) and "补充到已提交的工单" in chat.reply
    assert chat.say("取消修改").stands == ("T-TEST1", "done", [1])


def test_after_submitting_only_words_that_name_a_photo_remove_it():
    assert submitted().say("这张不要了").files() == [1]
    assert submitted().say("把照片删掉").stands == ("T-TEST1", "collecting", [])


def test_a_photo_with_a_new_report_or_much_later_begins_a_ticket():
    assert submitted().say("报修，301", 2).stands == ("T-TEST2", "confirming", [2])
    assert submitted().say("", 2, minutes=60).stands == ("T-TEST2", "collecting", [2])
    assert submitted().say("补一张照片", 2, minutes=60).stands == ("T-TEST1", "confirming", [1, 2])


def test_a_description_with_a_photo_is_a_new_report():
    chat = Chat(repair(FAULT)).say("报修，302", 1).say("水管漏水").say("确认").say("空调也不制冷了", 2)
    assert chat.stands == ("T-TEST2", "collecting", [2])


def test_progress_counts_the_files():
    assert "现场照片：3张图片" in Chat(repair()).say("302", 1, 2, 3).say("确认").say("进度怎么样了").reply


def test_a_photo_for_a_locked_ticket_goes_to_staff():
    chat = submitted(stages=[{"name": "待派单"}, {"name": "维修中", "locked": True}])
    chat.rehearsal.apply([SetStage("维修中")], NOW, Actor.STAFF)
    assert chat.say("", 2).stands == ("T-TEST1", "handoff", [1]) and "没有保存" not in chat.reply


def test_a_form_without_a_file_field_says_so_and_asks_again():
    chat = Chat(example("credit-card")).say("", 1)
    assert chat.ticket is None and "没有保存" in chat.reply
    assert "没有保存" in chat.say("我要办卡").say("", 2).reply and chat.reply.count("？") == 1
    assert chat.say("转人工").say("", 3).reply == ""


def test_each_of_two_file_fields_gets_its_own():
    chat = Chat(repair(INVOICE)).say("报修，302").say("", 1).say("", 2).say("还有一张现场照片", 3)
    assert (chat.files(), chat.files("invoice")) == ([1, 3], [2])
    assert chat.say("删除发票第1个").files("invoice") == []


def test_a_photo_waits_until_its_field_applies():
    form = repair(INVOICE | {"ask_if": {"field": "room", "op": "=", "value": "301"}})
    assert Chat(form).say("发票", 1).say("301").files("invoice") == [1]
    assert "没有保存" in Chat(form).say("报修，302").say("发票", 1).reply


@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.parametrize("keys", [slice(None), slice(1, 2)], ids=["mixed", "only a photo"])
def test_the_self_test_sends_files(language, keys):
    form = repair(FAULT, INVOICE, language=language)
    assert [result.cause for result in check(replace(form, fields=form.fields[keys]), NOW)] == [""] * 4
