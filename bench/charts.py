#!/usr/bin/env python3
"""Draws a chart of the figures that cpu.py and gpu.py saved."""

import argparse
import json
from pathlib import Path
from typing import Any

from harness import Figures
from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

PLAIN = FuncFormatter(lambda value, _: f"{value:,g}")


def cost_by_size(axes: Any, cpu: Figures, gpu: Figures) -> None:
    lines = [
        (cpu, "model_ms", "CPU"),
        (gpu, "host_to_host_ms", "GPU, one frame, host to host"),
        (gpu, "model_ms", "GPU, batched"),
    ]
    for figures, key, label in lines:
        pixels = [row["width"] * row["height"] for row in figures["model"]]
        axes.loglog(pixels, [row[key] for row in figures["model"]], "o-", label=label)
    named = [row for row in cpu["model"] if row["height"] != 240]  # Too near its neighbour.
    axes.set_xticks(
        [row["width"] * row["height"] for row in named],
        [f"{row['width']}\n×{row['height']}" for row in named],
    )
    axes.set(title="The whole model", xlabel="Analysis size", ylabel="Milliseconds a frame")
    axes.legend(frameon=False, loc="upper left")


def cost_by_streams(axes: Any, cpu: Figures, gpu: Figures) -> None:
    ticks: set[int] = set()
    for figures, colour, label in [(cpu, "C0", "CPU"), (gpu, "C2", "GPU")]:
        if rows := figures.get("streams"):
            counts, costs = zip(*((row["streams"], 1000 / row["fps"]) for row in rows), strict=True)
            axes.semilogx(counts, costs, "o-", color=colour, label=label)
            ticks.update(counts)
    axes.set_xticks(sorted(ticks), sorted(ticks))
    axes.margins(y=0.5)
    axes.set(title="1080p files to metadata", xlabel="Files", ylabel="Milliseconds a frame", ylim=0)
    axes.legend(frameon=False)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    for name in ("cpu", "gpu", "chart"):
        options.add_argument(name, type=Path)
    arguments = options.parse_args()
    cpu, gpu = (json.loads(path.read_text()) for path in (arguments.cpu, arguments.gpu))

    rcParams.update({"axes.spines.top": False, "axes.spines.right": False, "font.size": 9})
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    left, right = figure.subplots(1, 2)
    cost_by_size(left, cpu, gpu)
    cost_by_streams(right, cpu, gpu)
    for axes in (left, right):
        axes.grid(alpha=0.3)
        axes.xaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_major_formatter(PLAIN)
    figure.savefig(arguments.chart, dpi=110, metadata={"Software": None})


if __name__ == "__main__":
    main()
