"""Frames of made-up shots, labelled by the teacher."""

from dataclasses import dataclass

import torch
from backbones import STEPS, Backbones
from gallery import Gallery, Kind
from network import LAGS
from shots import Compositor, random_shots
from teacher import Readouts, backbone_times
from torch.nn import functional
from views import Tensor, luma_of

SHARES = {
    Kind.STILLS: 0.36,
    Kind.CLIPS: 0.26,
    Kind.UNLABELLED_STILLS: 0.1,
    Kind.UNLABELLED_CLIPS: 0.28,
}


@dataclass
class Lessons:
    pictures: Tensor
    changes: Tensor  # Of luma at half size, since each of the lags.
    maps: Tensor  # By each readout.
    folds: Tensor  # Of their clips, or -1.


def half_luma(pictures: Tensor) -> Tensor:
    return functional.avg_pool2d(luma_of(pictures)[..., 0, :, :], 2)


def label_shots(
    backbones: Backbones, readouts: Readouts, gallery: Gallery, compositor: Compositor, count: int
) -> tuple[Tensor, ...]:
    shots = random_shots(gallery, gallery.draw(count, SHARES), (0.6, 1.7), fastest_pan=1)
    times = backbone_times(shots)
    earlier = times[:, 1::2, None] - torch.tensor(LAGS) * shots.intervals[:, None, None]
    frames = compositor(shots, torch.cat([times, earlier.flatten(1)], 1))
    seen, past = frames.split([2 * STEPS, len(LAGS) * STEPS], 1)
    pictures = seen[:, 1::2]
    changes = half_luma(pictures)[:, :, None] - half_luma(past).unflatten(1, (STEPS, -1))
    return (
        pictures.round().byte().flatten(0, 1),
        changes.half().flatten(0, 1),
        readouts.label(backbones(seen).flatten(0, 1)).half(),
        gallery.fold_of[shots.sources].repeat_interleave(STEPS),
    )


def prepare_lessons(
    backbones: Backbones,
    readouts: Readouts,
    gallery: Gallery,
    compositor: Compositor,
    count: int,
    batch: int,
) -> Lessons:
    """`batch` is in shots. The lessons fill most of a GPU, so they are written in place."""
    rounds, columns = count // (batch * STEPS), []
    for index in range(rounds):
        parts = label_shots(backbones, readouts, gallery, compositor, batch)
        if index == 0:
            columns = [part.new_empty(rounds, *part.shape) for part in parts]
        for column, part in zip(columns, parts, strict=True):
            column[index] = part
    return Lessons(*(column.flatten(0, 1) for column in columns))
