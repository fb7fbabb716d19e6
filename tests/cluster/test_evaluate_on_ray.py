import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import tetris_agents
from tetris_agents.agent import RandomAgent
from tetris_agents.evaluation import EvaluationInterrupted, evaluate_all
from tetris_agents.workers.cluster import _job_runner

pytestmark = pytest.mark.cluster


def test_the_command_gives_the_local_results(cluster, bigtetris):
    arguments = ["evaluate", "bcts", "random", "--task", "sz", "--games", "200", "--json"]
    command = [sys.executable, "-m", "tetris_cli", *arguments, "--ray", cluster.address]
    remote = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert remote.returncode == 0, remote.stderr
    on_ray, local = (
        [agent | {"decisions_per_second": None} for agent in json.loads(text)["agents"]]
        for text in (remote.stdout, bigtetris(*arguments).out)
    )
    assert on_ray == local
    assert local[0]["game_overs"] == 200


def test_a_policys_error_comes_back_as_it_is(cluster):
    with pytest.raises(ValueError, match="99"):
        tetris_agents.evaluate(lambda _: 99, games=2, ray_address="auto")


@pytest.mark.parametrize("victim", ["worker", "node"])
def test_a_death_in_mid_game_changes_no_result(cluster, tmp_path, victim):
    [second_node] = cluster.worker_nodes
    second_node_id, stuck = second_node.node_id, tmp_path / "stuck"

    def policy(observation):
        return int(observation["piece"])

    def policy_that_hangs_once(observation):
        import ray

        node_id = ray.get_runtime_context().get_node_id()
        (tmp_path / f"node-{node_id}").touch()
        if node_id == second_node_id and observation["board"].sum() > 12 and not stuck.exists():
            (tmp_path / "pid").write_text(str(os.getpid()))
            stuck.touch()
            time.sleep(600)
        return policy(observation)

    def kill_the_hanging_worker():
        deadline = time.monotonic() + 300
        while not stuck.exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        worker = int((tmp_path / "pid").read_text())
        if victim == "worker":
            os.kill(worker, signal.SIGKILL)
        else:
            cluster.remove_node(second_node, allow_graceful=False)

    with ThreadPoolExecutor(1) as thread:
        killing = thread.submit(kill_the_hanging_worker)
        on_ray = tetris_agents.evaluate(policy_that_hangs_once, "sz", games=300, ray_address=cluster.address)
        killing.result()
    assert len(list(tmp_path.glob("node-*"))) == 2
    assert on_ray.results == tetris_agents.evaluate(policy, "sz", games=300).results


def test_a_cluster_of_another_version_is_refused_with_the_cause(cluster, bigtetris, monkeypatch):
    monkeypatch.setattr("ray.__version__", "2.0.0")
    finished = bigtetris("evaluate", "bcts", "--games", 1, "--ray", cluster.address)
    assert finished.status == 2 and "Version mismatch" in finished.err and "Traceback" not in finished.err


def test_nodes_with_another_release_are_refused(cluster, bigtetris, monkeypatch):
    monkeypatch.setattr("tetris_agents.workers.cluster._job_runner", lambda _: _job_runner("0.9"))
    finished = bigtetris("evaluate", "bcts", "--games", 1, "--ray", cluster.address)
    assert finished.status == 2 and "not 0.9. Install the same release" in finished.err


def test_matches_give_the_local_results_and_their_agents_are_closed(cluster, tmp_path):
    class Holder(RandomAgent):
        def reset(self, seed=None):
            (tmp_path / f"open-{os.getpid()}").touch()
            super().reset(seed)

        def close(self):
            if (file := tmp_path / f"open-{os.getpid()}").exists():
                file.replace(tmp_path / f"closed-{os.getpid()}")

    def play(**where):
        return evaluate_all(["bcts", "random"], "versus", 20, opponent=Holder(), **where)

    on_ray = play(ray_address=cluster.address)
    assert list(tmp_path.glob("closed-*")) and not list(tmp_path.glob("open-*"))
    assert on_ray == play()
    assert [evaluation.win_rate for evaluation in on_ray] == [1, 0.5]


def test_agents_on_the_nodes_are_closed_after_ctrl_c(cluster, tmp_path):
    driver = os.getpid()

    class Slow(RandomAgent):
        def act(self, env):
            if env.pieces == 3:
                (tmp_path / f"open-{os.getpid()}").touch()
                if len(list(tmp_path.glob("open-*"))) == 2:
                    with contextlib.suppress(FileExistsError):
                        (tmp_path / "sent").touch(exist_ok=False)
                        os.kill(driver, signal.SIGINT)
                for _ in range(6000):  # Ray interrupts a job only between two calls into C.
                    time.sleep(0.1)
            return 0

        def close(self):
            (tmp_path / f"open-{os.getpid()}").unlink(missing_ok=True)

    with pytest.raises(EvaluationInterrupted):
        tetris_agents.evaluate(Slow(), "versus", 20, opponent="random", ray_address=cluster.address)
    assert not list(tmp_path.glob("open-*"))


def test_rival_attacks_on_the_cluster_as_it_does_here(cluster):
    here, there = (
        tetris_agents.evaluate("rival", "attack", 4, max_pieces=60, nodes=500, **where)
        for where in ({}, {"ray_address": cluster.address})
    )
    assert (there.results, there.details, there.budget) == (here.results, here.details, {"nodes": 500})
