from tests.conversations.channels.bots import journey
from tests.fakes.wecom_bot import FakeWeComBot


def test_a_request_through_the_wecom_bot_survives_a_drop_and_restarts(tmp_path):
    with FakeWeComBot() as bot:
        journey(bot, tmp_path)
