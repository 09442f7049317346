"""Short shots from the corpus, with made-up camera motion, moving cut-outs and graphics."""

from dataclasses import dataclass
from pathlib import Path

import torch
from corpus import DENSITY_SIZE, Corpus, Kind
from graphics import Canvas, Shares, draw_graphics
from views import (
    VIEW_SHAPE,
    VIEW_SIZE,
    Size,
    Tensor,
    centres,
    chance,
    log_uniform,
    look,
    random_poses,
    uniform,
)

SECONDS = 0.9


@dataclass
class Shots:
    """Where a camera looks. Times are seconds, with a row for each shot."""

    corpus: Corpus
    sources: Tensor
    starts: Tensor
    intervals: Tensor  # Seconds from one frame to the next.
    poses: Tensor
    velocities: Tensor  # In half widths and heights a second.
    zooms: Tensor  # The logarithm's change in a second.
    shakes: Tensor

    def nearest_frames(self, times: Tensor) -> Tensor:
        return (times / self.intervals[:, None]).round() * self.intervals[:, None]

    def frames_at(self, times: Tensor) -> Tensor:
        return self.corpus.frames_at(self.sources, self.starts, times)

    def poses_at(self, times: Tensor) -> Tensor:
        since = (times - SECONDS / 2)[..., None]
        wobble = torch.cat([torch.sin(17 * since), torch.sin(11 * since)], -1)
        shift = self.velocities[:, None] * since + self.shakes[:, None] * wobble
        scaled = self.poses[:, None, :, :2] * (self.zooms[:, None, None] * since).exp()[..., None]
        return torch.cat([scaled, (self.poses[:, None, :, 2] + shift)[..., None]], -1)

    def pictures_at(self, times: Tensor) -> Tensor:
        return look(self.corpus.pictures[self.frames_at(times)], self.poses_at(times), VIEW_SIZE)

    def gaze_at(self, times: Tensor, size: Size) -> Tensor:
        """The density of gaze, and the terms of the original picture's centre prior."""
        density = self.corpus.gaze[self.frames_at(times)]
        terms = self.corpus.centre_terms.expand(*times.shape, -1, -1, -1)
        return look(torch.cat([density, terms], 2), self.poses_at(times), size)


def plain_shots(corpus: Corpus, sources: Tensor, starts: Tensor) -> Shots:
    """Whole frames of clips, as they were filmed."""
    count, still = len(sources), torch.zeros(len(sources), 2)
    poses = torch.eye(2, 3).expand(count, 2, 3)
    intervals = 1 / corpus.rates[sources]
    return Shots(corpus, sources, starts, intervals, poses, still, torch.zeros(count), still)


def random_shots(
    corpus: Corpus, sources: Tensor, zooms: tuple[float, float], fastest_pan: float
) -> Shots:
    """Their frame rates are from about 10 to 60 a second."""
    count, rates = len(sources), corpus.rates[sources]
    skipping = (rates / log_uniform(12, 50, count)).round().clamp(min=1)
    intervals = torch.where(rates > 0, skipping / rates, 1 / log_uniform(12, 60, count))
    moves = (torch.rand(count) < torch.where(rates > 0, 0.25, 0.5))[:, None]
    speeds = moves * log_uniform(0.03, 1, count, 1) * fastest_pan
    return Shots(
        corpus,
        sources,
        corpus.random_starts(sources, SECONDS),
        intervals,
        random_poses(corpus.aspects[sources], VIEW_SHAPE, zooms),
        speeds * torch.randn(count, 2) * torch.tensor([1, 0.4]),
        moves[:, 0] * chance(0.3, count) * uniform(-0.3, 0.3, count),
        moves * chance(0.4, count, 1) * uniform(-0.015, 0.015, count, 2),
    )


def onsets(times: Tensor, share: float) -> Tensor:
    """Opacities of layers, of which `share` pop up or fade in, and the others are always there."""
    count = len(times)
    begins = torch.where(chance(share, count, 1), uniform(-0.2, SECONDS, count, 1), -100)
    return ((times - begins) / log_uniform(0.005, 0.4, count, 1)).clamp(0, 1)


def add_cut_outs(pictures: Tensor, times: Tensor, corpus: Corpus) -> Tensor:
    """Pastes things that drew gaze, or the middle of unlabelled footage, and moves them about."""
    count = len(times)
    donors = corpus.draw(count, {Kind.STILLS: 0.65, Kind.UNLABELLED_CLIPS: 0.35})
    frames = corpus.frames_at(donors, corpus.random_starts(donors, SECONDS), times)
    middle = 1e-12 * torch.exp(-8 * corpus.centre_terms[:2].sum(0))
    cell = torch.multinomial((corpus.gaze[frames[:, 0], 0] ** 2 + middle).flatten(1), 1)[:, 0]
    columns, rows = map(centres, DENSITY_SIZE)
    subject = torch.stack([columns[cell % len(columns)], rows[cell // len(columns)]], 1)

    since = (times - SECONDS / 2)[..., None]
    speeds = chance(0.6, count, 1, 1) * log_uniform(0.03, 0.9, count, 1, 1)
    curve = torch.randn(count, 1, 2) * since + torch.randn(count, 1, 2) * since**2
    places = uniform(-0.85, 0.85, count, 1, 2) + speeds * curve
    linear = random_poses(corpus.aspects[donors], VIEW_SHAPE, (0.3, 1.3))[:, None, :, :2]
    shifts = subject[:, None, :, None] - linear @ places[..., None]
    poses = torch.cat([linear.expand(-1, times.shape[1], -1, -1), shifts], -1)

    x, y = map(centres, VIEW_SIZE)
    across, down = x - places[..., :1, None], y[:, None] - places[..., 1:, None]
    radius = (uniform(0.15, 0.4, count) / linear[:, 0, 0, 0].abs()).clamp(max=0.45)
    distance = torch.hypot(across, down / (1.3 * VIEW_SHAPE)) / radius[:, None, None, None]
    opacity = ((1 - distance) * 4).clamp(0, 1) * onsets(times, 0.15)[..., None, None]
    cut_outs = look(corpus.pictures[frames], poses, VIEW_SIZE)
    return torch.lerp(pictures, cut_outs, opacity[:, :, None])


def random_overlays(times: Tensor, graphics: Tensor, lively: float) -> Tensor:
    """`lively` is the share of them that appear during the shot. Fewer scroll."""
    count = len(times)
    chosen = graphics[torch.randint(len(graphics), (count, 1))].expand(*times.shape, -1, -1, -1)
    along = torch.eye(2)[torch.randint(2, (count, 1))]
    velocities = along * chance(lively / 4, count, 1, 1) * uniform(-0.6, 0.6, count, 1, 1)
    poses = torch.eye(2, 3).repeat(*times.shape, 1, 1)
    poses[..., 2] = velocities * (times - SECONDS / 2)[..., None]
    return look(chosen, poses, VIEW_SIZE, "border") * onsets(times, lively)[..., None, None, None]


def overlaid(pictures: Tensor, overlays: Tensor) -> Tensor:
    return torch.addcmul(overlays[:, :, :3], pictures, 1 - overlays[:, :, 3:] / 255)


class Compositor:
    def __init__(self, fonts: Path, count: int) -> None:
        """It draws `count` captions, and as many other graphics."""
        others: Shares = {Canvas.slide: 0.4, Canvas.bars: 0.2, Canvas.logo: 0.4}
        self.others = torch.as_tensor(draw_graphics(fonts, others, count))
        self.captions = torch.as_tensor(draw_graphics(fonts, {Canvas.caption: 1}, count))

    def __call__(self, shots: Shots, times: Tensor) -> tuple[Tensor, Tensor]:
        """The pictures, and the opacity of their captions from 0 to 1."""
        pictures = shots.pictures_at(times)

        def some(share: float) -> Tensor:
            # At least one, and always as many, so that the GPU need not report how many.
            return torch.randperm(len(times))[: max(1, round(share * len(times)))]

        for chosen in (some(0.25), some(0.2)):
            pictures[chosen] = add_cut_outs(pictures[chosen], times[chosen], shots.corpus)
        chosen = some(0.19)
        others = random_overlays(times[chosen], self.others, lively=0.15)
        pictures[chosen] = overlaid(pictures[chosen], others)
        chosen = some(0.16)
        captions = random_overlays(times[chosen], self.captions, lively=0.5)
        pictures[chosen] = overlaid(pictures[chosen], captions)
        opacities = torch.zeros_like(pictures[:, :, 0])
        opacities[chosen] = captions[:, :, 3] / 255
        return pictures, opacities
