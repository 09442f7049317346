#!/usr/bin/env python3
"""Measures how many cameras a detector serves, on every frame and by attention."""

import argparse
import json
from pathlib import Path

from harness import PULVINAR, Figures, copies, count_frames, repeat, run, run_parts

CAMERA_RATE = 30


class DetectorBench:
    def __init__(self, given: argparse.Namespace, folder: Path) -> None:
        self.given, self.folder = given, folder
        self.options = ["--detect", given.model, "--devices", given.devices, "--quiet", "--json"]
        self.options += ["--meta", "/dev/null"]

    def clip(self, times: int) -> Path:
        return repeat(self.given.video, times, self.folder / f"x{times}.mp4")

    def every_frame(self) -> Figures:
        """A long run less a short one."""
        short, long = (
            run([PULVINAR, "run", self.clip(times), *self.options, "--detect-on", "frame"]).seconds
            for times in (1, 1 + self.given.repeats)
        )
        rate = self.given.repeats * count_frames(self.given.video) / (long - short)
        return {"frames_a_second": rate, "cameras": int(rate / CAMERA_RATE)}

    def attention(self) -> Figures:
        cameras = copies(self.clip(1), self.given.cameras)
        paced = ["--realtime", "--model", "novelty", "--detect-budget", self.given.budget]
        summary = json.loads(run([PULVINAR, "run", *cameras, *self.options, *paced]).output)
        looks = [each["detector_inputs"] for each in summary["inputs"]]
        seconds = count_frames(self.given.video) / CAMERA_RATE
        return {
            "cameras": len(cameras),
            "dropped": sum(each["dropped"] for each in summary["inputs"]),
            "p99_ms": 1000 * summary["latency"]["p99"],
            "looks_a_second": sum(looks) / len(looks) / seconds,
            "fewest": min(looks) / seconds,
        }


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("video", type=Path, help="real footage at 30 frames/s, without B-frames")
    options.add_argument("model", type=Path)
    options.add_argument("--devices", default="cuda:0")
    options.add_argument("--repeats", type=int, default=12, help="of the video, in the long run")
    options.add_argument("--cameras", type=int, default=100)
    options.add_argument("--budget", type=float, default=6)
    run_parts(DetectorBench, ["every_frame", "attention"], options)


if __name__ == "__main__":
    main()
