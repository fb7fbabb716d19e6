import pytest

from tetris_env.core.threads import SharingPolicy

from .probes import copy_package


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "rare_kernel: slow only for its kernel; the run with bounds checks includes it"
    )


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
    monkeypatch.setattr(SharingPolicy, "shares", True)
