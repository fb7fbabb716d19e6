import pytest


@pytest.fixture(autouse=True, scope="package")
def one_torch_thread():
    """These networks are tiny, and threads that wait for a busy core cost far more than they give."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def no_curve(monkeypatch):
    """Drawing curve.png takes longer than a short training does."""
    monkeypatch.setattr("tetris_agents.training.curves.save_curve", lambda *_: None)
