"""Clips with recorded gaze, in a folder as `pulvinar eval` takes it, with plain tables."""

import argparse
import csv
import json
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

Array = Any


@dataclass
class Clip:
    name: str
    video: Path
    model: str
    rate: float
    fixations: Array  # Start and end in seconds, then x and y as shares of the picture.

    def gaze_at(self, frame: int) -> Array:
        """Where the viewers look in the middle of a frame."""
        now = (frame + 0.5) / self.rate
        return self.fixations[(self.fixations[:, 0] <= now) & (now < self.fixations[:, 1]), 2:]


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_clip(folder: Path, row: dict[str, str], model: str) -> Clip:
    table = read_table(folder / "fixations" / f"{row['clip']}.csv")
    start, duration, x, y = (
        np.array([float(fixation[key]) for fixation in table])
        for key in ("start_ms", "duration_ms", "x", "y")
    )
    x, y = x / int(row["width"]), y / int(row["height"])
    on_screen = (x >= 0) & (x < 1) & (y >= 0) & (y < 1)
    fixations = np.stack([start / 1000, (start + duration) / 1000, x, y], axis=1)[on_screen]
    return Clip(row["clip"], folder / row["file"], model, float(Fraction(row["fps"])), fixations)


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("folder", type=Path)
    options.add_argument("--models", nargs="+", default=["gaze"], help="dealt to the clips in turn")
    options.add_argument(
        "--folds", type=Path, help="cross-validate the models in training's folder"
    )
    return options


def read_clips(arguments: argparse.Namespace) -> list[Clip]:
    folder = arguments.folder

    def model_for(index: int, clip: str) -> str:
        if not arguments.folds:
            return str(arguments.models[index % len(arguments.models)])
        fold = json.loads((arguments.folds / "folds.json").read_text())[clip]
        return str(arguments.folds / f"fold{fold}.safetensors")

    rows = read_table(folder / "clips.csv")
    return [read_clip(folder, row, model_for(i, row["clip"])) for i, row in enumerate(rows)]


def print_row(label: str, figures: dict[str, float]) -> None:
    cells = ", ".join(f"{name} {value:.3f}" for name, value in figures.items())
    print(f"{label:16} {cells}", flush=True)


def mean_row(rows: list[dict[str, float]]) -> dict[str, float]:
    return {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
