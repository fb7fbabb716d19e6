"""Sampling from a torch model with a game's own seed, on any device."""

import contextlib
import sys
import threading
from collections.abc import Iterator
from typing import Any

# torch samples from one generator for each device, which the whole process shares.
_generators_lock = threading.RLock()


class TorchStream:
    """Random numbers of its own, which leave those of a training in progress as they were."""

    def __init__(self, seed: int) -> None:
        self._seed = seed % 2**63
        self._states: dict[Any, Any] = {}

    @contextlib.contextmanager
    def in_use(self, model: object) -> Iterator[None]:
        """Within the block, torch samples from this stream, on the CPU and on the model's device."""
        torch = sys.modules.get("torch")
        if torch is None:
            yield
            return
        devices = {torch.device("cpu")}
        if isinstance(device := getattr(model, "device", None), torch.device):
            devices.add(device)
        with _generators_lock, contextlib.ExitStack() as stack:
            for device in devices:
                if device not in self._states:
                    self._states[device] = torch.Generator(device).manual_seed(self._seed).get_state()
                stack.callback(self._put_back, device, _swap_state(device, self._states[device]))
            yield

    def _put_back(self, device: Any, state: Any) -> None:
        self._states[device] = _swap_state(device, state)


def _swap_state(device: Any, state: Any) -> Any:
    """Set the state of the device's generator, and return the one that it had."""
    torch = sys.modules["torch"]
    module, where = (torch, ()) if device.type == "cpu" else (torch.get_device_module(device), (device,))
    previous = module.get_rng_state(*where)
    module.set_rng_state(state, *where)
    return previous
