"""Where the bytes of somebody's array are, be it NumPy's or any other with DLPack."""

import math
import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pulvinar import _native
from pulvinar._errors import UsageError

CPU, CUDA, CUDA_PINNED, CUDA_MANAGED = 1, 2, 3, 13  # DLPack's kinds of device.
DEFAULT_STREAM = 1  # DLPack's number for CUDA's.
_MOST_BYTES = 16384 * 8704 * 4
_OVERSHOOT = 0.25  # Of floats, as bicubic scaling leaves them.


@dataclass(frozen=True)
class View:
    owner: object
    """Keeps the memory."""
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    cuda_device: int | None = None
    writable: bool = True

    def with_axes(self, *order: int) -> "View":
        return replace(
            self,
            shape=tuple(self.shape[axis] for axis in order),
            strides=tuple(self.strides[axis] for axis in order),
        )

    def steps_by(self, axis: int, step: int) -> bool:
        """An axis of one element may claim any stride."""
        return self.shape[axis] == 1 or self.strides[axis] == step

    def host_copy(self) -> np.ndarray[Any, np.dtype[np.uint8]]:
        if math.prod(self.shape) > _MOST_BYTES:  # A view that repeats itself can be of any size.
            raise UsageError(f"an array of shape {self.shape} is larger than 16384x8704 pixels")
        return np.array(self, order="C")

    @property
    def __array_interface__(self) -> dict[str, object]:
        assert self.cuda_device is None
        layout = {"shape": self.shape, "strides": self.strides, "data": (self.address, True)}
        return {"version": 3, "typestr": "|u1", **layout}


def _not_bytes(array: object) -> UsageError:
    kind = getattr(array, "dtype", "another type")
    return UsageError(f"pixels must be uint8, from 0 to 255, and not {kind}; convert them first")


def quantised(array: Any) -> object:
    """Floats from 0 to 1 become uint8, by their own library and on their own device."""
    if "float" not in str(getattr(array, "dtype", "")) or 0 in array.shape:
        return array
    torch = sys.modules.get("torch")
    is_torch = torch is not None and isinstance(array, torch.Tensor)
    floats = array.detach().float() if is_torch else array.astype(np.float32)
    least, most = float(floats.min()), float(floats.max())
    if not -_OVERSHOOT <= least <= most <= 1 + _OVERSHOOT:
        raise UsageError(
            f"float pixels must be from 0 to 1, not from {least:.4g} to {most:.4g}; "
            "divide by 255, or undo their normalisation"
        )
    levels = (floats.clip(0, 1) * 255).round()
    return levels.byte() if is_torch else levels.astype(np.uint8)


def _export_on_gpu(array: Any, gpu: int) -> object:
    """The producer makes the default stream wait for its own, and the library waits for that one.

    Both are streams of the current device, so that must be the array's.
    """
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(array, torch.Tensor):
        with torch.cuda.device(gpu):  # PyTorch remembers a current device of its own.
            return array.__dlpack__(stream=DEFAULT_STREAM)
    return _native.call_on_gpu(gpu, lambda: array.__dlpack__(stream=DEFAULT_STREAM))


def _view_of_tensor(array: Any) -> View:
    kind, index = array.__dlpack_device__()
    if kind in (CUDA, CUDA_MANAGED):
        tensor, gpu = _native.Tensor(_export_on_gpu(array, int(index))), int(index)
    elif kind in (CPU, CUDA_PINNED):
        tensor, gpu = _native.Tensor(array.__dlpack__()), None
    else:
        raise UsageError(
            f"the pixels are on a device of kind {kind}; move them to the host or CUDA"
        )
    if not tensor.holds_bytes():
        raise _not_bytes(array)
    return View(tensor, tensor.address(), tuple(tensor.shape()), tuple(tensor.strides()), gpu)


def view_of(array: object) -> View:
    if isinstance(array, np.ndarray):  # Its own DLPack refuses arrays that are read-only.
        host, writable = array, array.flags.writeable
    elif hasattr(array, "__dlpack__"):
        return _view_of_tensor(array)
    elif hasattr(array, "__array_interface__") or isinstance(array, memoryview):
        host = np.asarray(array)
        writable = host.flags.writeable
    else:
        raise TypeError(f"pixels must be an array or a tensor, not {type(array).__name__}")
    if host.dtype != np.uint8:
        raise _not_bytes(host)
    return View(host, host.ctypes.data, host.shape, host.strides, writable=writable)
