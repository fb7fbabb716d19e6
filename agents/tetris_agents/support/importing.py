"""A user's own object, named as `module:attribute`."""

import importlib
import os
import re
import sys

from tetris_env.support.checks import nearest_hint


def names_an_attribute(text: str) -> bool:
    return re.fullmatch(r"\w[\w.]*:\w[\w.]*", text) is not None


def import_attribute(what: str, text: str) -> object:
    """`what` says in an error what it was to be, such as "agent"."""
    if not names_an_attribute(text):
        raise ValueError(f"The {what} must be given as module:attribute; got {text!r}.")
    module_name, _, attributes = text.partition(":")
    if os.getcwd() not in sys.path:  # As `python -m` would have it; an installed command does not.
        sys.path.append(os.getcwd())
    try:
        found: object = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        hint = f" Leave out the .py: {text.replace('.py:', ':')}" if module_name.endswith(".py") else ""
        raise ValueError(f"The {what} {text!r} cannot be imported: {error}.{hint}") from None
    for attribute in attributes.split("."):
        if not hasattr(found, attribute):
            raise ValueError(
                f"The {what} {text!r} has no {attribute!r}.{nearest_hint(attribute, dir(found))}"
            )
        found = getattr(found, attribute)
    return found
