#!/usr/bin/env python3
"""Times the vision operators at 1080p beside OpenCV's counterparts, which get all the cores."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from harness import FFMPEG, PULVINAR, Figures, report, run

Array = Any
BUILD = Path(PULVINAR).resolve().parent.parent
WIDTH, HEIGHT, FRAMES = 1920, 1080, 16
KERNEL = np.arange(25, dtype=np.float32).reshape(5, 5) % 7 + 1


def filtered(frame: Array, change: Callable[[Array], Array]) -> Array:
    """From a video's pixels to a video's pixels, as a stage goes."""
    return cv2.cvtColor(change(cv2.cvtColor(frame, cv2.COLOR_YUV2BGR_I420)), cv2.COLOR_BGR2YUV_I420)


def blur(image: Array) -> Array:
    return cv2.GaussianBlur(image, (13, 13), 2)


def outline(image: Array) -> Array:
    grey = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), (7, 7), 1)
    slope = cv2.magnitude(cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1))
    return cv2.cvtColor(cv2.convertScaleAbs(slope), cv2.COLOR_GRAY2BGR)


def canny(grey: Array) -> Array:
    return cv2.Canny(cv2.GaussianBlur(grey, (5, 5), 0), 40, 100, L2gradient=True)


def radon(grey: Array) -> Array:
    """As OpenCV's extra modules do it, at the size and with the 1,010 angles of Pulvinar."""
    small = cv2.resize(grey, (WIDTH // 2, HEIGHT // 2), interpolation=cv2.INTER_AREA)
    angles = np.linspace(0, 180, 1010, endpoint=False)
    turns = (cv2.getRotationMatrix2D((WIDTH / 4, HEIGHT / 4), angle, 1) for angle in angles)
    turned = (cv2.warpAffine(small, turn, small.shape[::-1]) for turn in turns)
    return [cv2.reduce(image, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S) for image in turned]


def describe(grey: Array, count: int = 1000) -> Array:
    corners = cv2.goodFeaturesToTrack(grey, count, 1e-4, 3, blockSize=5, useHarrisDetector=True)
    keys = [cv2.KeyPoint(float(x), float(y), 4) for x, y in corners[:, 0]]
    return cv2.SIFT_create().compute(grey, keys)[1]


def homography(first: Array, second: Array) -> Array:
    found = [cv2.SIFT_create(3000).detectAndCompute(image, None) for image in (first, second)]
    pairs = cv2.BFMatcher().knnMatch(found[0][1], found[1][1], k=2)
    good = [a for a, b in pairs if a.distance < 0.85 * b.distance]
    starts = np.array([found[0][0][match.queryIdx].pt for match in good])
    ends = np.array([found[1][0][match.trainIdx].pt for match in good])
    return cv2.findHomography(starts, ends, cv2.RANSAC, 3)[0]


def chirplets(signal: Array) -> Array:
    """The direct transform's Fourier transforms and powers, without its peaks."""
    offsets, rates = np.arange(-256, 256), np.arange(-65, 66)[:, None] * 4 / 512**2
    atoms = np.exp(-0.5 * (offsets * 6 / 512) ** 2 - 1j * np.pi * rates * offsets**2)
    atoms, rows = atoms.astype(np.complex64), np.zeros((len(rates), 1024), np.complex64)
    for start in range(0, len(signal) - 512, 128):
        rows[:, :512] = atoms * signal[start : start + 512]
        spectra = cv2.dft(rows.view(np.float32).reshape(-1, 1024, 2), flags=cv2.DFT_ROWS)
        powers = cv2.magnitude(*cv2.split(spectra[:, :512]))
    return powers


class Bench:
    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments, self.folder = arguments, folder
        raw = ["-frames:v", FRAMES, "-s", f"{WIDTH}x{HEIGHT}", "-pix_fmt", "yuv420p"]
        run([*FFMPEG, "-i", arguments.video, *raw, folder / "frames.yuv"])
        self.frames = np.fromfile(folder / "frames.yuv", np.uint8).reshape(FRAMES, -1, WIDTH)
        self.greys = self.frames[:, :HEIGHT]

    def race(self, words: list[object], peer: Callable[[], object], data: Array = None) -> Figures:
        """They take turns, so that a change in the machine's speed touches both alike."""
        file, seconds = self.folder / "input", self.arguments.seconds
        (self.frames if data is None else data).tofile(file)
        ours, theirs = [], []
        for _ in range(self.arguments.rounds):
            place = [file, WIDTH, HEIGHT, self.arguments.device, seconds]
            ours.append(float(run([BUILD / "bin/operator_rate", *place, *words]).output))
            end, times = time.perf_counter() + seconds, list[float]()
            while len(times) < 2 or time.perf_counter() < end:
                start = time.perf_counter()
                peer()
                times.append(1000 * (time.perf_counter() - start))
            theirs.append(statistics.median_low(times))
        ms, opencv_ms = statistics.median(ours), statistics.median(theirs)
        return {"ms": ms, "opencv_ms": opencv_ms, "times_as_fast": opencv_ms / ms}

    def filter(self) -> list[Figures]:
        weights = "; ".join(
            " ".join(f"{weight:.4f}" for weight in row) for row in KERNEL / KERNEL.sum()
        )
        chains: dict[str, tuple[str, Callable[[Array], Array]]] = {
            "blur": ("blur", blur),
            "5x5": (
                f"convolve(v, [{weights}])",
                partial(cv2.filter2D, ddepth=-1, kernel=KERNEL / KERNEL.sum()),
            ),
            "outline": ("outline", outline),
        }
        return [
            {"chain": name}
            | self.race(["filter", "chain", chain], partial(filtered, self.frames[8], peer))
            for name, (chain, peer) in chains.items()
        ]

    def edges(self) -> Figures:
        return self.race(["edges"], lambda: canny(self.greys[8]))

    def hough(self) -> Figures:
        return self.race(
            ["lines"], lambda: cv2.HoughLines(canny(self.greys[8]), 1, np.pi / 180, 324)
        )

    def radon(self) -> Figures:
        return self.race(
            ["lines", "method", "radon"], lambda: radon(self.greys[8]), self.frames[:4]
        )

    def features(self) -> Figures:
        return self.race(["features"], lambda: describe(self.greys[8]))

    def match(self) -> Figures:
        first, second = describe(self.greys[0]), describe(self.greys[8])
        return self.race(["match"], lambda: cv2.BFMatcher().knnMatch(first, second, k=2))

    def register(self) -> Figures:
        return self.race(["register"], lambda: homography(self.greys[0], self.greys[-1]))

    def stitch(self) -> Figures:
        """Three views, each a quarter of a frame on from the last, of one frame enlarged."""
        scene = cv2.resize(cv2.cvtColor(self.frames[0], cv2.COLOR_YUV2BGR_I420), None, fx=2, fy=2)
        views = [scene[500 : 500 + HEIGHT, x : x + WIDTH].copy() for x in (600, 1080, 1560)]
        data = np.stack([cv2.cvtColor(view, cv2.COLOR_BGR2YUV_I420) for view in views])

        def peer() -> None:
            cv2.setRNGSeed(1)
            if cv2.Stitcher_create().stitch(views)[0] != cv2.Stitcher_OK:
                raise SystemExit("OpenCV cannot stitch this footage; give another clip")

        return self.race(["stitch"], peer, data)

    def stereo(self) -> list[Figures]:
        """Neither's time depends much on what the views show."""
        left, right = self.greys[0], np.roll(self.greys[1], -40, 1)
        pairs = np.concatenate([self.frames[:4], np.roll(self.frames[1:5], -40, 2)])
        modes = {"default": cv2.STEREO_SGBM_MODE_SGBM, "3way": cv2.STEREO_SGBM_MODE_SGBM_3WAY}
        matchers = {k: cv2.StereoSGBM_create(0, 128, 5, 200, 800, mode=m) for k, m in modes.items()}
        return [
            {"mode": name}
            | self.race(["stereo", "max-disparity", 127], partial(each.compute, left, right), pairs)
            for name, each in matchers.items()
        ]

    def chirplet(self) -> list[Figures]:
        """A second of sound at 48 kHz."""
        signal = np.random.default_rng(1).normal(size=48_000).astype(np.float32)
        return [
            {"method": method}
            | self.race(["chirplet", "method", method], lambda: chirplets(signal), signal)
            for method in ("direct", "wigner")
        ]


def main() -> None:
    parts = ["filter", "edges", "hough", "radon", "features", "match"]
    parts += ["register", "stitch", "stereo", "chirplet"]
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("video", type=Path, help="real footage, with no cut in its first frames")
    options.add_argument("--device", default="cpu")
    options.add_argument("--rounds", type=int, default=3)
    options.add_argument("--seconds", type=float, default=0.4, help="for each side of a round")
    options.add_argument("--only", nargs="+", choices=parts, default=parts)
    options.add_argument("--save", type=Path, help="write the figures as JSON")
    arguments = options.parse_args()
    run(["cmake", "--build", BUILD, "--target", "operator_rate"])
    print(f"OpenCV {cv2.__version__}, with {cv2.getNumThreads()} threads")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments, Path(folder))
        report({part: getattr(bench, part) for part in parts}, arguments)


if __name__ == "__main__":
    main()
