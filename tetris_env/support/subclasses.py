"""Telling our own classes from those that users derive from them."""


def is_users_subclass(instance: object) -> bool:
    return type(instance).__module__.partition(".")[0] not in ("tetris_env", "tetris_agents")
