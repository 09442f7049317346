"""A large model of gaze: small readouts on the frozen backbone."""

from dataclasses import dataclass

import torch
from backbone import GRID, STEPS, Backbone, frame_times
from corpus import Corpus, Kind
from shots import SECONDS, Shots, plain_shots, random_shots
from torch import nn
from torch.nn import functional
from views import Tensor, chance, recolour, uniform

MAP_SIZE = (3 * GRID[0], 3 * GRID[1])
WIDTH = 64
DROPOUT = 0.3
WEIGHT_DECAY = 2.0
STILLS_IN_BATCH = 72
CLIPS_IN_BATCH = 24  # There are few clips, and more of their frames would overfit the readouts.


@dataclass
class Examples:
    """Frames with gaze."""

    features: Tensor  # In 8 bits.
    gaze: Tensor  # As from Shots.gaze_at.
    sources: Tensor


def divergence(logits: Tensor, density: Tensor) -> Tensor:
    """Kullback-Leibler, for each map."""
    density = density.flatten(-2)
    return (torch.xlogy(density, density) - density * logits.flatten(-2).log_softmax(-1)).sum(-1)


def backbone_times(shots: Shots) -> Tensor:
    return shots.nearest_frames(frame_times().expand(len(shots.sources), -1))


def gather_examples(
    backbone: Backbone, corpus: Corpus, kind: Kind, count: int, batch: int
) -> Examples:
    """From `count` shots: all the steps of a clip's, and one of a still's."""
    parts = []
    for index in range(count // batch):
        shots = random_shots(corpus, corpus.draw(batch, {kind: 1}), (0.7, 1.4), fastest_pan=0.4)
        times = backbone_times(shots)
        pictures = shots.pictures_at(times)
        # One picture of all its frames, so that they change alike.
        strips = recolour(pictures.transpose(1, 2).flatten(2, 3), uniform(0.7, 1.2, batch, 1, 1, 1))
        features = backbone(strips.unflatten(2, (times.shape[1], -1)).transpose(1, 2))
        kept = slice(None) if kind == Kind.CLIPS else slice(index % STEPS, index % STEPS + 1)
        gaze = shots.gaze_at(times[:, 1::2][:, kept], MAP_SIZE)
        sources = shots.sources.repeat_interleave(gaze.shape[1])
        packed = features[:, kept].flatten(0, 1).to(torch.float8_e4m3fn).view(torch.uint8)
        parts.append((packed, gaze.flatten(0, 1), sources))
    return Examples(*(torch.cat(column) for column in zip(*parts, strict=True)))


class Readouts(nn.Module):
    """Gives a map of logits for each readout. Readout 0 learns from stills alone, readout 1 + k
    also from all clips but those of fold k, and the last from everything."""

    def __init__(self, features: int, sets: int, folds: int) -> None:
        super().__init__()
        self.count = folds + 2
        wide = WIDTH * self.count

        def convolution(channels: int) -> nn.Module:
            return nn.Conv2d(
                wide, channels, 3, padding=1, padding_mode="replicate", groups=self.count
            )

        self.projection = nn.Linear(features, wide)
        self.blocks = nn.ModuleList(convolution(wide) for _ in range(2))
        self.last = convolution(9 * self.count)
        # By data set and readout. The maps themselves stay free of the centre's pull.
        self.centre_prior = nn.Parameter(torch.tensor([1.5, 1.5, 0]).repeat(sets, self.count, 1))
        self.still_sharpness = nn.Parameter(torch.ones(sets, self.count))

    def forward(self, features: Tensor) -> Tensor:
        with torch.autocast(features.device.type, torch.bfloat16, enabled=features.is_cuda):
            keep = 1 - DROPOUT
            if self.training:
                features = features * chance(keep, len(features), 1, 1, features.shape[-1]) / keep
            hidden = self.projection(features).permute(0, 3, 1, 2)
            for block in self.blocks:
                hidden = hidden + block(functional.gelu(hidden))
            return functional.pixel_shuffle(self.last(functional.gelu(hidden)), 3).float()

    def pull(self, sets: Tensor, centre_terms: Tensor) -> Tensor:
        return torch.einsum("nrk,nkyx->nryx", self.centre_prior[sets], centre_terms)

    def loss(self, corpus: Corpus, examples: Examples, count: int) -> Tensor:
        chosen = torch.randint(len(examples.sources), (count,))
        sets, folds = (of[examples.sources[chosen]] for of in (corpus.set_of, corpus.fold_of))
        features = examples.features[chosen].view(torch.float8_e4m3fn)
        logits = self(features.to(torch.bfloat16 if features.is_cuda else torch.float32))
        density, centre_terms = examples.gaze[chosen].split([1, 3], 1)
        seen = density.sum((2, 3), keepdim=True)

        folds, readout = folds[:, None], torch.arange(self.count)
        sharpness = torch.where(folds < 0, self.still_sharpness[sets], 1)[..., None, None]
        logits = sharpness * logits - self.pull(sets, centre_terms)
        allowed = (folds < 0) | ((readout != 0) & (readout != folds + 1))
        weights = allowed * seen[..., 0, 0].clamp(max=1)
        return (divergence(logits, density / seen.clamp(min=1e-6)) * weights).mean()


def train_readouts(
    readouts: Readouts, corpus: Corpus, stills: Examples, clips: Examples, steps: int
) -> None:
    priors = [readouts.centre_prior, readouts.still_sharpness]
    weights = [p for p in readouts.parameters() if not any(p is prior for prior in priors)]
    optimiser = torch.optim.AdamW(
        [{"params": weights, "weight_decay": WEIGHT_DECAY}, {"params": priors, "weight_decay": 0}],
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [1e-3, 0.02], steps, pct_start=0.1)
    batch = STILLS_IN_BATCH + CLIPS_IN_BATCH
    for _ in range(steps):
        optimiser.zero_grad()
        for examples, count in (stills, STILLS_IN_BATCH), (clips, CLIPS_IN_BATCH):
            (readouts.loss(corpus, examples, count) * count / batch).backward()
        optimiser.step()
        schedule.step()
    readouts.eval().requires_grad_(False)


def report_scores(backbone: Backbone, readouts: Readouts, corpus: Corpus, batch: int) -> None:
    """Prints the NSS of `batch` shots of each clip, by the readout that has not seen it."""
    scores: dict[str, list[float]] = {}
    for source in (corpus.fold_of >= 0).nonzero()[:, 0].tolist():
        footage, own_set = corpus.footage[source], corpus.set_of[source, None]
        starts = torch.linspace(0, max(len(footage.frames) - SECONDS * footage.rate, 0), batch)
        shots = plain_shots(corpus, torch.full((batch,), source), starts.long())
        times = backbone_times(shots)
        logits = readouts(backbone(shots.pictures_at(times)).flatten(0, 1))
        logits = logits - readouts.pull(own_set, shots.gaze_at(times, MAP_SIZE)[:1, 0, 1:])
        maps = logits[:, 1 + corpus.fold_of[source]].flatten(1).softmax(1).view_as(logits[:, 0])
        maps = (maps - maps.mean((1, 2), keepdim=True)) / maps.std((1, 2), keepdim=True)
        frames = (shots.frames_at(times[:, 1::2]) - corpus.firsts[source]).flatten().tolist()
        cells = [(footage.points[frame] * MAP_SIZE).astype(int) for frame in frames]
        seen = [
            m[c[:, 1], c[:, 0]].mean()
            for m, c in zip(maps.cpu().numpy(), cells, strict=True)
            if len(c)
        ]
        scores.setdefault(corpus.sets[own_set].name, []).append(sum(seen) / len(seen))
    for name, own in scores.items():
        print(f"teacher on {name}, cross-validated: NSS {sum(own) / len(own):.2f}", flush=True)
