import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

from django.contrib.auth.models import Group
from django.db import connection, transaction

from slots.platform import database
from slots.platform.database import writing
from tests.server import eventually


def test_writing_inside_a_plain_transaction_does_not_wait_for_a_thread_that_waits_for_it(transactional_db):
    finished = threading.Event()

    def queue_up():
        with writing():
            Group.objects.create(name="second")
        connection.close()
        finished.set()

    def queue_is_taken():
        free = database._sqlite_writer.acquire(blocking=False)
        if free:
            database._sqlite_writer.release()
        return not free

    with ThreadPoolExecutor() as pool, transaction.atomic():  # as the stock admin's views do
        pool.submit(queue_up)
        eventually(queue_is_taken)
        with writing():
            Group.objects.create(name="first")
    assert finished.is_set()
    assert list(Group.objects.order_by("pk").values_list("name", flat=True))[-2:] == ["first", "second"]


def test_an_overtaking_thread_does_not_wait_for_the_queue(transactional_db):
    def overtake():
        with database.overtaking(), writing():
            Group.objects.create(name="ahead")
        connection.close()

    with ThreadPoolExecutor() as pool, database._queue:
        pool.submit(overtake).result(30)
    assert Group.objects.filter(name="ahead").exists()


def test_many_overtaking_threads_do_not_starve_the_queue(transactional_db):
    order = []

    def work(name, lane):
        with lane(), writing():
            order.append(name)
        connection.close()

    with ThreadPoolExecutor(9) as pool, database._side_queue:  # as while one of them waits for its turn
        for _ in range(8):
            pool.submit(work, "table", database.overtaking)
        pool.submit(work, "turn", nullcontext).result(30)
    assert order == ["turn", *["table"] * 8]
