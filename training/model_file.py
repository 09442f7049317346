"""Writes gaze models, as docs/formats.md describes them."""

import json
import zlib
from pathlib import Path

import numpy as np
import torch
from network import LAGS, Network
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from views import Tensor

# In the order of kernels::GazeWeights.
NETWORK_ALONE = (1.0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0)


def checksum(tensors: dict[str, Tensor], metadata: dict[str, str]) -> str:
    parts = [f"{key}\0{value}\0".encode() for key, value in sorted(metadata.items())]
    for name in sorted(tensors):
        values = tensors[name].numpy()
        parts += [f"{name}\0".encode(), np.array(values.shape, "<i8").tobytes(), values.tobytes()]
    return f"{zlib.crc32(b''.join(parts)):08x}"


def write(path: Path, tensors: dict[str, Tensor], metadata: dict[str, str]) -> None:
    save_file(tensors, path, {**metadata, "crc32": checksum(tensors, metadata)})


def write_network(path: Path, network: Network) -> None:
    """As a model whose fusion adds nothing."""
    lists = {"layers": [layer._asdict() for layer in network.layers], "lags": LAGS}
    metadata = {key: json.dumps(items, separators=(",", ":")) for key, items in lists.items()}
    tensors = {**network.tensors(), "fusion": torch.tensor(NETWORK_ALONE, device="cpu")}
    write(path, tensors, {"format": "pulvinar-gaze", "version": "2", **metadata})


def write_with_fusion(path: Path, network_file: Path, fusion: Tensor) -> None:
    with safe_open(network_file, "pt") as file:
        metadata = {key: value for key, value in file.metadata().items() if key != "crc32"}
    write(path, {**load_file(network_file), "fusion": fusion}, metadata)
