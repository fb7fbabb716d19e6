import contextlib
import itertools
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import threading
import time

import psutil
import pytest

from tetris_agents.evaluation import EvaluationInterrupted, evaluate
from tetris_agents.workers import Workers, stop_requested
from tetris_agents.workers.processes import ProcessPool


@pytest.fixture(scope="module")
def two_workers():
    with Workers(2) as workers:
        yield workers


def test_results_come_in_the_order_of_the_jobs(two_workers):
    def square_slowly(number):
        time.sleep(0.2 if number == 0 else 0)
        return number * number

    assert list(two_workers.map(square_slowly, range(100))) == [number * number for number in range(100)]


def test_two_jobs_run_at_once_in_other_processes(two_workers, tmp_path):
    def meet(name):
        (tmp_path / name).touch()
        deadline = time.monotonic() + 60
        while len(list(tmp_path.iterdir())) < 2 and time.monotonic() < deadline:
            time.sleep(0.01)
        return os.getpid()

    assert len({os.getpid(), *two_workers.map(meet, "ab")}) == 3


def test_a_worker_keeps_what_the_function_has_set_up(two_workers):
    seen = []
    assert max(two_workers.map(lambda job: seen.append(job) or len(seen), range(10))) >= 5


def test_a_jobs_exception_keeps_its_type(two_workers):
    with pytest.raises(KeyError, match="missing"):
        list(two_workers.map({}.__getitem__, ["missing"]))


def test_a_job_that_cannot_be_sent_is_refused(two_workers):
    with pytest.raises(ValueError, match=r"cannot be sent.*Use one worker"):
        list(two_workers.map(str, [threading.Lock()]))


def test_a_worker_that_dies_is_reported():
    with Workers(2) as workers, pytest.raises(ChildProcessError, match="worker process died"):
        list(workers.map(os._exit, [1]))


@pytest.mark.parametrize("count", [1, 2])
def test_stopping_ends_endless_work_and_leaves_no_trace(count):
    def work(number):
        while number and not stop_requested():
            time.sleep(0.01)
        return number

    with Workers(count) as workers:
        results = workers.map(work, itertools.count())
        assert next(results) == 0
        workers.stop()
        rest = list(results)
    assert rest == list(range(1, len(rest) + 1))
    assert not stop_requested()


def test_ctrl_c_as_the_pool_starts_is_a_plain_interrupt(interrupt_a_thread_start):
    threads = interrupt_a_thread_start()
    with pytest.raises(KeyboardInterrupt), Workers(2) as workers:
        list(workers.map(abs, [1]))
    assert [thread.is_alive() for thread in threads] == [False]


def test_ctrl_c_as_an_evaluations_workers_start_marks_it_as_partial(interrupt_a_thread_start):
    evaluate("random", games=1)  # Compiling starts a thread too.
    threads = interrupt_a_thread_start()
    with pytest.raises(EvaluationInterrupted) as caught:
        evaluate("random", workers=2)
    assert [(each.games, each.partial) for each in caught.value.evaluations] == [(0, True)]
    assert [type(thread).__module__ for thread in threads] == ["concurrent.futures.process"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_worker_that_is_still_starting_leaves_ctrl_c_to_its_parent(capfd):
    others = set(multiprocessing.active_children())
    with contextlib.closing(ProcessPool(1)) as pool:
        answer = pool.submit(abs, -3)
        [worker] = set(multiprocessing.active_children()) - others
        os.kill(worker.pid, signal.SIGINT)  # A terminal sends it to the workers too.
        assert pool.result(answer) == 3
    assert capfd.readouterr().err == ""
    assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])


def test_ctrl_c_as_a_time_limit_begins_leaves_no_timer_to_hold_up_the_exit(interrupt_a_thread_start):
    threads = interrupt_a_thread_start()
    with pytest.raises(KeyboardInterrupt), Workers() as workers, workers.stopping_after(30):
        pass
    assert [thread.is_alive() for thread in threads] == [False]


def test_workers_end_when_their_parent_is_killed():
    program = (
        "import os, time\n"
        "from tetris_agents.workers import Workers\n"
        "with Workers(2) as workers:\n"
        "    list(workers.map(lambda _: (print(os.getpid(), flush=True), time.sleep(600)), [0]))"
    )
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stderr.readline()))
        parent.kill()
    deadline = time.monotonic() + 30
    while is_alive(worker) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_alive(worker)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_an_address_where_no_cluster_listens_is_refused_at_once():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        with (
            pytest.raises(ConnectionError, match=f"No Ray cluster answers at {address}"),
            Workers(1, address),
        ):
            pass
