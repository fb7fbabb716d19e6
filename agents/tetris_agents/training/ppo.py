"""`--algo ppo`: SB3's PPO on keys and frames, and MaskablePPO on the rest, each with a suitable policy."""

import dataclasses
import itertools
from contextlib import closing, suppress
from typing import Any, cast

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule

from tetris_agents.sb3 import BigTetrisVecEnv, KeyPolicy, PlacementPolicy, make_sb3_vec_env
from tetris_agents.sb3.arranged_buffer import ArrangedBuffer
from tetris_agents.sb3.buffers import PieceBuffer
from tetris_agents.sb3.key_ppo import KeyPPO
from tetris_agents.sb3.storage import export_weights, restore_state, save_state
from tetris_agents.sb3.vec_env import PlayCounts
from tetris_agents.training.devices import check_device, torch_threads
from tetris_agents.training.folders import CHECKPOINT_FILE
from tetris_agents.training.ppo_options import DEFAULT_OPTIONS, DEFAULT_REWARDS, PPOOptions, chosen_options
from tetris_agents.training.runs import Run
from tetris_agents.training.settings import Machines, Settings, with_options
from tetris_agents.weights import require_storable
from tetris_env.game import action_kind
from tetris_env.rewards import Reward, resolve_reward
from tetris_env.support.checks import choose
from tetris_env.support.memory import require_memory
from tetris_env.tasks import ENV_IDS

OBS_TYPES = ("afterstates", "board", "features", "pixels")
_CNN_OUTPUTS = 128  # SB3's 512 would make each weights file several megabytes
_VALUES_PER_PARAMETER = 3  # in a checkpoint: itself, and Adam's two moments
_OPENING_PIECES = 15
_UNRANKED = -1e30  # below any reward, and finite, as a checkpoint stores it


class _OverdueError(Exception):
    """Leaves SB3's loop over epochs, which has no callback."""


def complete(settings: Settings, machines: Machines) -> Settings:
    """Fill in the defaults, and refuse what cannot work."""
    if machines.workers != 1 or machines.ray_address is not None:
        raise ValueError(
            "ppo steps its games as one batch in one process, so it takes no --workers or --ray."
        )
    check_device(machines.device)
    actions = choose("actions", settings.actions or settings.task.actions, ENV_IDS)
    obs_type = choose("obs_type", settings.obs_type or OBS_TYPES[0], OBS_TYPES)
    options = chosen_options(DEFAULT_OPTIONS[obs_type, actions], settings.options)
    reward = (
        DEFAULT_REWARDS.get((obs_type, actions), "shaped") if settings.reward is None else settings.reward
    )
    settings = dataclasses.replace(
        settings.with_actions(actions), obs_type=obs_type, reward=_spelled_out(reward), options=vars(options)
    )
    with closing(_make_env(settings, 1)) as env:  # It refuses rules that do not suit the actions.
        step_bytes = env.vector_env.bytes_per_game
    steps = options.n_envs * options.n_steps
    require_memory(f"A rollout of n_envs * n_steps = {steps:,} steps", steps * step_bytes)
    _check_checkpoint(sum(inputs * outputs for inputs, outputs in itertools.pairwise(options.net_arch)))
    return settings


def _check_checkpoint(parameters: int) -> None:
    require_storable(f"A checkpoint of {parameters:,} parameters", _VALUES_PER_PARAMETER * parameters)


def train(run: Run) -> None:
    """Learn until the budget is spent."""
    settings = run.settings
    options = with_options(PPOOptions(), settings.options)
    # One thread, but for the CNN: the other networks are too small to gain from more.
    threads = torch.get_num_threads() if _stock_policy(run) == "CnnPolicy" else 1
    with closing(_make_env(settings, options.n_envs)) as env, torch_threads(threads):
        model = _make_model(run, env, options)
        _check_checkpoint(sum(parameter.numel() for parameter in model.policy.parameters()))
        if run.saved_state is not None:
            try:
                restore_state(model.policy, run.saved_state)
            except ValueError as error:
                raise ValueError(f"{run.folder / CHECKPOINT_FILE} is damaged: {error}") from None
        model.predict(cast(Any, env.reset()))  # These two compile the kernels before the clock starts.
        env.env_method("action_masks")
        env.seed(model.seed)

        recorded, attack = PlayCounts(), 0
        while not run.finished:
            model.lr_schedule = ConstantSchedule(options.learning_rate * (1 - run.share_used))
            steps_before = model.num_timesteps
            attack += _update(run, model)
            run.advance(model.num_timesteps - steps_before)
            totals = env.totals()
            # The measures are rates for each piece, and by frames an update can pass without a lock.
            if run.record_due and (totals.pieces > recorded.pieces or run.share_used >= 1):
                measures = _measures(totals, recorded, attack, settings)
                recorded, attack = totals, 0
                run.record(
                    measures,
                    merit=_merit(measures["reward_per_piece"], totals, options.n_envs),
                    weights=export_weights(model.policy, env),
                    state=save_state(model.policy),
                    save_may_wait=True,
                )
            elif run.save_due:
                run.save(weights=export_weights(model.policy, env), state=save_state(model.policy))


def _merit(recent_rate: float, totals: PlayCounts, n_envs: int) -> float:
    """A game's first pieces cost little however they are played, so until they are past, the latest wins."""
    if totals.pieces < _OPENING_PIECES * n_envs:
        return _UNRANKED
    # The recent rate alone would favour the policy that happens to dig out earlier holes.
    return min(recent_rate, totals.reward / totals.pieces)


def _update(run: Run, model: PPO | MaskablePPO) -> int:
    """Learn from one rollout, and return its attack, if the task measures that.

    Parameters that have overflowed raise a short error, in place of torch's page of NaNs.
    """
    attack, counts_attack = 0, run.settings.task.measure == "attack"

    def go_on(step: dict[str, Any], _: object) -> bool:
        nonlocal attack
        if counts_attack:
            attack += sum(info["attack"] for info in step["infos"])
        return not run.overdue

    def stop_if_overdue(*_: object) -> None:
        if run.overdue:
            raise _OverdueError

    try:
        with model.policy.optimizer.register_step_post_hook(stop_if_overdue), suppress(_OverdueError):
            model.learn(model.n_envs * model.n_steps, go_on, reset_num_timesteps=False)
    finally:
        if not all(parameter.isfinite().all() for parameter in model.policy.parameters()):
            raise run.divergence() from None
    return attack


def _spelled_out(reward: Reward) -> str | dict[str, float]:
    """Every weight, so that the run's settings record the whole reward."""
    resolved = resolve_reward(reward)
    return resolved if isinstance(resolved, str) else dataclasses.asdict(resolved)


def _make_env(settings: Settings, n_envs: int) -> BigTetrisVecEnv:
    kwargs = settings.task.env_kwargs(obs_type=settings.obs_type, reward=settings.reward)
    if settings.task.measure == "attack":
        kwargs["extra_info"] = ["attack"]
    return make_sb3_vec_env(settings.task.env_id(settings.actions), n_envs, **kwargs)


def _stock_policy(run: Run) -> str | None:
    """The name of SB3's own policy, where no scorer serves. A run that began with its CNN keeps it."""
    if run.settings.obs_type != "pixels":
        return "MlpPolicy" if run.settings.obs_type == "features" else None
    began_with_cnn = run.saved_state is not None and "action_net.weight" in run.saved_state.arrays
    return "CnnPolicy" if began_with_cnn or not action_kind(str(run.settings.actions)).steers else None


def _make_model(run: Run, env: BigTetrisVecEnv, options: PPOOptions) -> PPO | MaskablePPO:
    settings = run.settings
    steers = action_kind(str(settings.actions)).steers
    keywords = {
        name: value for name, value in vars(options).items() if name not in ("n_envs", "net_arch", "key_cost")
    }
    policy: Any = _stock_policy(run)
    policy_kwargs: dict[str, Any] = {"net_arch": list(options.net_arch)}
    if policy is None:
        policy = KeyPolicy if steers else PlacementPolicy
        policy_kwargs["rules"] = settings.task.rules
    if policy == "CnnPolicy":
        policy_kwargs["features_extractor_kwargs"] = {"features_dim": _CNN_OUTPUTS}
    if policy is KeyPolicy and run.machines.device.startswith("cpu") and torch.__version__ >= "2.4":
        policy_kwargs["optimizer_kwargs"] = {"eps": 1e-5, "fused": True}  # SB3's Adam, in one call
    if steers:
        keywords["rollout_buffer_class"] = ArrangedBuffer if policy is KeyPolicy else PieceBuffer
        keywords["rollout_buffer_kwargs"] = {"env": env, "key_cost": options.key_cost}
    else:
        # MaskablePPO divides by a minibatch's standard deviation, and one of a single step has none.
        while options.n_envs * options.n_steps % keywords["batch_size"] == 1:
            keywords["batch_size"] += 1
    # Game i gets seed + i, so runs with neighbouring seeds, and a resumed run, would repeat games.
    seed = int(np.random.SeedSequence([settings.seed, run.steps]).generate_state(1)[0])
    algorithm = KeyPPO if policy is KeyPolicy else PPO if steers else MaskablePPO
    model = algorithm(
        policy, env, policy_kwargs=policy_kwargs, seed=seed, device=run.machines.device, **keywords
    )
    model.set_logger(Logger(None, []))
    return model


def _measures(now: PlayCounts, before: PlayCounts, attack: int, settings: Settings) -> dict[str, float]:
    """Rates since the last record: a good policy's games are too long to wait for."""
    change = PlayCounts._make(after - earlier for after, earlier in zip(now, before, strict=True))
    pieces = max(change.pieces, 1)
    measures = {
        "lines_per_100_pieces": 100 * change.lines / pieces,
        "game_overs_per_1000_pieces": 1000 * change.game_overs / pieces,
        "reward_per_piece": change.reward / pieces,
    }
    if action_kind(str(settings.actions)).steers:
        measures[f"{settings.actions}_per_piece"] = change.steps / pieces
    if settings.task.measure == "score":
        measures["score_per_piece"] = change.score / pieces
    if settings.task.measure == "attack":
        measures["attack_per_piece"] = attack / pieces
    return measures
