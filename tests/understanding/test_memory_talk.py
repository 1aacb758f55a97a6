import pytest

from tests.support import example
from understanding.memory_talk import Request, request_in, without_habit_cue

REPAIR, ROOM = example("device-repair"), example("meeting-room")


@pytest.mark.parametrize(
    ("form", "text", "wanted"),
    [
        (REPAIR, "忘掉我的信息", Request("forget")),
        (REPAIR, "请把我的个人信息都删掉吧", Request("forget")),
        (REPAIR, "刪除我的所有資料", Request("forget")),
        (REPAIR, "忘掉我的手机号", Request("forget", "phone")),
        (REPAIR, "你记住了我哪些信息？", Request("recall")),
        (REPAIR, "以后别记我的联系方式了", Request("mute", "channel")),
        (REPAIR, "清除我的偏好", Request("forget_habits")),
        (ROOM, "Please delete all my data.", Request("forget")),
        (ROOM, "Can you forget my email?", Request("forget", "email")),
        (ROOM, "what do you know about me", Request("recall")),
        (REPAIR, "你好，麻烦把我的资料都清空了，谢谢", Request("forget")),
        (REPAIR, "把我的信息删了", Request("forget")),
        (REPAIR, "忘了我吧", Request("forget")),
        (ROOM, "Hi, forget me. Thanks!", Request("forget")),
        (REPAIR, "硬盘坏了，把我的资料都清空了", None),
        (REPAIR, "重装系统，清空我的数据", None),
        (REPAIR, "把我的资料都清空了", None),
        (REPAIR, "把我的数据全删了", None),
        (REPAIR, "你把我的信息删了吗", None),
        (REPAIR, "忘了我的型号了", None),
        (REPAIR, "忘记我的手机号了", None),
        (REPAIR, "内存报错，关闭记忆功能", None),
        (ROOM, "The update failed. Wipe my data and reinstall", None),
        (ROOM, "I'm returning the laptop, erase my data", None),
        (REPAIR, "我忘了型号", None),
        (REPAIR, "我忘记我的手机号了", None),
        (REPAIR, "忘记密码", None),
        (REPAIR, "把型号那项删掉", None),
        (REPAIR, "电脑删除我的数据之后就蓝屏", None),
        (REPAIR, "不要忘掉我的信息", None),
        (ROOM, "forget it", None),
        (ROOM, "forget the projector", None),
        (ROOM, "I forget my email", None),
        (ROOM, "remove my email", None),
    ],
)
def test_requests_and_their_look_alikes(form, text, wanted):
    assert request_in(form, text) == wanted


@pytest.mark.parametrize(
    "text", ["这次用人教版", "以后再说", "以后都用人教版吗", "I don't always use Oxford", "一直卡纸"]
)
def test_these_state_no_habit(text):
    assert without_habit_cue(text) is None
