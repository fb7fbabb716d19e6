"""Behaviour cloning from a Minari dataset, made for copying: python scripts/clone_expert.py

It needs the [train] and [imitation] extras. The dataset goes to OUT/datasets, or to MINARI_DATASETS_PATH.
"""

import argparse
import os
import warnings
from pathlib import Path
from typing import Any

import gymnasium as gym
import minari
import numpy as np
import torch
from minari.data_collector import EpisodeBuffer
from torch import nn

import tetris_agents
from tetris_env import AFTERSTATE_FEATURES

ENV_ID, RULES, PIECES = "BigTetris-Placement-v0", "basic", 200
KEYWORDS: dict[str, Any] = {"rules": RULES, "obs_type": "afterstates", "max_pieces": PIECES}


def collect(expert: tetris_agents.Agent, episodes: int, seed: int) -> list[EpisodeBuffer]:
    """One episode from each game of a batch."""
    envs = gym.make_vec(ENV_ID, episodes, autoreset_mode="disabled", **KEYWORDS)
    observations, steps = [envs.reset(seed=seed)[0]], []
    for _ in range(PIECES):
        actions = expert.act(envs)  # One call labels every game.
        observation, *outcome, _ = envs.step(actions)
        observations.append(observation)
        steps.append((actions, *outcome))
    seen = {key: np.stack([each[key] for each in observations], axis=1) for key in observations[0]}
    actions, rewards, terminated, truncated = (
        np.stack(column, axis=1) for column in zip(*steps, strict=True)
    )
    return [
        EpisodeBuffer(
            seed=seed + game,
            observations={key: values[game, : length + 1] for key, values in seen.items()},
            actions=actions[game, :length],
            rewards=rewards[game, :length],
            terminations=terminated[game, :length],
            truncations=truncated[game, :length],
        )
        for game, length in enumerate((terminated | truncated).argmax(axis=1) + 1)
    ]


def clone(dataset: minari.MinariDataset, epochs: int) -> nn.Sequential:
    """Train a network that scores each placement to choose as the expert did."""
    episodes: list[Any] = list(dataset.iterate_episodes())
    actions = torch.as_tensor(np.concatenate([each.actions for each in episodes]))
    legal, features = (
        torch.as_tensor(np.concatenate([each.observations[key][:-1] for each in episodes]))
        for key in ("valid", "features")
    )
    features = features.view(*legal.shape, -1)
    network = nn.Sequential(nn.Linear(len(AFTERSTATE_FEATURES), 1))
    optimizer = torch.optim.Adam(network.parameters(), lr=0.03)
    for epoch in range(epochs):
        agreed = 0
        for batch in torch.split(torch.randperm(len(actions)), 256):
            scores = network(features[batch])[..., 0].masked_fill(legal[batch] == 0, -torch.inf)
            optimizer.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(scores, actions[batch]))
            optimizer.step()
            agreed += int((scores.argmax(1) == actions[batch]).sum())
        print(f"Epoch {epoch + 1}: the expert's move in {agreed / len(actions):.1%} of positions")
    return network


def main(expert: str, episodes: int, epochs: int, games: int, seed: int, out: Path) -> None:
    torch.set_num_threads(1)  # The network is too small to gain from more.
    torch.manual_seed(seed)
    out.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("MINARI_DATASETS_PATH", str(out.resolve() / "datasets"))
    dataset_id = f"bigtetris/{RULES}-v{len(minari.list_local_datasets(prefix='bigtetris'))}"
    warnings.filterwarnings("ignore", "`.*` is set to None")  # Minari asks for an author, for publishing.
    minari.create_dataset_from_buffers(
        dataset_id,
        collect(tetris_agents.load(expert), episodes, seed * episodes),
        env=gym.make(ENV_ID, **KEYWORDS),
        algorithm_name=expert,
        description=f"Placements of {expert}, with the afterstate features of each candidate.",
        jpeg_encoding=False,  # It would damage "pixels".
    )
    network = clone(minari.load_dataset(dataset_id), epochs)
    tetris_agents.save_network(out / "latest.json", network, AFTERSTATE_FEATURES, rules=RULES)
    result = tetris_agents.evaluate(out, games=games, actions="placements", env_kwargs={"rules": RULES})
    print(
        f"The clone of {dataset_id} clears {result.lines_mean:,.0f} of 2,000 possible lines. It is in {out}."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--expert", default="bcts")
    parser.add_argument("--episodes", type=int, default=128)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--games", type=int, default=10, help="for the evaluation at the end")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/clone"))
    main(**vars(parser.parse_args()))
