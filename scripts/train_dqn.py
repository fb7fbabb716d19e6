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


def candidates(observation: Any) -> tuple[Tensor, Tensor]:
    """The scaled features of each game's placements, and which of them are legal."""
    legal = torch.as_tensor(observation["valid"]).bool()
    return torch.as_tensor(observation["features"]).view(*legal.shape, -1) / torch.tensor(SCALES), legal


@torch.no_grad()
def q_values(network: nn.Module, features: Tensor, legal: Tensor) -> Any:
    return network(features)[..., 0].masked_fill(~legal, -torch.inf)


def train(updates: int, minutes: float, seed: int) -> tuple[nn.Sequential, list[tuple[int, int]]]:
    """Return the network, and the placements made and the lines cleared as each training game ended."""
    torch.manual_seed(seed)
    layers = nn.Linear(len(FEATURES), HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, HIDDEN), nn.ReLU()
    network = nn.Sequential(*layers, nn.Linear(HIDDEN, 1))
    target, optimizer = copy.deepcopy(network), torch.optim.Adam(network.parameters(), fused=True)
    observe: dict[str, Any] = {"obs_type": "afterstates", "afterstate_features": FEATURES}
    envs = gym.make_vec(ENV_ID, GAMES, rules=RULES, reward="lines", max_lines=200, **observe)
    features, legal = candidates(envs.reset(seed=GAMES * seed)[0])
    memory: list[Tensor] = []
    stored, playing, curve, start = 0, torch.ones(GAMES, dtype=torch.bool), [], time.monotonic()

    with Progress() as bar:
        task = bar.add_task("Training", total=1)
        for update in range(updates):
            if (done := max(update / updates, (time.monotonic() - start) / (60 * minutes))) >= 1:
                break
            explores = torch.rand(GAMES) < max(1 - 10 * done, EPSILON * (1 - done))
            at_random = torch.multinomial(legal.float(), 1)[:, 0]
            actions = torch.where(explores, at_random, q_values(network, features, legal).argmax(1))
            chosen = features[torch.arange(GAMES), actions]
            observation, lines, terminated, truncated, info = envs.step(actions.numpy())
            features, legal = candidates(observation)
            lost = torch.as_tensor(terminated)
            reward = torch.as_tensor(lines).float() - HEIGHT_COST * chosen[:, 3] - GAME_OVER_COST * lost

            # A game that has ended spends its next step on the reset, which is no transition.
            transition = [part[playing] for part in (chosen, reward, lost, features, legal)]
            memory = memory or [part.new_zeros(MEMORY, *part.shape[1:]) for part in transition]
            places = torch.arange(stored, stored := stored + int(playing.sum())) % MEMORY
            for column, part in zip(memory, transition, strict=True):
                column[places] = part
            playing = torch.as_tensor(~(terminated | truncated))
            curve += [(stored, total) for total in info["lines"][terminated | truncated].tolist()]

            sample = torch.randint(min(stored, MEMORY), (BATCH,))
            afterstates, rewards, losses, *following = (column[sample] for column in memory)
            targets = rewards + GAMMA * ~losses * q_values(target, *following).amax(1)
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done)
            optimizer.zero_grad()
            torch.autograd.backward(nn.functional.mse_loss(network(afterstates)[:, 0], targets))
            optimizer.step()
            for old, new in zip(target.parameters(), network.parameters(), strict=True):
                old.data.lerp_(new.data, TARGET_RATE)
            bar.update(task, completed=done)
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
    axes = (figure := Figure(layout="constrained")).add_subplot(xlabel="placements")
    axes.set_ylabel("lines in a training game, which ends at 200")
    axes.scatter([steps for steps, _ in curve], [lines for _, lines in curve], s=6, alpha=0.4)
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
