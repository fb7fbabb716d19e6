"""The keywords that an environment's constructor has no parameter for."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from tetris_env.core.action_kinds import action_kind
from tetris_env.rules import RULE_FIELDS
from tetris_env.support.checks import unknown_keyword


def take_actions(env: object, keywords: dict[str, Any]) -> str:
    """The action kind of the environment's class. A base class has none, and takes `actions=`."""
    return action_kind(getattr(env, "actions", None) or keywords.pop("actions", None)).name


def refuse_unknown_keywords(
    constructor: Callable[..., Any], keywords: Mapping[str, Any], *bases: Callable[..., Any]
) -> None:
    """The rest must be fields of the rules, or parameters of the constructors that it passes them on to."""
    for name in keywords.keys() - RULE_FIELDS:
        parameters = [
            parameter
            for each in (constructor, *bases)
            for parameter in list(inspect.signature(each).parameters.values())[1:]
        ]
        own = dict.fromkeys(each.name for each in parameters if each.kind != each.VAR_KEYWORD)
        if name not in own:
            raise unknown_keyword(constructor.__qualname__, name, [*own, *RULE_FIELDS])
