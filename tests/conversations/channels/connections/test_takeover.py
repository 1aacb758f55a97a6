import pytest

from tests.conversations.channels.bots import BOTS, WAITING, connected_server, say
from tests.server import eventually
from tests.services import Postgres, Redis


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as running:
        yield running


@pytest.mark.parametrize("service", BOTS)
def test_one_of_two_workers_holds_the_connection_and_the_other_takes_over(service, postgres, tmp_path):
    users = "abcdef"
    with service() as bot, Redis() as broker:
        bot.members = set(users)
        database = postgres.new_database()
        name = database.rpartition("/")[2]
        with connected_server(
            bot, tmp_path, DATABASE_URL=database, CELERY_BROKER_URL=broker.url, PYTHONUNBUFFERED="1"
        ) as server:
            eventually(lambda: bot.connected)
            server.add_worker()
            eventually(lambda: "The worker is running" in server.log.read_text("utf-8"), 90)
            for user in users:  # either worker may take a turn, though only the holder can send WeCom's reply
                assert "哪一种假" in say(bot, user, "请假，我叫张伟")
            assert bot.sockets.opened == 1

            eventually(lambda: not postgres.run(WAITING, name))
            server.process.kill()
            eventually(lambda: not bot.connected)
            postgres.run("UPDATE conversations_lease SET until = now()", name)
            eventually(lambda: bot.connected)
            assert "年假" in say(bot, "a", "年假")
            assert (bot.sockets.opened, [len(bot.received[user]) for user in "bcdef"]) == (2, [1] * 5)
