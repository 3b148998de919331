"""Runs let go of the GIL, and survive what other threads do meanwhile."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest
from thimble import Code, Error, Model, Session

FOR_EVER, AT_ONCE = 1, 0


def run_until_cancelled(session):
    while True:
        try:
            return session.run(FOR_EVER)
        except Error as error:
            if "in use" not in str(error):
                raise


@pytest.fixture
def running(start):
    """A session that another thread is running. This one could not go on if that held the GIL."""
    session = start("endless")
    cancel = session._natives.session.cancel
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(run_until_cancelled, session)
        with pytest.raises(Error, match="in use by another call"):
            while True:
                session.reset()
        yield session, run
        while wait([run], 0.01).not_done:
            cancel()
    assert run.exception().code is Code.CANCELLED


def test_a_run_can_be_cancelled(running):
    session, run = running
    while wait([run], 0.01).not_done:
        session.cancel()
    assert session.run(AT_ONCE)[0] == 0


def test_a_second_run_is_refused(running, refused):
    with refused("in use by another call"):
        running[0].run(AT_ONCE)


def test_closing_leaves_a_run_to_go_on(running):
    session, run = running
    session.close()
    assert wait([run], 0.05).not_done


def test_threads_share_a_model(models):
    model = Model(models / "add_one.thimble")

    def count_from(first):
        session, y = Session(model), np.full(5000, first, np.float32)
        for _ in range(500):
            (y,) = session.run(y)
        return set(y)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(count_from, range(8))) == [{500 + first} for first in range(8)]


def run_program(models, body):
    start = "import os, sys, threading, time, numpy, thimble\n"
    start += "session = thimble.Session(thimble.Model(sys.argv[1]), threads=2)\n"
    subprocess.run([sys.executable, "-c", start + body, models / "add_one.thimble"], check=True, timeout=120)


@pytest.mark.parametrize("x", ["numpy.ones(100_000, 'f')", "100_000 * [1.0]"])
def test_python_may_exit_while_a_daemon_thread_runs(models, x):
    body = f"""
def serve(x):
    while True:
        session.run(x)
threading.Thread(target=serve, args=[{x}], daemon=True).start()
time.sleep(0.1)
"""
    run_program(models, body)


def test_a_forked_child_can_run_and_close_a_session(models):
    body = """
time.sleep(0.1)
if os.fork() == 0:
    with session:
        sys.exit(set(session.run(numpy.ones(100_000, 'f'))[0]) != {2})
sys.exit(os.wait()[1] != 0)
"""
    run_program(models, body)
