"""`train --algo rival`, on budgets of steps, so that no result depends on speed."""

import csv

import numpy as np
import pytest
import torch

import tetris_agents
from tetris_agents.rival.examples import VIEWS
from tetris_agents.rival.games import TrainingGames
from tetris_agents.rival.inputs import CODE_COUNT, CODES
from tetris_agents.rival.network import network_of
from tetris_agents.rival.torch_network import TorchNetwork
from tetris_agents.sparse.layers import LEAK
from tetris_env import PRESETS

TRAIN = ["train", "--algo", "rival", "--task", "attack"]


@pytest.mark.slow
def test_it_learns_from_nothing_and_resumes(bigtetris, tmp_path, no_curve):
    def pieces():
        agent = tetris_agents.load(tmp_path, nodes=1_000)
        return tetris_agents.evaluate(agent, "attack", 4, max_pieces=150).pieces_mean

    assert bigtetris(*TRAIN, "--steps", 1, "--out", tmp_path).status == 0
    assert pieces() < 100
    assert bigtetris("train", "--resume", "--steps", 250_000, "--out", tmp_path).status == 0
    assert pieces() == 150
    with open(tmp_path / "progress.csv") as file:
        rows = list(csv.DictReader(file))
    assert float(rows[-1]["attack_per_piece"]) > float(rows[0]["attack_per_piece"])


def test_the_saved_network_and_the_gradient_are_those_of_plain_torch():
    torch.manual_seed(0)
    network = TorchNetwork()
    saved = network_of(network.weights())
    codes = np.random.default_rng(0).integers(CODE_COUNT, size=(64, CODES), dtype=np.int32)
    codes[:, CODES // 2 :] = 0  # no code
    network(codes).square().sum().backward()

    table = network.codes.detach().clone().requires_grad_()
    sums = torch.nn.functional.embedding_bag(torch.as_tensor(codes), table, mode="sum", padding_idx=0)
    second = sums.relu() @ torch.tensor(saved.second[:-1]) + torch.tensor(saved.second[-1])
    output = torch.tensor(saved.output)
    values = torch.nn.functional.leaky_relu(second, LEAK) @ output[:-1] + output[-1]
    values.square().sum().backward()

    assert torch.allclose(network(codes), values, atol=1e-4)
    assert torch.allclose(network.codes.grad, table.grad, atol=1e-3)
    assert np.allclose(saved.codes[1:], table.detach()[1:], atol=0.0006)


@pytest.mark.slow
def test_an_earlier_small_budget_does_not_narrow_a_later_search():
    """The training compiles its kernels by a search of one node."""
    games = TrainingGames(PRESETS["guideline"], 2, 0, 0, np.random.default_rng(0))
    network = network_of(TorchNetwork().weights())
    games.play(network, 1, 1, 0)
    kept = []
    for nodes_per_depth in (200, 2400):
        games.play(network, 3, 3 * nodes_per_depth, 40)
        kept.append(games._work.searches[0]["kept"])
    assert kept == [8, 100]  # A node has at least about 24 moves.


@pytest.mark.slow
def test_the_views_of_a_position_differ_but_have_as_many_codes():
    games = TrainingGames(PRESETS["guideline"], 16, 0.8, 0.5, np.random.default_rng(0))
    network = network_of(TorchNetwork().weights())
    for _ in range(10):
        views = games.play(network, 2, 100, 40)[0].reshape(16, VIEWS, CODES)
    assert views.min() >= 0 and views.max() < CODE_COUNT
    for position in views:
        assert len({np.count_nonzero(view) for view in position}) == 1
    distinct = [len({view.tobytes() for view in position}) for position in views]
    assert np.median(distinct) == VIEWS  # An empty board may be its own mirror image.
