"""A large model of gaze: small readouts on the frozen backbones."""

from dataclasses import dataclass

import torch
from backbones import GRID, STEPS, Backbones, frame_times
from gallery import Gallery, Kind
from shots import SECONDS, Shots, plain_shots, random_shots
from torch import nn
from torch.nn import functional
from views import Tensor, chance, recolour, uniform

MAP_SIZE = (3 * GRID[0], 3 * GRID[1])


@dataclass
class Recipe:
    width: int = 64
    dropout: float = 0.3
    image_dropout: float = 0.5  # Left to itself, a readout leans on DINOv2 and neglects motion.
    share_of_clips: float = 0.25  # There are few, and more of them would be learned by heart.
    rate: float = 1e-3
    decay: float = 0.1
    steps: int = 800
    batch: int = 96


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
    backbones: Backbones, gallery: Gallery, kind: Kind, count: int, batch: int
) -> Examples:
    """From `count` shots: all the steps of a clip's, and one of a still's."""
    parts = []
    for index in range(count // batch):
        shots = random_shots(gallery, gallery.draw(batch, {kind: 1}), (0.7, 1.4), fastest_pan=0.4)
        times = backbone_times(shots)
        pictures = shots.pictures_at(times)
        # One picture of all its frames, so that they change alike.
        strips = recolour(pictures.transpose(1, 2).flatten(2, 3), uniform(0.7, 1.2, batch, 1, 1, 1))
        features = backbones(strips.unflatten(2, (times.shape[1], -1)).transpose(1, 2))
        kept = slice(None) if kind == Kind.CLIPS else slice(index % STEPS, index % STEPS + 1)
        gaze = shots.gaze_at(times[:, 1::2][:, kept], MAP_SIZE)
        sources = shots.sources.repeat_interleave(gaze.shape[1])
        packed = features[:, kept].flatten(0, 1).to(torch.float8_e4m3fn).view(torch.uint8)
        parts.append((packed, gaze.flatten(0, 1), sources))
    return Examples(*(torch.cat(column) for column in zip(*parts, strict=True)))


class Readouts(nn.Module):
    """Gives a map of logits for each readout. Readout 0 learns from stills alone, readout 1 + k
    also from all clips but those of fold k, and the last from everything."""

    def __init__(self, widths: tuple[int, int], sets: int, folds: int, recipe: Recipe) -> None:
        super().__init__()
        self.count, self.widths, self.recipe = folds + 2, widths, recipe
        wide = recipe.width * self.count
        self.video, self.image = (nn.Linear(width, wide) for width in widths)

        def convolution(size: int, channels: int) -> nn.Module:
            return nn.Conv2d(
                wide, channels, size, padding=size // 2, padding_mode="replicate", groups=self.count
            )

        self.blocks = nn.ModuleList(convolution(3, wide) for _ in range(2))
        self.last = convolution(3, 9 * self.count)
        # By data set and readout. The maps themselves stay free of the centre's pull.
        self.centre_prior = nn.Parameter(torch.tensor([1.5, 1.5, 0]).repeat(sets, self.count, 1))
        self.still_sharpness = nn.Parameter(torch.ones(sets, self.count))

    def forward(self, features: Tensor, with_image: Tensor | float) -> Tensor:
        with torch.autocast(features.device.type, torch.bfloat16, enabled=features.is_cuda):
            keep = 1 - self.recipe.dropout
            if self.training:
                features = features * chance(keep, len(features), 1, 1, features.shape[-1]) / keep
            video, image = features.split(self.widths, -1)
            hidden = (self.video(video) + with_image * self.image(image)).permute(0, 3, 1, 2)
            for block in self.blocks:
                hidden = hidden + block(functional.gelu(hidden))
            return functional.pixel_shuffle(self.last(functional.gelu(hidden)), 3).float()

    def label(self, features: Tensor) -> Tensor:
        """The mean of its densities with and without DINOv2."""
        both = torch.stack([self(features, share).flatten(2).log_softmax(2) for share in (0, 1)])
        return both.logsumexp(0).unflatten(2, (MAP_SIZE[1], -1))

    def pull(self, sets: Tensor, centre_terms: Tensor) -> Tensor:
        return torch.einsum("nrk,nkyx->nryx", self.centre_prior[sets], centre_terms)

    def loss(self, gallery: Gallery, examples: Examples, count: int) -> Tensor:
        chosen = torch.randint(len(examples.sources), (count,))
        sets, folds = (of[examples.sources[chosen]] for of in (gallery.set_of, gallery.fold_of))
        features = examples.features[chosen].view(torch.float8_e4m3fn)
        with_image = ~chance(self.recipe.image_dropout, count, 1, 1, 1)
        logits = self(
            features.to(torch.bfloat16 if features.is_cuda else torch.float32), with_image
        )
        density, centre_terms = examples.gaze[chosen].split([1, 3], 1)
        seen = density.sum((2, 3), keepdim=True)

        folds, readout = folds[:, None], torch.arange(self.count)
        sharpness = torch.where(folds < 0, self.still_sharpness[sets], 1)[..., None, None]
        logits = sharpness * logits - self.pull(sets, centre_terms)
        allowed = (folds < 0) | ((readout != 0) & (readout != folds + 1))
        weights = allowed * seen[..., 0, 0].clamp(max=1)
        return (divergence(logits, density / seen.clamp(min=1e-6)) * weights).mean()


def train_readouts(
    readouts: Readouts, gallery: Gallery, stills: Examples, clips: Examples
) -> Readouts:
    recipe, priors = readouts.recipe, [readouts.centre_prior, readouts.still_sharpness]
    weights = [p for p in readouts.parameters() if not any(p is prior for prior in priors)]
    optimiser = torch.optim.AdamW(
        [{"params": weights, "weight_decay": recipe.decay}, {"params": priors, "weight_decay": 0}],
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [recipe.rate, 0.02], recipe.steps, pct_start=0.1
    )
    of_clips = round(recipe.share_of_clips * recipe.batch)
    for _ in range(recipe.steps):
        optimiser.zero_grad()
        for examples, count in (stills, recipe.batch - of_clips), (clips, of_clips):
            (readouts.loss(gallery, examples, count) * count / recipe.batch).backward()
        optimiser.step()
        schedule.step()
    readouts.eval().requires_grad_(False)
    return readouts


def report_scores(backbones: Backbones, readouts: Readouts, gallery: Gallery, batch: int) -> None:
    """Prints the NSS of `batch` shots of each clip, by the readout that has not seen it."""
    scores: dict[str, list[float]] = {}
    for source in (gallery.fold_of >= 0).nonzero()[:, 0].tolist():
        footage, own_set = gallery.footage[source], gallery.set_of[source, None]
        starts = torch.linspace(0, max(len(footage.frames) - SECONDS * footage.rate, 0), batch)
        shots = plain_shots(gallery, torch.full((batch,), source), starts.long())
        times = backbone_times(shots)
        logits = readouts.label(backbones(shots.pictures_at(times)).flatten(0, 1))
        logits = logits - readouts.pull(own_set, shots.gaze_at(times, MAP_SIZE)[:1, 0, 1:])
        maps = logits[:, 1 + gallery.fold_of[source]].exp()
        maps = (maps - maps.mean((1, 2), keepdim=True)) / maps.std((1, 2), keepdim=True)
        frames = (shots.frames_at(times[:, 1::2]) - gallery.firsts[source]).flatten().tolist()
        cells = [(footage.points[frame] * MAP_SIZE).astype(int) for frame in frames]
        seen = [
            m[c[:, 1], c[:, 0]].mean()
            for m, c in zip(maps.cpu().numpy(), cells, strict=True)
            if len(c)
        ]
        scores.setdefault(gallery.sets[own_set].name, []).append(sum(seen) / len(seen))
    for name, own in scores.items():
        print(f"teacher on {name}, cross-validated: NSS {sum(own) / len(own):.2f}", flush=True)
