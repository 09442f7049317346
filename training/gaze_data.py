"""Reads stills and clips, with or without recorded gaze."""

import csv
import tarfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import cv2
import numpy as np

Array = Any
STORED_SIZE = (432, 288)
NO_POINTS = np.zeros((0, 2))


@dataclass
class Footage:
    """A clip, or a still as a clip of one frame."""

    name: str
    frames: Array  # RGB, stretched to STORED_SIZE.
    aspect: float
    rate: float
    points: list[Array]  # Each frame's fixations, as shares of its width and height.


def in_parallel(read: Callable[[Any], Footage], items: Iterable[Any]) -> list[Footage]:
    with ThreadPoolExecutor() as pool:
        return list(pool.map(read, items))


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def decode_picture(name: object, data: bytes) -> Array:
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    if picture is None:
        raise SystemExit(f"cannot read {name} as a picture")
    return picture


def stored(picture: Array) -> Array:
    shrinks = picture.shape[1] > STORED_SIZE[0]
    method = cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    return cv2.cvtColor(cv2.resize(picture, STORED_SIZE, interpolation=method), cv2.COLOR_BGR2RGB)


def on_screen(points: Array, width: int, height: int) -> Array:
    shares = points / (width, height)
    return shares[((shares >= 0) & (shares < 1)).all(1)]


def still(name: str, picture: Array, pixels: Array = NO_POINTS) -> Footage:
    height, width = picture.shape[:2]
    points = on_screen(pixels, width, height)
    return Footage(name, stored(picture)[None], width / height, 0, [points])


def read_stimuli(folder: Path) -> dict[str, bytes]:
    if (folder / "stimuli").is_dir():
        return {path.name: path.read_bytes() for path in (folder / "stimuli").iterdir()}
    with tarfile.open(folder / "stimuli.tar.gz") as archive:
        return {Path(m.name).name: f.read() for m in archive if (f := archive.extractfile(m))}


def read_stills(folder: Path) -> list[Footage]:
    """A folder of stills as `pulvinar eval` takes it."""
    points = defaultdict(list)
    for row in read_table(folder / "fixations.csv"):
        if row.get("order") != "0":  # The first is where the eye was before the picture came.
            points[row["image"]].append((float(row["x"]), float(row["y"])))
    files = read_stimuli(folder)
    return in_parallel(
        lambda name: still(name, decode_picture(name, files[name]), np.array(points[name])),
        sorted(points),
    )


def read_video(path: Path) -> Footage:
    video, frames = cv2.VideoCapture(str(path)), []
    while video.grab():
        frames.append(stored(video.retrieve()[1]))
    if not frames:
        raise SystemExit(f"cannot read {path} as a video")
    aspect = video.get(cv2.CAP_PROP_FRAME_WIDTH) / video.get(cv2.CAP_PROP_FRAME_HEIGHT)
    rate = video.get(cv2.CAP_PROP_FPS)
    return Footage(path.stem, np.array(frames), aspect, rate, [NO_POINTS] * len(frames))


def read_videos(folder: Path) -> list[Footage]:
    return in_parallel(read_video, sorted(folder.iterdir()))


def read_fixations(folder: Path, clip: dict[str, str]) -> list[Array]:
    """Those of each frame of a row of `clips.csv`."""
    path = folder / "fixations" / f"{clip['clip']}.csv"
    if not (rows := read_table(path)):
        raise SystemExit(f"{path} has no fixation")
    table = np.array(
        [[float(r[key]) for key in ("start_ms", "duration_ms", "x", "y")] for r in rows]
    )
    start, end = table[:, 0], table[:, 0] + table[:, 1]
    times = 1000 * (np.arange(int(clip["frames"])) + 0.5) / float(Fraction(clip["fps"]))
    size = int(clip["width"]), int(clip["height"])
    return [on_screen(table[(start <= now) & (now < end), 2:], *size) for now in times]


def read_clips(folder: Path) -> list[Footage]:
    """A folder of clips as `pulvinar eval` takes it."""

    def read(clip: dict[str, str]) -> Footage:
        video, points = read_video(folder / clip["file"]), read_fixations(folder, clip)
        if len(video.frames) != len(points):
            raise SystemExit(f"{clip['file']} has {len(video.frames)} frames, not {len(points)}")
        rate = float(Fraction(clip["fps"]))
        return Footage(clip["clip"], video.frames, video.aspect, rate, points)

    return in_parallel(read, read_table(folder / "clips.csv"))


def read_contact_sheets(folder: Path, seed: int) -> list[Footage]:
    """Pictures without gaze, six to a sheet, so that small ones are seen at their own size."""
    paths = sorted(p for p in folder.rglob("*") if p.suffix.lower() in (".jpg", ".jpeg", ".png"))
    order = np.random.default_rng(seed).permutation(len(paths))

    def tile(index: int) -> Array:
        picture = decode_picture(paths[index], paths[index].read_bytes())
        side = min(picture.shape[:2])
        top, left = ((length - side) // 2 for length in picture.shape[:2])
        square = picture[top : top + side, left : left + side]
        return cv2.resize(square, (STORED_SIZE[0] // 3,) * 2, interpolation=cv2.INTER_AREA)

    return in_parallel(
        lambda six: still("", np.vstack([np.hstack([tile(i) for i in row]) for row in six])),
        order[: len(order) // 6 * 6].reshape(-1, 2, 3),
    )


def deal_folds(sets: list[list[str]], cameras: list[list[str]], folds: int) -> dict[str, int]:
    """Divides each set's clips about equally, and keeps those of each of `cameras` together."""
    for lists, where in (sets, "--clips"), (cameras, "--same-camera"):
        if repeated := [name for name, count in Counter(chain(*lists)).items() if count > 1]:
            raise SystemExit(f"{where} has more than one clip named {repeated[0]}")
    for camera in cameras:
        if not any(set(camera) <= set(names) for names in sets):
            raise SystemExit(f"no folder of --clips has all of {','.join(camera)}")
    fold_of: dict[str, int] = {}
    for names in sets:
        groups = [camera for camera in cameras if camera[0] in names]
        groups += [[name] for name in names if name not in chain(*cameras)]
        sizes = [0] * folds
        for group in sorted(groups, key=len, reverse=True):
            fold = sizes.index(min(sizes))
            sizes[fold] += len(group)
            fold_of.update(dict.fromkeys(group, fold))
    return fold_of
