"""The public interface as plain data, and what a later interface has lost of an earlier one."""

import dataclasses
import enum
import importlib
import inspect

import gymnasium as gym
import typer

# Each name under every path from which a program or a pickle may import it.
NAMES = {
    "tetris_env": "AFTERSTATE_FEATURES PRESETS TASKS Action Game Placement RewardWeights Rules Snapshot Task",
    "tetris_env.actions": "Action Placement",
    "tetris_env.env": "TetrisEnv BigTetrisEnv BigTetrisPlacementEnv",
    "tetris_env.features": "AFTERSTATE_FEATURES",
    "tetris_env.game": "Game Outcome Snapshot",
    "tetris_env.piece_sets": "CustomPieces",
    "tetris_env.rewards": "RewardWeights",
    "tetris_env.rules": "PRESETS Rules",
    "tetris_env.scene": "GARBAGE Scene",
    "tetris_env.snapshot": "Snapshot",
    "tetris_env.tasks": "ENV_IDS TASKS Task",
    "tetris_env.vector": "TetrisVectorEnv BigTetrisVectorEnv BigTetrisPlacementVectorEnv",
    "tetris_agents": (
        "Agent KeyPolicy PlacementAgent PlacementPolicy Suggestion evaluate load make_sb3_vec_env"
    ),
    "tetris_agents.agent": "Agent Suggestion",
    "tetris_agents.evaluation": (
        "Comparison Evaluation EvaluationInterrupted GameResult compare evaluate evaluate_all game_seed "
        "plot_evaluations"
    ),
    "tetris_agents.loading": "AGENT_NAMES load",
    "tetris_agents.placement": "PlacementAgent",
    "tetris_agents.sb3": "BigTetrisVecEnv KeyPolicy PlacementPolicy make_sb3_vec_env",
    "tetris_agents.sb3.buffers": "DictPieceBuffer PieceBuffer",
    "tetris_agents.sb3.policies": "KeyPolicy PlacementPolicy",
    "tetris_agents.training": "ALGORITHMS Budget Machines Run Settings train",
    "tetris_cli.main": "main",
}
# Methods and constructors for the package's own use, although they have no underscore.
INTERNAL = {"Game.of", "Snapshot()", "Run()", "BigTetrisVecEnv()"}
INTERNAL |= {f"Game.{name}" for name in ("call", "decode", "require_started", "step_counts")}
INTERNAL |= {"Game.env_observation", "Game.env_observation_space"}
INTERNAL_TO_ENVS = (
    *("play_actions", "step_params", "step_arrays", "step_lock", "bytes_per_game"),
    *("of", "mirror", "single_envs", "extra_infos", "call_with_state"),
)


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
    for member in sorted(members - set(INTERNAL_TO_ENVS) | set(getattr(kind, "__dataclass_fields__", ()))):
        if inspect.isroutine(value := getattr(kind, member, None)) and callable(value):
            table[f"call {name}.{member}"] = _parameters(value)
        else:
            table[f"attribute {name}.{member}"] = True
    return {key: value for key, value in table.items() if key.split()[1] not in INTERNAL}


def _constant(path, value):
    if path.endswith("AFTERSTATE_FEATURES"):
        return {f"value {path}": list(value)}
    if isinstance(value, int):
        return {f"value {path}": value}
    return {f"entry {path}[{name}]": True for name in value}


def _environments():
    from tetris_agents import make_sb3_vec_env

    table = {}
    for env_id in ("BigTetris-v0", "BigTetris-Placement-v0"):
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
            table |= {
                f"attribute {maker}({env_id}).{name}": hasattr(env, name) for name in attributes.split()
            }
    return table


def _command():
    from tetris_agents.training import cma, ppo_options, value
    from tetris_cli import bench, main

    table = {f"section bench {name}": True for name in bench.SECTIONS}
    for algo, options in (
        ("ppo", ppo_options.PPOOptions),
        ("cma", cma.CMAOptions),
        ("value", value.ValueOptions),
    ):
        table |= {f"setting {algo} {field.name}": True for field in dataclasses.fields(options)}
    program = typer.main.get_group(main._build_app(main.COMMANDS))
    for name, command in {"bigtetris": program, **program.commands}.items():
        for parameter in command.params:
            default = parameter.default if isinstance(parameter.default, str | int | float) else None
            for flag in (*parameter.opts, *parameter.secondary_opts):
                table[f"flag {name} {flag if flag[0] == '-' else 'ARGUMENT'}"] = default
    return table
