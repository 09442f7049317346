"""Frames of made-up shots, labelled by the teacher."""

from dataclasses import dataclass

import torch
from backbone import STEPS, Backbone
from corpus import Corpus, Kind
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
# No picture with recorded gaze has a caption, so the teacher neglects them. People look at text 11
# times more than at other regions of its size (Cerf, Frady and Koch, Journal of Vision, 2009).
TEXT_GAIN = 11
NEW_TEXT_GAIN = 3 * TEXT_GAIN  # Our own choice, for a caption that has just appeared.


@dataclass
class LabelledFrames:
    pictures: Tensor
    changes: Tensor  # Of luma at half size, since each of the lags.
    maps: Tensor  # By each readout.
    folds: Tensor  # Of their clips, or -1.


def half_luma(pictures: Tensor) -> Tensor:
    return functional.avg_pool2d(luma_of(pictures)[..., 0, :, :], 2)


def with_captions(logits: Tensor, opacities: Tensor, earlier: Tensor) -> Tensor:
    """Adds gaze on captions to each readout's map: at most as much as on all the rest."""
    now, before = (
        functional.adaptive_avg_pool2d(o, logits.shape[-2:]) for o in (opacities, earlier)
    )
    area, earlier_area = (o.mean((1, 2), keepdim=True) for o in (now, before))
    odds = TEXT_GAIN * area + (NEW_TEXT_GAIN - TEXT_GAIN) * (area - earlier_area).relu()
    density = functional.avg_pool2d(now, 3, 1, 1).flatten(1)
    added = odds[:, 0].clamp(max=1) * functional.normalize(density, p=1)
    return (logits.flatten(2).softmax(2) + added[:, None]).log().view_as(logits)


def label_shots(
    backbone: Backbone, readouts: Readouts, corpus: Corpus, compositor: Compositor, count: int
) -> tuple[Tensor, ...]:
    shots = random_shots(corpus, corpus.draw(count, SHARES), (0.6, 1.7), fastest_pan=1)
    times = backbone_times(shots)
    earlier = times[:, 1::2, None] - torch.tensor(LAGS) * shots.intervals[:, None, None]
    frames, captions = compositor(shots, torch.cat([times, earlier.flatten(1)], 1))
    counts = [2 * STEPS, len(LAGS) * STEPS]
    seen, past = frames.split(counts, 1)
    seen_captions, past_captions = captions.split(counts, 1)
    pictures = seen[:, 1::2]
    changes = half_luma(pictures)[:, :, None] - half_luma(past).unflatten(1, (STEPS, -1))
    maps = with_captions(
        readouts(backbone(seen).flatten(0, 1)),
        seen_captions[:, 1::2].flatten(0, 1),
        past_captions.unflatten(1, (STEPS, -1))[:, :, -1].flatten(0, 1),
    )
    return (
        pictures.round().byte().flatten(0, 1),
        changes.half().flatten(0, 1),
        maps.half(),
        corpus.fold_of[shots.sources].repeat_interleave(STEPS),
    )


def label_frames(
    backbone: Backbone,
    readouts: Readouts,
    corpus: Corpus,
    compositor: Compositor,
    count: int,
    batch: int,
) -> LabelledFrames:
    """`batch` is in shots. The frames fill most of a GPU, so they are written in place."""
    rounds, columns = count // (batch * STEPS), []
    for index in range(rounds):
        parts = label_shots(backbone, readouts, corpus, compositor, batch)
        if index == 0:
            columns = [part.new_empty(rounds, *part.shape) for part in parts]
        for column, part in zip(columns, parts, strict=True):
            column[index] = part
    return LabelledFrames(*(column.flatten(0, 1) for column in columns))
