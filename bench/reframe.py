#!/usr/bin/env python3
"""Measures the recorded gaze that `pulvinar reframe` keeps beside a centre crop, and its jerk."""

import json

import numpy as np
from gaze_clips import Array, Clip, mean_row, parser, print_row, read_clips
from harness import PULVINAR, run

JUMP = 0.1  # Of the width, in one frame.


def share_kept(clip: Clip, corners: Array, extent: Array) -> float:
    """Each fixation counts once for every frame that it lasts."""
    places = np.concatenate([clip.gaze_at(frame) - corner for frame, corner in enumerate(corners)])
    return float(((places >= 0) & (places < extent)).all(axis=1).mean())


def measure(clip: Clip, aspect: str) -> dict[str, float]:
    reframe = [PULVINAR, "reframe", clip.video, "--model", clip.model, "--aspect", aspect, "-q"]
    records = [json.loads(line) for line in run([*reframe, "--meta", "-"]).output.splitlines()]
    picture = np.array([records[0]["width"], records[0]["height"]])
    extent = np.array([records[0]["crop"]["width"], records[0]["crop"]["height"]]) / picture
    corners = np.array([[r["crop"]["x"], r["crop"]["y"]] for r in records]) / picture

    jumps = np.abs(np.diff(corners, axis=0, prepend=corners[:1])).max(axis=1) > JUMP
    shots = np.split(corners, np.flatnonzero(jumps | [record["cut"] for record in records]))
    steps, jerks = (np.concatenate([np.diff(shot, n, axis=0) for shot in shots]) for n in (1, 3))
    jerks = np.linalg.norm(jerks, axis=1) * clip.rate**3
    return {
        "kept": share_kept(clip, corners, extent),
        "centre keeps": share_kept(clip, np.tile((1 - extent) / 2, (len(records), 1)), extent),
        "still": float((steps == 0).all(axis=1).mean()),
        "jerk": float(np.sqrt(np.mean(jerks**2))),
        "peak jerk": float(jerks.max()),
    }


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--aspect", default="9:16")
    arguments = options.parse_args()
    rows = []
    for clip in read_clips(arguments):
        rows.append(measure(clip, arguments.aspect))
        print_row(clip.name, rows[-1])
    mean = mean_row(rows)
    print_row("Mean", {**mean, "fewer lost": 1 - (1 - mean["kept"]) / (1 - mean["centre keeps"])})


if __name__ == "__main__":
    main()
