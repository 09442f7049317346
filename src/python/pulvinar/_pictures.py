"""The library's RGB pixels, as NumPy's or as a DLPack tensor on a GPU."""

from typing import Any, Literal, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pulvinar import _native
from pulvinar._arrays import CUDA, DEFAULT_STREAM
from pulvinar._errors import UsageError

Memory = Literal["host", "device"]

Pictures: TypeAlias = NDArray[np.uint8] | Any
"""Any stands for GpuPixels, so that code which has asked for the host needs no casts."""


def memory_number(keyword: str, memory: object) -> int:
    choices = ("host", "device")  # In Memory's order.
    if memory not in choices:
        raise UsageError(f"{keyword} must be 'host' or 'device', not {memory!r}")
    return choices.index(memory)


class GpuPixels:
    """RGB uint8 pixels on a GPU, which `torch.from_dlpack` or `cupy.from_dlpack` takes in place."""

    shape: tuple[int, ...]

    def __init__(self, native: _native.Pictures, shape: tuple[int, ...], gpu: int) -> None:
        self._native, self.shape, self._gpu = native, shape, gpu

    def __len__(self) -> int:
        return self.shape[0]

    def __dlpack_device__(self) -> tuple[int, int]:
        return CUDA, self._gpu

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("the pixels can only be shared on their GPU; or ask for 'host'")
        # They are complete, so the stream has nothing to wait for.
        return self._native.tensor(len(self.shape) == 4, stream in (None, DEFAULT_STREAM))

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("the pixels are on a GPU; take them with from_dlpack, or ask for 'host'")

    def __repr__(self) -> str:
        return f"<pulvinar.GpuPixels {self.shape} on cuda:{self._gpu}>"


class _HostPixels:
    """Not DLPack, from which NumPy makes a read-only array that PyTorch objects to."""

    def __init__(self, native: _native.Pictures, shape: tuple[int, ...], address: int) -> None:
        self._native = native
        layout = {"shape": shape, "data": (address, False)}
        self.__array_interface__ = {"version": 3, "typestr": "|u1", **layout}


def pictures_of(native: _native.Pictures, *, as_batch: bool) -> Pictures:
    address, count, height, width, gpu = native.fields()
    shape = (count, height, width, 3) if as_batch else (height, width, 3)
    if gpu is None:
        return np.asarray(_HostPixels(native, shape, address))
    return GpuPixels(native, shape, gpu)


def keep_pixels(options: _native.Options, pixels: bool | Memory | None) -> None:
    if pixels:
        options.keep_pixels(memory_number("pixels", "host" if pixels is True else pixels))
