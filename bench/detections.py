#!/usr/bin/env python3
"""Compares the detections in pictures with those of ONNX Runtime in Python.

It needs NumPy, Pillow and onnxruntime. Pictures are scaled by Pillow's bilinear filter, which is
the program's too.
"""

import argparse
import json
import os
from pathlib import Path
from typing import Any

import numpy as np
from harness import PULVINAR, run
from PIL import Image

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

Array = Any
STRIDES = (8, 16, 32)
CONFIDENCE = 0.9


def cell_boxes(values: Array, strides: tuple[int, ...], size: tuple[int, int]) -> Array:
    """Centres and sizes, from the values of a grid's cells."""
    cells = np.array(
        [(x, y, s) for s in strides for y in range(size[1] // s) for x in range(size[0] // s)]
    )
    return np.hstack([values[:, :2] + cells[:, :2], np.exp(values[:, 2:4])]) * cells[:, 2:]


def candidates(kind: str, outputs: dict[str, Array], size: tuple[int, int]) -> tuple[Array, Array]:
    if kind == "yolox":
        (rows,) = outputs.values()
        return cell_boxes(rows, STRIDES, size), rows[:, 4] * rows[:, 5:].max(1)
    if kind == "yunet":
        boxes = [cell_boxes(outputs[f"bbox_{s}"], (s,), size) for s in STRIDES]
        scores = [np.sqrt(outputs[f"cls_{s}"] * outputs[f"obj_{s}"])[:, 0] for s in STRIDES]
        return np.vstack(boxes), np.concatenate(scores)
    chances = np.exp(outputs["logits"])
    return outputs["pred_boxes"] * (size * 2), chances[:, :-1].max(1) / chances.sum(1)


def detect(kind: str, model: Path, file: Path, size: tuple[int, int]) -> tuple[Array, Array]:
    """Corners and confidences, before any suppression."""
    picture = Image.open(file).convert("RGB")
    scale = min(size[0] / picture.width, size[1] / picture.height)
    scaled = (round(picture.width * scale), round(picture.height * scale))
    fitted = size if kind == "detr" else scaled
    canvas = Image.new("RGB", size, (0, 0, 0) if kind == "yunet" else (114, 114, 114))
    canvas.paste(picture.resize(fitted, Image.Resampling.BILINEAR))
    levels = np.asarray(canvas, np.float32)
    if kind == "detr":
        levels = (levels / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    else:
        levels = levels[..., ::-1]
    session = onnxruntime.InferenceSession(model)
    images = levels.transpose(2, 0, 1)[None].astype(np.float32)
    results = session.run(None, {session.get_inputs()[0].name: images})
    names = [output.name for output in session.get_outputs()]
    boxes, scores = candidates(kind, {n: r[0] for n, r in zip(names, results, strict=True)}, size)
    corners = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2])
    return (corners / (fitted * 2) * (picture.size * 2)).clip(0, picture.size * 2), scores


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("kind", choices=["yolox", "yunet", "detr"])
    options.add_argument("model", type=Path)
    options.add_argument("size", help="of the network's input, as WxH")
    options.add_argument("pictures", type=Path, nargs="+")
    given = options.parse_args()
    width, height = map(int, given.size.split("x"))
    errors, missed = [], 0
    for file in given.pictures:
        command = [PULVINAR, "run", file, "--detect", given.model, "--detect-size", given.size]
        record = json.loads(run([*command, "--detect-on", "frame", "--meta", "-", "-q"]).output)
        corners, scores = detect(given.kind, given.model, file, (width, height))
        missed += scores.max() > CONFIDENCE and not record["objects"]
        for each in record["objects"]:
            ours = (each["x"], each["y"], each["x"] + each["width"], each["y"] + each["height"])
            apart = np.abs(corners - ours).max(1)
            nearest = (apart + 100 * np.abs(scores - each["confidence"])).argmin()
            errors.append((apart[nearest], abs(scores[nearest] - each["confidence"])))
    pixels, confidence = np.max(errors, axis=0)
    print(f"{len(errors)} objects, within {pixels:.2f} pixels and {confidence:.3f} in confidence")
    close = np.mean([apart <= 1 for apart, _ in errors])
    print(f"{close:.0%} are within a pixel; {missed} pictures have none, and should have")


if __name__ == "__main__":
    main()
