"""DQN on four afterstate features, in plain torch, made for copying: python scripts/train_dqn.py

The network values the board that each placement leaves, and the agent plays the best one.
"""

import argparse
import copy
import time
from pathlib import Path
from typing import Any

import gymnasium as gym
import torch
from matplotlib.figure import Figure
from PIL import Image
from rich.progress import Progress
from torch import Tensor, nn

import tetris_agents

ENV_ID, RULES = "tetris_env:BigTetris-Placement-v0", "basic"
FEATURES, SCALES = ["lines", "holes", "bumpiness", "height_sum"], [1.0, 5.0, 10.0, 50.0]
GAMES, MEMORY, BATCH, HIDDEN = 64, 100_000, 256, 32
GAMMA, LEARNING_RATE, TARGET_RATE, EPSILON = 0.95, 0.002, 0.05, 0.02
HEIGHT_COST, GAME_OVER_COST = 0.3, 20.0  # Lost games soon become too rare to learn from; height does not.


class ReplayBuffer:
    """The latest transitions. Each of their parts has a tensor, which is overwritten in a circle."""

    def __init__(self) -> None:
        self.columns: list[Tensor] = []
        self.added = 0

    def add(self, parts: list[Tensor]) -> None:
        if not self.columns:
            self.columns = [part.new_zeros(MEMORY, *part.shape[1:]) for part in parts]
        rows = (self.added + torch.arange(len(parts[0]))) % MEMORY
        for column, part in zip(self.columns, parts, strict=True):
            column[rows] = part
        self.added += len(rows)

    def sample(self) -> list[Tensor]:
        rows = torch.randint(min(self.added, MEMORY), (BATCH,))
        return [column[rows] for column in self.columns]


def candidates(observation: Any) -> tuple[Tensor, Tensor]:
    """The scaled features of each game's placements, and which of them are legal."""
    legal = torch.as_tensor(observation["valid"]).bool()
    return torch.as_tensor(observation["features"]).view(*legal.shape, -1) / torch.tensor(SCALES), legal


@torch.no_grad()
def q_values(network: nn.Module, features: Tensor, legal: Tensor) -> Any:
    return network(features)[..., 0].masked_fill(~legal, -torch.inf)


def learn(
    network: nn.Module, target: nn.Module, optimizer: torch.optim.Optimizer, batch: list[Tensor]
) -> None:
    """Take one gradient step on the TD error, and move the target network a little towards the new one."""
    afterstates, rewards, lost, next_features, next_legal = batch
    targets = rewards + GAMMA * ~lost * q_values(target, next_features, next_legal).amax(1)
    optimizer.zero_grad()
    torch.autograd.backward(nn.functional.mse_loss(network(afterstates)[:, 0], targets))
    optimizer.step()
    for old, new in zip(target.parameters(), network.parameters(), strict=True):
        old.data.lerp_(new.data, TARGET_RATE)


def train(updates: int, minutes: float, seed: int) -> tuple[nn.Sequential, list[tuple[int, int]]]:
    """Return the network, and the placements made and the lines cleared as each training game ended."""
    torch.manual_seed(seed)
    layers = nn.Linear(len(FEATURES), HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, HIDDEN), nn.ReLU()
    network = nn.Sequential(*layers, nn.Linear(HIDDEN, 1))
    target, optimizer = copy.deepcopy(network), torch.optim.Adam(network.parameters(), fused=True)
    observe: dict[str, Any] = {"obs_type": "afterstates", "afterstate_features": FEATURES}
    envs = gym.make_vec(ENV_ID, GAMES, rules=RULES, reward="lines", max_lines=200, **observe)
    features, legal = candidates(envs.reset(seed=GAMES * seed)[0])
    playing = torch.ones(GAMES, dtype=torch.bool)
    replay, curve, start = ReplayBuffer(), [], time.monotonic()

    with Progress() as bar:
        task = bar.add_task("Training", total=1)
        for update in range(updates):
            time_used = (time.monotonic() - start) / (60 * minutes)
            # The clock takes over only where it would run out first. Otherwise a seed gives the same network.
            progress = max(update / updates, 2 * time_used - 1)
            if progress >= 1:
                break
            explores = torch.rand(GAMES) < max(1 - 10 * progress, EPSILON * (1 - progress))
            at_random = torch.multinomial(legal.float(), 1)[:, 0]
            actions = torch.where(explores, at_random, q_values(network, features, legal).argmax(1))
            chosen = features[torch.arange(GAMES), actions]
            observation, lines, terminated, truncated, info = envs.step(actions.numpy())
            features, legal = candidates(observation)
            lost = torch.as_tensor(terminated)
            reward = torch.as_tensor(lines).float() - HEIGHT_COST * chosen[:, 3] - GAME_OVER_COST * lost

            # A game that has ended spends its next step on the reset, which is no transition.
            replay.add([part[playing] for part in (chosen, reward, lost, features, legal)])
            playing = torch.as_tensor(~(terminated | truncated))
            curve += [(replay.added, total) for total in info["lines"][terminated | truncated].tolist()]

            optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - progress)
            learn(network, target, optimizer, replay.sample())
            bar.update(task, completed=progress)
        bar.update(task, completed=1)
    return network, curve


def record_gif(weights: Path, path: Path) -> None:
    agent, frames = tetris_agents.load(weights), []
    env: Any = gym.make(ENV_ID, rules=RULES, render_mode="rgb_array", max_pieces=100)
    env.reset(seed=0)
    while not env.unwrapped.ended:
        env.step(agent.act(env))
        frames.append(Image.fromarray(env.render()))
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=150, loop=0)


def main(updates: int, minutes: float, seed: int, games: int, out: Path) -> None:
    torch.set_num_threads(1)  # The network is too small to gain from more.
    out.mkdir(parents=True, exist_ok=True)
    network, curve = train(updates, minutes, seed)
    weights = out / "latest.json"
    tetris_agents.save_network(weights, network, FEATURES, scales=SCALES, rules=RULES)
    figure = Figure(layout="constrained")
    axes = figure.add_subplot(xlabel="placements", ylabel="lines in a training game, which ends at 200")
    axes.scatter([steps for steps, _ in curve], [lines for _, lines in curve], s=6, alpha=0.4)
    axes.set(xlim=(0, None), ylim=(0, None))
    figure.savefig(out / "curve.png")
    record_gif(weights, out / "game.gif")
    result = tetris_agents.evaluate(weights, games=games, actions="placements", env_kwargs={"rules": RULES})
    print(f"{result.lines_mean:,.0f} of 2,000 possible lines; {result.game_overs} of {games} games lost.")
    print(f"The weights, curve.png and game.gif are in {out}. Give that to `bigtetris watch`.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=20_000, help="a seed then gives the same network")
    parser.add_argument("--minutes", type=float, default=3.0, help="a slow machine stops here instead")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--games", type=int, default=20, help="for the evaluation at the end")
    parser.add_argument("--out", type=Path, default=Path("runs/dqn"))
    main(**vars(parser.parse_args()))
