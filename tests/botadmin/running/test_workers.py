"""`serve --no-worker` and separate workers, on a real PostgreSQL and a real Redis."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.fakes.model_server import ModelServer
from tests.server import Server, eventually
from tests.services import Redis

FORM, UNSURE = "class-dinner", "窗外的云彩慢慢飘过了山头"


class Cluster(Server):
    def fetch(self, user, text, message_id):
        """As a client should: the same id again until the answer comes."""
        return eventually(lambda: self.say(FORM, user, text, message_id=message_id), 120)

    def people(self):
        return sorted((row["用户"], row["人数"]) for row in self.rows(FORM))


@pytest.fixture(scope="module")
def model():
    with ModelServer() as running:
        yield running


@pytest.fixture(scope="module")
def redis():
    with Redis() as running:
        yield running


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, postgres, redis, model):
    env = {"DATABASE_URL": postgres.new_database(), "CELERY_BROKER_URL": redis.url}
    running = Cluster(tmp_path_factory.mktemp("cluster"), OPENAI_BASE_URL=model.url, OPENAI_MODEL="m", **env)
    try:
        running.add_worker()  # all three migrate the empty database at once
        running.add_worker()
        running.start("--no-worker")
        assert running.token
        yield running
    finally:
        running.stop()


def test_twins_and_a_redis_restart_lose_and_double_nothing(cluster, redis):
    users, script = [f"u{n}" for n in range(4)], ["帮我组织聚餐，10个人", *["再加两个人"] * 5]
    with ThreadPoolExecutor(2 * len(users)) as pool:
        for number, text in enumerate(script):
            {2: redis.stop, 4: redis.start}.get(number, lambda: None)()
            answers = [pool.submit(cluster.fetch, user, text, f"m{number}") for user in users * 2]
            assert {each.result()["ticket"]["values"]["people"] for each in answers} == {str(10 + 2 * number)}
    eventually(lambda: {(user, 20) for user in users} <= set(cluster.people()))
    assert [worker.poll() for worker in cluster.workers] == [None, None]


def test_two_workers_ask_the_model_once_for_a_turn(cluster, model):
    cluster.fetch("slow", "帮我组织聚餐", "m0")
    model.delay, asked = 3, len(model.requests)  # long enough for a sweep to wake the other worker
    with ThreadPoolExecutor(4) as pool:
        assert len({answer["reply"] for answer in pool.map(cluster.fetch, ["slow"] * 4, [UNSURE] * 4, ["m1"] * 4)}) == 1
    assert len(model.requests) == asked + 1


def test_a_new_worker_takes_over_the_turn_and_the_table_of_killed_ones(cluster, model):
    cluster.fetch("cut", "帮我组织聚餐，10个人", "m0")
    model.delay, asked = 60, len(model.requests)
    with ThreadPoolExecutor(2) as pool:
        in_hand = pool.submit(cluster.fetch, "cut", UNSURE, "m1")
        eventually(lambda: len(model.requests) > asked)
        cluster.kill_workers()
        model.delay = 0
        later = pool.submit(cluster.fetch, "cut", "再加两个人", "m2")
        eventually(lambda: cluster.request("GET", "/healthz")[0] == 503, 60)
        cluster.add_worker()
        assert [each.result()["ticket"]["values"]["people"] for each in (in_hand, later)] == ["10", "12"]
    eventually(lambda: [row for row in cluster.people() if row[0] == "cut"] == [("cut", 12)])
    eventually(lambda: cluster.request("GET", "/healthz")[0] == 200)


def test_work_goes_on_after_postgresql_restarts_and_a_worker_stops_cleanly(cluster, postgres):
    postgres.stop()
    body = {"user": "private-id", "text": "帮我组织聚餐，7个人", "message_id": "m0"}
    assert cluster.request("POST", f"/api/v1/forms/{FORM}/messages", body)[0] == 503
    postgres.start()
    cluster.fetch(*body.values())
    for worker in cluster.workers:
        worker.terminate()
    assert {worker.wait(60) for worker in cluster.workers} == {0}
    assert ("private-id", 7) in cluster.people()
    assert "private-id" not in cluster.log.read_text("utf-8")
