"""`train --algo nes`, on budgets of steps, so that no result depends on speed."""

import numpy as np
import pytest
import torch

import tetris_agents
from tetris_agents.nes.games import TrainingGames
from tetris_agents.nes.inputs import CODE_COUNT
from tetris_agents.nes.network import KIND, network_of, output_for, values_of_hidden
from tetris_agents.sparse.network import HIDDEN, MIDDLE
from tetris_agents.sparse.row_sums import sum_rows
from tetris_agents.sparse.torch_network import TorchNetwork
from tetris_env import TASKS

TRAIN = ["train", "--algo", "nes", "--task", "nes"]


@pytest.mark.slow
def test_it_learns_from_nothing_and_resumes(bigtetris, tmp_path, no_curve):
    def lines():
        return tetris_agents.evaluate(tmp_path, "nes", 4, max_pieces=150).lines_mean

    result = bigtetris(*TRAIN, "--steps", 1, "--out", tmp_path)
    assert result.status == 0 and "--task nes" in result.out
    assert lines() < 25
    assert bigtetris("train", "--resume", "--steps", 300_000, "--out", tmp_path).status == 0
    assert lines() > 45


def test_the_saved_network_gives_the_values_of_the_one_in_torch():
    torch.manual_seed(0)
    network = TorchNetwork(KIND, CODE_COUNT, 0)
    network.codes.data = torch.randn(CODE_COUNT, HIDDEN).round(decimals=3)
    saved = network_of(network.weights())
    games = TrainingGames(TASKS["nes"], 16, 10, 0.5, np.random.default_rng(0))
    codes = np.concatenate([games.play(saved)[0] for _ in range(60)])  # Its stacks reach the top.
    assert codes.min() == 0 and codes.max() < CODE_COUNT
    codes = codes[::50].copy()
    middle = np.zeros(MIDDLE, np.float32)
    values = [values_of_hidden(saved, np.maximum(sums, 0), middle) for sums in sum_rows(saved.codes, codes)]
    assert np.allclose(output_for(np.array(values)), network(codes).detach(), atol=1e-3)
