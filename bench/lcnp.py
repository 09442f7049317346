#!/usr/bin/env python3
"""Measures the neural pyramid's error on MNIST, and how fast it trains."""

import argparse
import json
import statistics
from pathlib import Path

from harness import PULVINAR, Figures, run, run_parts


class Bench:
    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments, self.model = arguments, folder / "model.safetensors"

    def train(self, *options: object) -> Figures:
        command = [PULVINAR, "train", "lcnp", self.arguments.mnist, "-o", self.model, "-y"]
        devices = ["--devices", self.arguments.devices]
        result: Figures = json.loads(
            run([*command, "--quiet", "--json", *devices, *options]).output
        )
        return result

    def score(self, seeds: int, *options: object) -> Figures:
        """The error on the test set, in percent."""
        runs = [self.train("--seed", seed, *options) for seed in range(1, seeds + 1)]
        errors = [100 * (1 - result["accuracy"]) for result in runs]
        spread = {"least": min(errors), "most": max(errors)} if seeds > 1 else {}
        rate = statistics.median(map(pictures_per_second, runs))
        return {"percent": statistics.mean(errors), **spread, "pictures_per_second": rate}

    def speed(self) -> list[Figures]:
        """One epoch, without loading or scoring. The paper's batch is 16."""
        brief = ["--epochs", 1, "--most-tests", 1]
        return [
            {"batch": batch, "pictures_per_second": pictures_per_second(result)}
            for batch in (16, 64)
            for result in [self.train(*brief, "--batch", batch)]
        ]

    def error(self) -> Figures:
        return self.score(self.arguments.seeds)

    def plain(self) -> Figures:
        return self.score(1, "--plain", "--epochs", 35)

    def long(self) -> Figures:
        return self.score(1, "--epochs", 100)


def pictures_per_second(result: Figures) -> float:
    return float(result["stages"]["training"]["per_second"])


def main() -> None:
    parts = ["speed", "error", "plain", "long"]
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("mnist", type=Path, help="a folder with MNIST's four IDX files")
    options.add_argument("--devices", default="cpu", help="such as cuda:0, or cuda:0,cuda:1")
    options.add_argument("--seeds", type=int, default=3, help="for the error with the defaults")
    run_parts(Bench, parts, options)


if __name__ == "__main__":
    main()
