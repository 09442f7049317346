#!/usr/bin/env python3
"""Fits the fusion on clips that each network has not seen, and writes the model files."""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from gaze_data import read_fixations, read_table
from model_file import write_with_fusion
from network import CELL
from torch.nn import functional
from views import Tensor, centres

ANALYSIS_SIDE = 320
BLUR_SIGMA, BLUR_RADIUS = 2, 6
SAMPLES_A_SECOND = 5


@dataclass
class Clip:
    """Frames x rows x columns each. `gaze` sums to one in each frame."""

    data_set: str
    fold: int
    appearance: Tensor
    moving: Tensor
    gaze: Tensor


def run_for_cells(program: Path, video: Path, options: list[str], frames: list[int]) -> Tensor:
    with tempfile.TemporaryDirectory() as folder:
        output = ["--size", str(ANALYSIS_SIDE), "--maps", f"{folder}/maps.npy", "--quiet"]
        subprocess.run([program, "run", video, *options, *output], check=True)
        maps = torch.from_numpy(np.load(f"{folder}/maps.npy", mmap_mode="r")[frames])
    return functional.adaptive_avg_pool2d(maps, [round(side / CELL) for side in maps.shape[1:]])


def blurred(cells: Tensor) -> Tensor:
    window, edges = (2 * BLUR_RADIUS + 1,) * 2, cv2.BORDER_REPLICATE
    frames = [cv2.GaussianBlur(c, window, BLUR_SIGMA, borderType=edges) for c in cells.numpy()]
    return torch.from_numpy(np.array(frames))


def measure_clip(
    program: Path, folder: Path, row: dict[str, str], fold: int, network: Path
) -> Clip:
    points, video = read_fixations(folder, row), folder / row["file"]
    step = max(1, round(Fraction(row["fps"]) / SAMPLES_A_SECOND))
    frames = [frame for frame in range(0, len(points), step) if len(points[frame])]
    appearance = run_for_cells(program, video, ["--model", str(network)], frames).log()
    speeds = run_for_cells(program, video, ["--model", "classic", "--pathway", "dynamic"], frames)
    grid, extent = speeds.shape[1:], ((0, 1), (0, 1))
    bins = [np.histogram2d(*points[frame].T[::-1], grid, extent)[0] for frame in frames]
    gaze = torch.from_numpy(np.array([counts / counts.sum() for counts in bins])).float()
    return Clip(folder.name, fold, appearance, blurred(speeds) / CELL, gaze)


class Weights(NamedTuple):
    """As kernels::GazeWeights describes them."""

    appearance: Tensor
    still: Tensor
    still_knee: Tensor
    moving: Tensor
    moving_knee: Tensor
    moving_share: Tensor
    pull_across: Tensor
    pull_down: Tensor
    centre_height: Tensor
    centre_share: Tensor
    centre_sharpness: Tensor


# The static pathway is not fitted. With a weight of 0 it need not run, which saves its time.
START = (1, 0, 0, 0.3, -4, 0, 2, 2, 0, -2, 2)


def weights_of(parameters: Tensor) -> Weights:
    """Keeps each within its range."""
    free = Weights(*parameters)
    return free._replace(
        still_knee=free.still_knee.exp(),
        moving_knee=free.moving_knee.exp(),
        moving_share=free.moving_share.exp(),
        centre_share=free.centre_share.sigmoid(),
    )


def densities_of(weights: Weights, clip: Clip) -> Tensor:
    """Frames x cells."""
    y, x = map(centres, clip.gaze.shape[1:])
    pull = (
        weights.pull_across * x**2 + weights.pull_down * (y[:, None] - weights.centre_height) ** 2
    )
    knee = weights.moving_knee + weights.moving_share * clip.moving.mean((1, 2), keepdim=True)
    logits = (
        weights.appearance * clip.appearance
        + weights.moving * torch.log1p(clip.moving / knee)
        - pull
    )
    centre_bias = (-weights.centre_sharpness * pull).flatten().softmax(0)
    return torch.lerp(logits.flatten(1).softmax(1), centre_bias, weights.centre_share)


def likelihood(weights: Weights, clip: Clip) -> Tensor:
    """The logarithm of a fixation's, on average."""
    return ((densities_of(weights, clip) + 1e-12).log() * clip.gaze.flatten(1)).sum(1).mean()


def fit(clips: list[Clip]) -> Tensor:
    """Makes the recorded fixations as likely as it can, with all data sets weighing alike."""
    sizes = Counter(clip.data_set for clip in clips)
    start = torch.tensor(START)
    parameters = start.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([parameters], max_iter=40, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = 1e-3 * ((parameters - start) ** 2).sum()  # Keeps an idle knee from wandering off.
        for clip in clips:
            total = total - likelihood(weights_of(parameters), clip) / sizes[clip.data_set]
        total.backward()
        return total

    optimiser.step(loss)
    return torch.stack(weights_of(parameters.detach()))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--clips", type=Path, nargs="+", required=True, help="as in training")
    options.add_argument("--networks", type=Path, required=True, help="the folder that it wrote")
    options.add_argument("--program", type=Path, default=Path("build/bin/pulvinar"))
    arguments = options.parse_args()
    fold_of_clip = json.loads((arguments.networks / "folds.json").read_text())

    def network_file(name: str) -> Path:
        return Path(arguments.networks, f"{name}.network.safetensors")

    def write(name: str, seen: list[Clip]) -> None:
        path, fusion = arguments.networks / f"{name}.safetensors", fit(seen)
        write_with_fusion(path, network_file(name), fusion)
        print(path, [round(weight, 3) for weight in fusion.tolist()], flush=True)

    clips = []
    for folder in arguments.clips:
        for row in read_table(folder / "clips.csv"):
            fold = fold_of_clip[row["clip"]]
            network = network_file(f"fold{fold}")
            clips.append(measure_clip(arguments.program, folder, row, fold, network))
    for fold in sorted({clip.fold for clip in clips}):
        write(f"fold{fold}", [clip for clip in clips if clip.fold != fold])
    write("all", clips)


if __name__ == "__main__":
    main()
