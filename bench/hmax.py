#!/usr/bin/env python3
"""Measures HMAX's accuracy on Caltech 101 and COIL-100, and its time a picture beside PyTorch's."""

import argparse
import importlib.util
import json
import statistics
import struct
from pathlib import Path

import numpy as np
from harness import PULVINAR, Figures, run, run_parts

SIZE = (186, 140)  # A 4:3 picture, as the paper's webcam gives.


class Bench:
    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments, self.folder = arguments, folder
        self.model = folder / "model.safetensors"
        self.device = arguments.devices.split(",")[0]

    def train(self, data: Path, *options: object) -> Figures:
        command = [PULVINAR, "train", "hmax", data, "-o", self.model, "-y", "--quiet", "--json"]
        result: Figures = json.loads(
            run([*command, "--devices", self.arguments.devices, *options]).output
        )
        return result

    def score(self, data: Path, *options: object) -> Figures:
        """The mean accuracy of a class, in percent. Each seed has its own split and dictionary."""
        seeds = range(1, self.arguments.seeds + 1)
        runs = [self.train(data, "--seed", seed, *options) for seed in seeds]
        scores = [100 * result["mean_class_accuracy"] for result in runs]
        spread = {"deviation": statistics.stdev(scores)} if len(scores) > 1 else {}
        return {"percent": statistics.mean(scores), **spread, "tests": runs[0]["scored_images"]}

    def caltech(self) -> list[Figures]:
        data, tests = self.arguments.data / "caltech101", self.arguments.most_tests
        return [
            {"model": name, "per_class": count}
            | self.score(data, "--per-class", count, "--most-tests", tests, *options)
            for name, options in {"base": [], "full": ["--full"]}.items()
            for count in (15, 30)
        ]

    def coil(self) -> list[Figures]:
        data = self.arguments.data / "coil100"
        return [
            {"patches": patches, "per_class": count}
            | self.score(data, "--per-class", count, "--patches", patches)
            for count in (15, 8)
            for patches in (30, 120)
        ]

    def speed(self) -> list[Figures]:
        """Upload, features and download, without decoding, the SVM or the first batch."""
        pixels = noisy_stripes(32 if self.device == "cpu" else 128)
        data = write_idx(pixels, 16, self.folder / "stripes")
        rows = []
        for name, options in {"full": ["--full"], "base": []}.items():
            rate = self.train(data, "--holdout", 0, *options)["stages"]["features"]["per_second"]
            rows.append({"model": name, "ms": 1000 / rate})
        if importlib.util.find_spec("torch"):
            from hmax_torch import compare

            peer = compare(self.model, pixels, SIZE, self.device)
            fastest = min(value for key, value in peer.items() if key.endswith("_ms"))
            rows[-1] |= peer | {"times_as_fast": fastest / rows[-1]["ms"]}
        return rows


def noisy_stripes(count: int) -> bytes:
    """Upright and level in turn. No kernel's time depends on what a picture shows."""
    random = np.random.default_rng(1)
    axes = np.meshgrid(np.arange(SIZE[0]), np.arange(SIZE[1]))
    waves = np.array([np.sin(axes[i % 2] * random.uniform(0.6, 1.1)) for i in range(count)])
    return bytes((128 + 60 * waves + random.uniform(-60, 60, waves.shape)).astype(np.uint8))


def write_idx(pixels: bytes, times: int, folder: Path) -> Path:
    folder.mkdir()
    count = times * len(pixels) // (SIZE[0] * SIZE[1])
    images = struct.pack(">4I", 0x803, count, SIZE[1], SIZE[0]) + pixels * times
    labels = struct.pack(">2I", 0x801, count) + b"\0\1" * (count // 2)
    (folder / "train-images-idx3-ubyte").write_bytes(images)
    (folder / "train-labels-idx1-ubyte").write_bytes(labels)
    return folder


def main() -> None:
    parts = ["speed", "coil", "caltech"]
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="a folder that holds caltech101/ and coil100/")
    options.add_argument("--devices", default="cpu", help="such as cuda:0; PyTorch gets the first")
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument("--most-tests", type=int, default=50, help="of each class of Caltech 101")
    run_parts(Bench, parts, options)


if __name__ == "__main__":
    main()
