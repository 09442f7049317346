#!/usr/bin/env python3
"""Measures runs on short files and on photographs, and how a run grows with the cores."""

import argparse
import itertools
import os
from functools import partial
from pathlib import Path

from harness import FFMPEG, PULVINAR, Command, Figures, medians, repeat, run, run_parts

FILES, FRAMES = 400, 60
SHAPES = ["1920x1080", "1280x720", "1080x1920", "640x360"]
CODECS = {
    "h264.mp4": "libx264 -preset veryfast",
    "hevc.mp4": "libx265 -preset ultrafast -x265-params log-level=0",
    "vp9.webm": "libvpx-vp9 -deadline realtime -cpu-used 8 -crf 36 -b:v 0",
}
CORES = sorted(os.sched_getaffinity(0))


class FilesBench:
    def __init__(self, given: argparse.Namespace, folder: Path) -> None:
        self.given, self.folder = given, folder
        self.clips = given.clips or folder
        self.clips.mkdir(exist_ok=True)

    def make(self, name: str, options: str) -> Path:
        path: Path = self.clips / name
        if not path.exists():
            run([*FFMPEG, "-i", self.given.video, "-an", *options.split(), path])
        return path

    def clip(self, size: str, kind: str) -> Path:
        options = f"-frames:v {FRAMES} -s {size} -aspect {size.replace('x', ':')}"
        return self.make(f"{size}-{kind}", f"{options} -c:v {CODECS[kind]}")

    def link(self, name: str, files: list[Path], count: int) -> Path:
        folder = self.folder / name
        folder.mkdir()
        for number, file in zip(range(count), itertools.cycle(files)):
            (folder / f"{number}{file.suffix}").symlink_to(file.resolve())
        return folder

    def analyse(self, given: Path, devices: str | None = None, name: object = "out") -> Command:
        options = ["--devices", devices or self.given.devices, "--quiet", "--overwrite"]
        return [PULVINAR, "run", given, "--meta", self.folder / f"{name}.jsonl", *options]

    def many(self, name: str, files: list[Path]) -> Figures:
        cost = run(self.analyse(self.link(name, files, FILES)))
        return {"files": FILES, "frames_a_second": FILES * FRAMES / cost.seconds}

    def alike(self) -> Figures:
        return self.many("alike", [self.clip(SHAPES[0], "h264.mp4")])

    def mixed(self) -> Figures:
        return self.many("mixed", [self.clip(size, kind) for size in SHAPES for kind in CODECS])

    def one(self) -> Figures:
        """Seconds from start to exit."""
        clip = self.clip(SHAPES[0], "h264.mp4")
        choices = {"auto", "cpu", self.given.devices}
        timers = {each: partial(seconds, self.analyse(clip, each)) for each in sorted(choices)}
        return medians(5, **timers)

    def photographs(self) -> list[Figures]:
        """Beside one FFmpeg for each core, which only decodes."""
        rows = []
        for size in ("4000x3000", "1920x1080"):
            # Grain gives them the two bits a pixel of a camera's JPEGs.
            picture = f"-frames:v 1 -vf scale={size},noise=c0s=9 -pix_fmt yuvj420p -q:v 2 -ss"
            files = [self.make(f"{size}-{at}.jpg", f"{picture} {at}") for at in range(3)]
            count = self.given.photographs
            folder = self.link(size, files, count)
            decode = [*FFMPEG, "-threads", 1, "-i", folder / "%d.jpg", "-frames:v"]
            alone = run(*[[*decode, count // len(CORES), "-f", "null", "-"]] * len(CORES))
            ours = run(self.analyse(folder))
            rates = {"a_second": count / ours.seconds, "decoding_alone": count / alone.seconds}
            rows.append({"size": size, **rates, "share": alone.seconds / ours.seconds})
        return rows

    def cores(self) -> list[Figures]:
        """Beside as many separate runs, each on one core, which is the most that the host gives."""
        clip = repeat(self.clip(SHAPES[-1], "h264.mp4"), 10, self.folder / "part.mp4")
        rows = []
        for count in (n for n in (1, 2, 4, 8, 16) if n <= len(CORES)):
            whole = self.analyse(repeat(clip, count, self.folder / "whole.mp4"), "cpu")
            parts = [pinned(self.analyse(clip, "cpu", core), [core]) for core in CORES[:count]]
            one_run = seconds(pinned(whole, CORES[:count]))
            separate = run(*parts).seconds
            frames = 10 * FRAMES * count
            rows.append({"cores": count, "fps": frames / one_run, "separate": frames / separate})
        return rows


def seconds(command: Command) -> float:
    return run(command).seconds


def pinned(command: Command, cores: list[int]) -> Command:
    return ["taskset", "-c", ",".join(map(str, cores)), *command]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("video", type=Path, help="real footage of 1920x1080, at least 5 s long")
    options.add_argument("--devices", default="cuda:0")
    options.add_argument("--photographs", type=int, default=10_000)
    options.add_argument("--clips", type=Path, help="keep the inputs that it makes in this folder")
    run_parts(FilesBench, ["alike", "mixed", "one", "photographs", "cores"], options)


if __name__ == "__main__":
    main()
