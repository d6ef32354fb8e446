"""A task that passes, one that passes on its second try, one that fails, and one behind that."""

import time
from datetime import timedelta

from airflow.sdk import dag, task


@dag(schedule=None)
def nightly():
    @task
    def load():
        time.sleep(1)

    @task(retries=1, retry_delay=timedelta(0))
    def flaky(ti=None):
        if ti.try_number == 1:
            raise RuntimeError("first try")

    @task
    def broken():
        raise RuntimeError("always")

    @task
    def behind():
        pass

    load() >> flaky() >> broken() >> behind()


nightly()
