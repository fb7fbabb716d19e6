"""Optional dependencies: importing one that is missing says how to add it."""

import importlib
from types import ModuleType


class MissingExtraError(ImportError):
    """A feature needs one of the package's extras, which is not installed."""


def require(module_name: str, extra: str) -> ModuleType:
    """Import a module that the named extra provides."""
    try:
        return importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {error.name or module_name}, from the [{extra}] extra. "
            f'In a clone of BigTetris, run: pip install ".[{extra}]"'
        ) from error
