"""All the training footage, on the GPU."""

import enum
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from gaze_data import Array, Footage
from views import Tensor, centres

DENSITY_SIZE = (108, 72)
GAZE_SIGMA = 0.014  # As a share of the width: a little under a degree, in the usual set-up.
POOLED_SECONDS = 0.1  # A frame has few viewers, so it also counts its neighbours' fixations.


class Kind(enum.Enum):
    STILLS = enum.auto()
    CLIPS = enum.auto()
    UNLABELLED_STILLS = enum.auto()
    UNLABELLED_CLIPS = enum.auto()


@dataclass
class DataSet:
    name: str
    kind: Kind
    footage: list[Footage]


def densities(footage: Footage) -> Array:
    """Each frame's sums to one, or to zero if it has no fixation."""
    x, y = ((np.arange(length) + 0.5) / length for length in DENSITY_SIZE)

    def blurred(points: Array) -> Array:
        across = np.exp(-0.5 * ((x - points[:, :1]) / GAZE_SIGMA) ** 2)
        down = np.exp(-0.5 * ((y - points[:, 1:]) / (GAZE_SIGMA * footage.aspect)) ** 2)
        return down.T @ across

    own = np.array([blurred(points) for points in footage.points], np.float32)
    reach = round(POOLED_SECONDS * footage.rate)
    pooled = np.array([own[max(i - reach, 0) : i + reach + 1].sum(0) for i in range(len(own))])
    return pooled / np.maximum(pooled.sum((1, 2), keepdims=True), 1e-9)


class Corpus:
    """A source is an index of `footage`, and a frame an index of `pictures` and `gaze`."""

    def __init__(self, sets: list[DataSet], fold_of_clip: dict[str, int]) -> None:
        def column(values: Any) -> Tensor:
            return torch.tensor(list(values))

        self.sets = sets
        self.footage = [footage for each in sets for footage in each.footage]
        self.set_of = column(i for i, each in enumerate(sets) for _ in each.footage)
        self.fold_of = column(
            fold_of_clip[f.name] if s.kind == Kind.CLIPS else -1 for s in sets for f in s.footage
        )
        self.aspects = column(float(f.aspect) for f in self.footage)
        self.rates = column(float(f.rate) for f in self.footage)
        self.lengths = column(len(f.frames) for f in self.footage)
        self.firsts = self.lengths.cumsum(0) - self.lengths
        pictures = torch.cat([torch.as_tensor(f.frames) for f in self.footage])
        self.pictures = pictures.permute(0, 3, 1, 2).contiguous()
        self.gaze = torch.cat([torch.as_tensor(densities(f)) for f in self.footage])[:, None]
        x, y = centres(DENSITY_SIZE[0]), centres(DENSITY_SIZE[1])[:, None]
        self.centre_terms = torch.stack(torch.broadcast_tensors(x**2, y**2, y))

    def draw(self, count: int, shares: dict[Kind, float]) -> Tensor:
        """Sources. The sets of one kind weigh alike, and so do long and short clips."""
        kinds = [each.kind for each in self.sets]
        weights = [shares.get(s.kind, 0) / kinds.count(s.kind) / len(s.footage) for s in self.sets]
        return torch.multinomial(torch.tensor(weights)[self.set_of], count, replacement=True)

    def frames_at(self, sources: Tensor, starts: Tensor, times: Tensor) -> Tensor:
        """`times` has a row of seconds for each source, counted from its frame `starts`."""
        frames = starts[:, None] + (times * self.rates[sources, None]).round().long()
        last = self.lengths[sources, None] - 1
        return self.firsts[sources, None] + frames.clamp(min=0).minimum(last)

    def random_starts(self, sources: Tensor, seconds: float) -> Tensor:
        """Frames that have about so much of their clip after them."""
        room = (self.lengths[sources] - seconds * self.rates[sources]).clamp(min=1)
        return (torch.rand(len(sources)) * room).long()
