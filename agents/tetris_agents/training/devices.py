"""The device and the threads of the algorithms that use torch."""

import contextlib
from collections.abc import Iterator

import torch


def check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).cpu()  # SB3 would fall back to the CPU in silence
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0][:200]
        raise ValueError(f"torch cannot use the device {device!r}: {reason}") from None


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """The setting is the whole process's, so the caller gets its own back."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
