#!/usr/bin/env python3
"""Measures the vision operators against ground truth, beside OpenCV where it has the same."""

import argparse
import json
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from harness import FFMPEG, PULVINAR, Figures, run, run_parts

Array = Any
SEQUENCES = ("graf", "boat", "leuven")
NEAR = 2.5  # Pixels within which two corners are the same.


def mapped(homography: Array, points: Array) -> Array:
    points = np.asarray(points, np.float64).reshape(-1, 1, 2)
    return cv2.perspectiveTransform(points, np.asarray(homography, np.float64))[:, 0]


def corner_error(found: Array, truth: Array, shape: tuple[int, ...]) -> float:
    corners = [(x, y) for x in (0, shape[1] - 1) for y in (0, shape[0] - 1)]
    return float(np.linalg.norm(mapped(found, corners) - mapped(truth, corners), axis=1).mean())


def indices_of(points: list[Figures]) -> Array:
    """In a record the first pixel's centre is (0.5, 0.5)."""
    return np.array([(point["x"], point["y"]) for point in points]) - 0.5


def repeatability(first: Array, second: Array, truth: Array, shape: tuple[int, ...]) -> float:
    there = mapped(truth, first)
    there = there[((there >= 0) & (there < shape[::-1])).all(1)]
    return float((np.linalg.norm(there[:, None] - second, axis=2).min(1) < NEAR).mean())


def precision(starts: Array, ends: Array, truth: Array) -> float:
    return float((np.linalg.norm(mapped(truth, starts) - ends, axis=1) < NEAR).mean())


def sift_matches(images: list[Array], count: int) -> tuple[list[Array], Array, Array]:
    found = [cv2.SIFT_create(count).detectAndCompute(image, None) for image in images]
    points = [np.array([key.pt for key in keys]) for keys, _ in found]
    pairs = cv2.BFMatcher().knnMatch(found[0][1], found[1][1], k=2)
    good = np.array([(a.queryIdx, a.trainIdx) for a, b in pairs if a.distance < 0.8 * b.distance])
    return points, points[0][good[:, 0]], points[1][good[:, 1]]


class Bench:
    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments, self.folder = arguments, folder

    def records(self, *words: object) -> list[Figures]:
        text = run([PULVINAR, *words, "--devices", self.arguments.devices, "-qy", "--json"]).output
        return [json.loads(part) for part in text.replace('\n{"', '\n\0{"').split("\0")]

    def saved(self, name: str, image: Array) -> Path:
        cv2.imwrite(str(self.folder / name), image)
        return self.folder / name

    def pairs(self) -> list[tuple[Figures, list[Path], list[Array], Array]]:
        found = []
        for name in SEQUENCES:
            folder = self.arguments.data / "registration" / name
            for other in (2, 3):
                files = [folder / "img1.png", folder / f"img{other}.png"]
                images = [cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for file in files]
                truth = np.loadtxt(folder / f"H1to{other}.txt")
                found.append(({"sequence": name, "image": other}, files, images, truth))
        return found

    def filmed(self, views: list[Array], size: tuple[int, int]) -> Path:
        """A clip of the boat, through a homography for each frame, with noise and compression."""
        scene = cv2.imread(str(self.arguments.data / "registration/boat/img1.png"), 0)
        random = np.random.default_rng(1)
        for index, view in enumerate(views):
            frame = cv2.warpPerspective(scene, view, size, flags=cv2.INTER_CUBIC)
            self.saved(f"f{index:03}.png", frame + random.normal(0, 2, frame.shape))
        frames = ["-i", self.folder / "f%03d.png", "-frames:v", len(views), "-pix_fmt", "yuv420p"]
        run([*FFMPEG, *frames, "-crf", 18, self.folder / "filmed.mp4"])
        return self.folder / "filmed.mp4"

    def edges(self) -> list[Figures]:
        every = ["-vf", "select=not(mod(n\\,100)),format=gray", "-fps_mode", "passthrough"]
        run([*FFMPEG, "-i", self.arguments.video, *every, "-frames:v", 5, self.folder / "e%d.png"])
        rows = []
        for sharp in (False, True):
            scores = []
            for file in sorted(self.folder.glob("e?.png")):
                self.records("edges", file, "-o", self.folder / "out.png", *["--sharp"] * sharp)
                grey, ours = (cv2.imread(str(f), 0) for f in (file, self.folder / "out.png"))
                grey = grey if sharp else cv2.GaussianBlur(grey, (5, 5), 0)
                both = ours, cv2.Canny(grey, 40, 100, L2gradient=True)
                shares = [
                    (cv2.dilate(b, np.ones((3, 3)))[a > 0] > 0).mean()
                    for a, b in (both, both[::-1])
                ]
                scores.append(2 * shares[0] * shares[1] / sum(shares))
            rows.append({"sharp": sharp, "frames": len(scores), "worst_f_score": min(scores)})
        return rows

    def lines(self) -> list[Figures]:
        """Three lines of contrast 100, 1 to 3 pixels wide, in each of ten pictures of 640x480."""
        y, x = np.mgrid[:480, :640] + 0.5
        rows = []
        for method, noise in (("hough", 10), ("hough", 25), ("radon", 25), ("radon", 60)):
            random, errors = np.random.default_rng(2), []
            for _ in range(10):
                angles = np.radians(random.uniform(0, 180) + np.array([0, 50, 110]))
                normals = np.stack([np.cos(angles), np.sin(angles)], 1)
                middles = random.uniform((200, 150), (440, 330), (3, 2))
                image = np.zeros(x.shape)
                for width, normal, middle in zip((1, 2, 3), normals, middles, strict=True):
                    off = np.abs((x - middle[0]) * normal[0] + (y - middle[1]) * normal[1])
                    image = np.maximum(image, np.clip(width / 2 + 0.5 - off, 0, 1))
                file = self.saved("lines.png", 80 + 100 * image + random.normal(0, noise, x.shape))
                found = self.records("lines", file, "--method", method, "--count", 3)[0]
                for angle, normal, middle in zip(angles, normals, middles, strict=True):
                    misses = [(90.0, 999.0)]
                    for line in found["stages"]["lines"]:
                        ends = indices_of([line["start"], line["end"]]) + 0.5
                        turn = abs((line["angle"] - np.degrees(angle) + 90) % 180 - 90)
                        misses.append((turn, np.abs((ends - middle) @ normal).max()))
                    errors.append(min(misses))
            degrees, pixels = np.max(errors, 0)
            rows.append(
                {"method": method, "noise": noise, "worst_degrees": degrees, "worst_pixels": pixels}
            )
        return rows

    def features(self) -> list[Figures]:
        rows = []
        for name, files, images, truth in self.pairs():
            corners = [
                indices_of(r["stages"]["features"])
                for f in files
                for r in self.records("features", f)
            ]
            matches = self.records("features", files[0], "--match", files[1])[0]["matches"]
            starts, ends = (indices_of([m[side] for m in matches]) for side in ("first", "second"))
            points, *theirs = sift_matches(images, 1000)
            rows.append(
                name
                | {
                    "repeatability": repeatability(corners[0], corners[1], truth, images[1].shape),
                    "sift_repeatability": repeatability(
                        points[0], points[1], truth, images[1].shape
                    ),
                    "matches": len(matches),
                    "precision": precision(starts, ends, truth),
                    "sift_precision": precision(theirs[0], theirs[1], truth),
                }
            )
        return rows

    def tracks(self) -> list[Figures]:
        """The camera moves 1.6 pixels, and turns 0.1 degree, a frame."""
        views = []
        for index in range(100):
            view = np.vstack([cv2.getRotationMatrix2D((425, 340), index / 10, 1), (0, 0, 1)])
            view[:2, 2] -= (80 + 1.5 * index, 120 + 0.6 * index)
            views.append(view)
        starts: dict[int, Array] = {}
        drifts: dict[int, list[float]] = {1: [], 10: [], 50: [], 99: []}
        for record in self.records("features", self.filmed(views, (480, 360))):
            corners = record["stages"]["features"]
            in_scene = mapped(np.linalg.inv(views[record["frame"]]), indices_of(corners))
            for corner, place in zip(corners, in_scene, strict=True):
                drift = np.linalg.norm(place - starts.setdefault(corner["id"], place))
                drifts.get(corner["age"], []).append(float(drift))
        return [
            {"age": age, "tracks": len(d), "median": np.median(d), "p99": np.percentile(d, 99)}
            for age, d in drifts.items()
        ]

    def register(self) -> list[Figures]:
        rows = []
        for name, files, images, truth in self.pairs():
            found = {
                "refined": self.records("register", *files)[0]["homography"],
                "coarse": self.records("register", *files, "--coarse")[0]["homography"],
                "sift": cv2.findHomography(*sift_matches(images, 0)[1:], cv2.RANSAC, 3)[0],
            }
            rows.append(
                name | {k: corner_error(h, truth, images[0].shape) for k, h in found.items()}
            )
        return rows

    def stitch(self) -> Figures:
        """A pan by 1.6 frames' widths. The error is that of its last frame, seen from its first."""
        views = [
            np.array([[1, 0, -4.3 * i], [0, 1, -200 - 0.4 * i], [0, 0, 1]]) for i in range(120)
        ]
        clip = self.filmed(views, (320, 240))
        kept = self.records("stitch", clip, "-o", self.folder / "wide.png")[0]["views"]
        found = np.linalg.inv(kept[0]["homography"]) @ kept[-1]["homography"]
        truth = views[0] @ np.linalg.inv(views[-1])
        return {"views": len(kept), "corner_error": corner_error(found, truth, (240, 320))}

    def stereo(self) -> list[Figures]:
        """Percentages of the known pixels that are off by more than 1."""
        rows = []
        for name, files, scale, count in (
            ("tsukuba", ("im3.png", "im4.png", "disp3.pgm"), 16, 16),
            ("teddy", ("im2.png", "im6.png", "disp2.png"), 4, 64),
        ):
            left, right, known = (self.arguments.data / "stereo" / name / file for file in files)
            truth = cv2.imread(str(known), 0) / scale
            result = self.folder / "left.pfm"
            self.records("stereo", left, right, "--max-disparity", count, "-o", result)
            # Padded, or else OpenCV gives nothing for the first columns.
            wide = [
                np.pad(cv2.imread(str(f), 0), ((0, 0), (count, 0)), "edge") for f in (left, right)
            ]
            theirs = cv2.StereoSGBM_create(0, count, 5, 200, 800).compute(*wide)[:, count:] / 16
            maps = {"ours": cv2.imread(str(result), cv2.IMREAD_UNCHANGED), "sgbm": theirs}
            bad = {k: 100 * (np.abs(m - truth)[truth > 0] > 1).mean() for k, m in maps.items()}
            rows.append({"pair": name} | bad)
        return rows

    def chirplet(self) -> list[Figures]:
        """Twenty chirps of 1,024 samples at 8 kHz, with rates of up to 16 kHz/s, in white noise."""
        time, file = (np.arange(1024) - 512) / 8000, self.folder / "chirp.txt"
        rows = []
        for method in ("direct", "wigner"):
            for decibels in (10, 0, -6):
                random, errors = np.random.default_rng(3), []
                for _ in range(20):
                    middle, rate = random.uniform(1400, 2600), random.uniform(-16000, 16000)
                    tone = np.sqrt(2) * np.cos(2 * np.pi * (middle + rate * time / 2) * time)
                    np.savetxt(file, tone + random.normal(0, 10 ** (-decibels / 20), time.size))
                    options = ["--method", method, "--sample-rate", 8000]
                    best = self.records("chirplet", file, *options)[0]["chirps"][0]
                    frequency = middle + rate * (best["time"] + time[0])
                    errors.append((best["frequency"] - frequency, best["rate"] - rate))
                hertz, slope = np.sqrt(np.mean(np.square(errors), 0))
                rows.append(
                    {"method": method, "snr": decibels, "rms_hz": hertz, "rms_hz_a_second": slope}
                )
        return rows


def main() -> None:
    parts = ["edges", "lines", "features", "tracks", "register", "stitch", "stereo", "chirplet"]
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("video", type=Path, help="real footage")
    options.add_argument("data", type=Path, help="a folder that holds registration/ and stereo/")
    options.add_argument("--devices", default="cpu")
    run_parts(Bench, parts, options)


if __name__ == "__main__":
    main()
