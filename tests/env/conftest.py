import pytest

from tetris_env.core.threads import Ledger

from .probes import copy_package


@pytest.fixture(autouse=True)
def no_real_window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")


@pytest.fixture
def package(tmp_path):
    return copy_package(tmp_path)


@pytest.fixture
def always_shared(monkeypatch):
    """A batch would soon stop using its threads, as tests keep the cores busy."""
    monkeypatch.setattr(Ledger, "shares", True)
