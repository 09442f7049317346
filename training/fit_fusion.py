#!/usr/bin/env python3
"""Fits the fusion on clips that each network has not seen, and writes the model files."""

import argparse
import json
import subprocess
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from gaze_data import Sample, fold_of_clips, read_clips, read_table
from network import CELL, Network, Tensor, to_cells
from safetensors.torch import save_file
from torch.nn import functional

ANALYSIS_SIDE = 320
BLUR_SIGMA, BLUR_RADIUS = 2, 6
FORMAT = {"format": "pulvinar-gaze", "version": "1"}


@dataclass
class Clip:
    """Frames x rows x columns each. `gaze` sums to one in each frame."""

    fold: int
    appearance: Tensor
    still: Tensor
    moving: Tensor
    gaze: Tensor


def classic_cells(
    program: Path, video: Path, pathway: str, frames: list[int], grid: Tensor
) -> Tensor:
    with tempfile.TemporaryDirectory() as folder:
        options = [
            "--model",
            "classic",
            "--size",
            str(ANALYSIS_SIDE),
            "--pathway",
            pathway,
            "--quiet",
        ]
        subprocess.run(
            [program, "run", video, *options, "--maps", f"{folder}/maps.npy"], check=True
        )
        maps = torch.from_numpy(np.load(f"{folder}/maps.npy", mmap_mode="r")[frames])
    cells = functional.adaptive_avg_pool2d(maps, grid).numpy()
    window = (2 * BLUR_RADIUS + 1,) * 2
    blurred = [
        cv2.GaussianBlur(c, window, BLUR_SIGMA, borderType=cv2.BORDER_REPLICATE) for c in cells
    ]
    return torch.from_numpy(np.array(blurred))


def measure_clip(
    program: Path, video: Path, samples: list[Sample], fold: int, network: Network
) -> Clip:
    rows, columns = (round(side / CELL) for side in samples[0].picture.shape[:2])
    pictures = [cv2.resize(sample.picture, (CELL * columns, CELL * rows)) for sample in samples]
    with torch.no_grad():
        appearance = network(
            to_cells(torch.from_numpy(np.array(pictures)).permute(0, 3, 1, 2).float())
        )
    bins = [
        np.histogram2d(*s.points.T[::-1], (rows, columns), ((0, 1), (0, 1)))[0] for s in samples
    ]
    gaze = torch.from_numpy(np.array([counts / counts.sum() for counts in bins])).float()
    frames = [sample.frame for sample in samples]
    still, moving = (
        classic_cells(program, video, p, frames, (rows, columns)) for p in ("static", "dynamic")
    )
    return Clip(fold, appearance, still, moving / CELL, gaze)


def weights_of(parameters: Tensor) -> Tensor:
    """In the order of kernels::GazeWeights. The knees and the share are fitted as logarithms."""
    positive = torch.tensor([0, 0, 1, 0, 1, 1, 0, 0, 0], dtype=torch.bool)
    return torch.where(positive, parameters.exp(), parameters)


def logits_of(weights: Tensor, clip: Clip) -> Tensor:
    appearance, still, still_knee, moving, knee, share, across, down, height = weights
    y, x = ((2 * torch.arange(cells) + 1) / cells - 1 for cells in clip.gaze.shape[1:])
    mean_motion = clip.moving.mean((1, 2), keepdim=True)
    return (
        appearance * clip.appearance
        + still * torch.log1p(clip.still / still_knee)
        + moving * torch.log1p(clip.moving / (knee + share * mean_motion))
        - across * x**2
        - down * (y[:, None] - height) ** 2
    )


def fit(clips: list[Clip]) -> Tensor:
    """Makes the recorded fixations as likely as it can, with all clips weighing alike."""
    start = torch.tensor([1, 0, -2, 0.5, -4, 0, 1, 1, 0])
    parameters = start.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([parameters], max_iter=40, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = 1e-3 * ((parameters - start) ** 2).sum()  # Keeps an idle knee from wandering off.
        for clip in clips:
            likelihood = logits_of(weights_of(parameters), clip).flatten(1).log_softmax(1)
            total = total - (likelihood * clip.gaze.flatten(1)).sum(1).mean() / len(clips)
        total.backward()
        return total

    optimiser.step(loss)
    return weights_of(parameters.detach())


def read_network(path: Path) -> Network:
    network = Network()
    network.load_state_dict(torch.load(path))
    network.eval()
    return network


def checksum(tensors: dict[str, Tensor], metadata: dict[str, str]) -> str:
    parts = [f"{key}\0{value}\0".encode() for key, value in sorted(metadata.items())]
    for name in sorted(tensors):
        values = tensors[name].detach().cpu().numpy()
        parts += [f"{name}\0".encode(), np.array(values.shape, "<i8").tobytes(), values.tobytes()]
    return f"{zlib.crc32(b''.join(parts)):08x}"


def write_model(network: Network, fusion: Tensor, path: Path) -> None:
    layers = json.dumps([layer._asdict() for layer in network.layers], separators=(",", ":"))
    tensors, metadata = {**network.tensors(), "fusion": fusion}, {**FORMAT, "layers": layers}
    save_file(tensors, path, {**metadata, "crc32": checksum(tensors, metadata)})
    print(path, [round(weight, 3) for weight in fusion.tolist()])


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--clips", type=Path, required=True, help="as given to train_network.py")
    options.add_argument("--networks", type=Path, required=True, help="the folder that it wrote")
    options.add_argument("--program", type=Path, default=Path("build/bin/pulvinar"))
    arguments = options.parse_args()

    folds = len(list(arguments.networks.glob("fold*.pt")))
    networks = [read_network(arguments.networks / f"fold{fold}.pt") for fold in range(folds)]
    samples = read_clips(arguments.clips, ANALYSIS_SIDE)
    files = {row["clip"]: row["file"] for row in read_table(arguments.clips / "clips.csv")}
    clips = []
    for name, fold in fold_of_clips(samples, folds).items():
        print(f"{name} is left out of fold{fold}", flush=True)
        own = [sample for sample in samples if sample.clip == name]
        clips.append(
            measure_clip(
                arguments.program, arguments.clips / files[name], own, fold, networks[fold]
            )
        )

    for fold, network in enumerate(networks):
        others = [clip for clip in clips if clip.fold != fold]
        write_model(network, fit(others), arguments.networks / f"fold{fold}.safetensors")
    everything = read_network(arguments.networks / "all.pt")
    write_model(everything, fit(clips), arguments.networks / "all.safetensors")


if __name__ == "__main__":
    main()
