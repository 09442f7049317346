#!/usr/bin/env python3
"""The figures of AVC: accuracy on Caltech 101, speed, and the agreement of devices."""

import argparse
import json
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import PULVINAR, Figures, report, run

BUILD = Path(PULVINAR).parent.parent
TABLE_5 = Path(__file__).parent.parent / "examples/table5.avc"
CLASSES = ["Faces", "Motorbikes", "airplanes"]
BACKGROUND = "BACKGROUND_Google"
METHODS: dict[str, list[object]] = {
    "genetic": ["--search", "genetic"],
    "random": ["--search", "random"],
    "table5": ["--program", TABLE_5],
}


def train(data: Path, name: str, model: Path, *options: object) -> Figures:
    """Trains on 50 images a class, and scores on the rest."""
    split = ["--classes", f"{name},{BACKGROUND}", "--per-class", 50]
    cost = run([PULVINAR, "train", "avc", data, *split, *options, "-qyo", model, "--json"])
    return {**json.loads(cost.output), "processor_seconds": cost.processor_seconds}


def spread(values: list[float]) -> str:
    deviation = statistics.stdev(values) if len(values) > 1 else 0
    return f"{100 * statistics.mean(values):.1f} ± {100 * deviation:.1f}"


def accuracy(arguments: argparse.Namespace, model: Path) -> list[Figures]:
    rows = []
    for method in arguments.methods:
        options = [*METHODS[method], "--devices", arguments.devices]
        for name in CLASSES:
            seeds = range(1, arguments.seeds + 1)
            runs = [train(arguments.data, name, model, *options, "--seed", seed) for seed in seeds]
            rows.append(
                {
                    "method": method,
                    "class": name,
                    "right_at_equal_error": spread([1 - each["eer"] for each in runs]),
                    "worst": 100 * min(1 - each["eer"] for each in runs),
                    "auc": spread([each["auc"] for each in runs]),
                    "seconds": statistics.mean(each["seconds"] for each in runs),
                    "processor_seconds": statistics.mean(r["processor_seconds"] for r in runs),
                }
            )
    return rows


def rate(devices: str, side: int, cells: int, seconds: float) -> Figures:
    program = BUILD / "bin/avc_rate"
    if not program.exists():
        run(["cmake", "--build", BUILD, "--target", "avc_rate"])
    words = run([program, TABLE_5, devices, side, cells, seconds]).output.split()
    names = ["per_second_with_upload", "per_second", "processor_ms"]
    return {**dict(zip(names, map(float, words[:3]), strict=True)), "digest": words[3]}


def speed(devices: str) -> list[Figures]:
    """With 4 cells at 1024, and 16 at 4096, the pyramid's levels are octaves."""
    shapes = [(64, 16), (256, 16), (512, 16), (1024, 16), (1024, 4), (2048, 16), (4096, 16)]
    return [{"side": s, "cells": c, **rate(devices, s, c, seconds=1)} for s, c in shapes]


def agreement(arguments: argparse.Namespace, model: Path) -> list[Figures]:
    """Against one CPU: the descriptors of Table 5 at 1024x1024, and the file from a search."""

    def results(devices: str) -> tuple[str, bytes]:
        train(arguments.data, CLASSES[0], model, "--candidates", 50, "--devices", devices)
        return rate(devices, 1024, 4, seconds=0)["digest"], model.read_bytes()

    expected = results("cpu")
    first = arguments.devices.split(",")[0]
    others = [arguments.devices, "cpu,cpu"] + ([] if first == "auto" else [f"{first},{first},cpu"])
    rows = []
    for devices in dict.fromkeys(others):
        same = [a == b for a, b in zip(results(devices), expected, strict=True)]
        rows.append({"devices": devices, "same_descriptors": same[0], "same_model": same[1]})
    return rows


def main() -> None:
    names = ["speed", "agreement", "accuracy"]
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="Caltech 101's folder of class folders")
    options.add_argument("--devices", default="auto")
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    options.add_argument("--only", nargs="+", choices=names, default=names)
    options.add_argument("--save", type=Path, help="write the figures as JSON")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.safetensors"
        parts: dict[str, Callable[[], Any]] = {
            "speed": lambda: speed(arguments.devices),
            "agreement": lambda: agreement(arguments, model),
            "accuracy": lambda: accuracy(arguments, model),
        }
        report(parts, arguments)


if __name__ == "__main__":
    main()
