"""The public interface as plain data, and what a later interface has lost of an earlier one."""

import dataclasses
import enum
import importlib
import inspect

import gymnasium as gym
import typer

import tetris_agents
import tetris_env.wrappers
from tetris_env.features import FEATURE_NAMES

# Each name under every path from which a program or a pickle may import it.
NAMES = {
    "tetris_env": " ".join(tetris_env.__all__),
    "tetris_env.actions": "TIMERS Action Button Placement",
    "tetris_env.env": "TetrisEnv BigTetrisEnv BigTetrisPlacementEnv BigTetrisMovesEnv BigTetrisFramesEnv",
    "tetris_env.features": "AFTERSTATE_FEATURES",
    "tetris_env.game": "Game Outcome Snapshot",
    "tetris_env.piece_sets": "CustomPieces",
    "tetris_env.rewards": "RewardWeights",
    "tetris_env.rules": "PRESETS Rules",
    "tetris_env.scene": "GARBAGE Scene",
    "tetris_env.snapshot": "Snapshot",
    "tetris_env.tasks": "ENV_IDS TASKS Task",
    "tetris_env.vector": (
        "TetrisVectorEnv BigTetrisVectorEnv BigTetrisPlacementVectorEnv BigTetrisMovesVectorEnv "
        "BigTetrisFramesVectorEnv"
    ),
    "tetris_env.versus": " ".join(tetris_env.versus.__all__),
    "tetris_env.versus.env": "BigTetrisVersusEnv",
    "tetris_env.versus.parallel": "BigTetrisParallelEnv",
    "tetris_env.versus.vector": "BigTetrisVersusVectorEnv",
    "tetris_env.wrappers": " ".join(tetris_env.wrappers.__all__),
    "tetris_agents": " ".join(tetris_agents.__all__),
    "tetris_agents.agent": "Agent Forfeit Suggestion",
    "tetris_agents.evaluation": (
        "Comparison Evaluation EvaluationInterrupted GameResult compare evaluate evaluate_all game_seed "
        "plot_evaluations GameDetails"
    ),
    "tetris_agents.loading": "AGENT_NAMES load",
    "tetris_agents.placement": "PlacementAgent",
    "tetris_agents.sb3": "BigTetrisVecEnv KeyPolicy PlacementPolicy make_sb3_vec_env",
    "tetris_agents.sb3.buffers": "DictPieceBuffer PieceBuffer",
    "tetris_agents.sb3.policies": "KeyPolicy PlacementPolicy",
    "tetris_agents.training": "ALGORITHMS Budget Machines Run RunGroup Settings compare_runs plot_runs train",
    "tetris_cli.main": "main",
}
# Methods and constructors for the package's own use, although they have no underscore.
INTERNAL = {"Snapshot()", "Run()", "BigTetrisVecEnv()", "GameDetails()", "RunGroup()"}
INTERNAL |= {
    f"{kind}.{member}"
    for kind, members in {
        "Game": "call decode require_started step_counts env_observation env_observation_space route_to "
        "copy_by_moves listed_moves action_count max_lines",
        "Match": "stepper",
        "Rules": "at_pace_of",
        "Timing": "longest_entry_delay",
        "Task": "limits is_match with_actions",
        "Run": "hard_limits overdue save save_due",
        "RunGroup": "histories",
        "Settings": "with_actions",
        "BigTetrisVersusVectorEnv": "observe new_single_env",
    }.items()
    for member in members.split()
}
INTERNAL_TO_ANY_CLASS = (
    *("play_actions", "step_params", "step_arrays", "step_lock", "bytes_per_game"),
    *("of", "mirror", "single_envs", "extra_infos", "call_with_state", "reset_games", "render_games"),
    *("sub_envs", "adapts_actions", "is_on_a_route_by_frames"),
)
ENV_IDS = [f"BigTetris{kind}-v0" for kind in ("", "-Placement", "-Moves", "-Frames", "-Versus")]


def describe():
    """A flat table: each key is one promise."""
    table = {}
    for module, names in NAMES.items():
        for name in names.split():
            value = getattr(importlib.import_module(module), name)
            if inspect.isclass(value):
                table[f"import {module}.{name}"] = True
                table |= _class(value)
            elif callable(value):
                table[f"call {module}.{name}"] = _parameters(value)
            else:
                table |= _constant(f"{module}.{name}", value)
    return table | _environments() | _command()


def losses(released, present):
    """The promises of `released` that `present` does not keep."""
    return [
        key
        for key, value in released.items()
        if key not in present
        or not (_accepts(present[key], value) if key.startswith("call ") else present[key] == value)
    ]


def _accepts(new, old):
    """Whether each call that suited the old parameters means the same to the new ones."""

    def positional(parameters):
        return [text for text in parameters[: [*parameters, "*"].index("*")] if not text.startswith("**")]

    added = set(new) - set(old)
    return (
        set(old) <= set(new)
        and positional(new)[: len(positional(old))] == positional(old)
        and all("=" in text or text.startswith("*") for text in added)
    )


def _parameters(function):
    """As in a `def`, without annotations. A default that is not a plain value is `...`."""
    texts = []
    for each in inspect.signature(function).parameters.values():
        if each.kind == each.KEYWORD_ONLY and "*" not in texts:
            texts.append("*")
        text = {each.VAR_POSITIONAL: "*args", each.VAR_KEYWORD: "**kwargs"}.get(each.kind, each.name)
        if each.default is not each.empty:
            is_plain = isinstance(each.default, str | int | float | None)
            text += f"={each.default!r}" if is_plain else "=..."
        texts.append(text)
    return texts


def _class(kind):
    name = kind.__name__
    if issubclass(kind, enum.Enum):
        return {f"members {name}": {member.name: member.value for member in kind}}
    if issubclass(kind, tuple):
        return {f"tuple {name}": list(kind._fields)}
    ours = [base for base in kind.__mro__ if base.__module__.startswith("tetris_")]
    table = {f"call {name}()": _parameters(kind)} if any("__init__" in vars(base) for base in ours) else {}
    members = {member for base in ours for member in vars(base) if not member.startswith("_")}
    for member in sorted(
        members - set(INTERNAL_TO_ANY_CLASS) | set(getattr(kind, "__dataclass_fields__", ()))
    ):
        if inspect.isroutine(value := getattr(kind, member, None)) and callable(value):
            table[f"call {name}.{member}"] = _parameters(value)
        else:
            table[f"attribute {name}.{member}"] = True
    return {key: value for key, value in table.items() if key.split()[1] not in INTERNAL}


def _constant(path, value):
    if path.endswith(("AFTERSTATE_FEATURES", "TIMERS", "PLAYERS")):
        return {f"value {path}": list(value)}
    if isinstance(value, int):
        return {f"value {path}": value}
    return {f"entry {path}[{name}]": True for name in value}


def _environments():
    from tetris_agents import make_sb3_vec_env

    table = {f"afterstate feature {name}": True for name in FEATURE_NAMES}
    for env_id in ENV_IDS:
        table[f"step limit {env_id}"] = gym.spec(env_id).max_episode_steps
        makers = {
            "make": (gym.make(env_id).unwrapped, "rules obs_type render_mode game"),
            "make_vec": (gym.make_vec(env_id, 2), "rules obs_type render_mode num_envs"),
            "make_sb3_vec_env": (make_sb3_vec_env(env_id, 2), "rules render_mode num_envs"),
        }
        for maker, (env, attributes) in makers.items():
            table[f"type {maker}({env_id}).reset"] = type(env.reset()).__name__
            result = env.step(0 if maker == "make" else [0, 0])
            table[f"length {maker}({env_id}).step"] = len(result)
            if maker == "make":
                table |= {f"observation {env_id} {key}": True for key in result[0]}
                table |= {f"info {env_id} {key}": True for key in result[-1]}
            table |= {
                f"attribute {maker}({env_id}).{name}": hasattr(env, name) for name in attributes.split()
            }
    return table


def _command():
    from tetris_agents.training import cma, dig, nes, ppo_options, rival, value
    from tetris_cli import bench, main

    table = {f"section bench {name}": True for name in bench.SECTIONS}
    for algo, options in (
        ("ppo", ppo_options.PPOOptions),
        ("cma", cma.CMAOptions),
        ("value", value.ValueOptions),
        ("rival", rival.RivalOptions),
        ("nes", nes.NesOptions),
        ("dig", dig.DigOptions),
    ):
        table |= {f"setting {algo} {field.name}": True for field in dataclasses.fields(options)}
    program = typer.main.get_group(main._build_app(main.COMMANDS))
    for name, command in {"bigtetris": program, **program.commands}.items():
        for parameter in command.params:
            default = parameter.default if isinstance(parameter.default, str | int | float) else None
            for flag in (*parameter.opts, *parameter.secondary_opts):
                table[f"flag {name} {flag if flag[0] == '-' else 'ARGUMENT'}"] = default
    return table
