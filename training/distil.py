"""Teaches the small network the teacher's maps."""

import math
from collections.abc import Callable
from typing import Any

import torch
from muon import Muon
from network import CELL, LAGS, to_cells
from pseudo_labels import LabelledFrames, half_luma
from teacher import divergence
from views import VIEW_SHAPE, Tensor, chance, look, random_poses, recolour, uniform

STUDENT_SIZE = (256, 160)
WEIGHT_DECAY = 0.03


def disturb(changes: Tensor, pictures: Tensor) -> Tensor:
    """Adds what the teacher's shots lack: noise, a stream's start, and a cut in the recent past."""
    each = len(changes), 1, 1, 1
    noise = torch.randn_like(changes) + torch.randn_like(changes[:, :1])
    changes = changes + noise * chance(0.6, *each) * uniform(0, 1.2, *each) ** 3
    beyond = torch.arange(len(LAGS))[:, None, None] >= torch.randint(len(LAGS), each)
    oldest = (changes * (beyond.roll(-1, 1) & ~beyond)).sum(1, keepdim=True)
    changes = torch.where(beyond & chance(0.05, *each), oldest, changes)
    luma = half_luma(pictures[:, None])
    return torch.where(beyond & chance(0.04, *each), luma - luma.roll(1, 0), changes)


def distillation_loss(network: Any, pictures: Tensor, changes: Tensor, maps: Tensor) -> Tensor:
    (width, height), count = STUDENT_SIZE, len(pictures)
    poses = random_poses(torch.full((count,), VIEW_SHAPE), width / height, (0.95, 1.6))
    gain = uniform(0.55, 1.2, count, 1, 1, 1)
    pictures = recolour(look(pictures, poses, STUDENT_SIZE), gain)
    changes = disturb(gain * look(changes, poses, (width // 2, height // 2)), pictures)
    wanted = look(maps[:, None], poses, (width // CELL, height // CELL))[:, 0]
    with torch.autocast(maps.device.type, torch.bfloat16, maps.is_cuda, cache_enabled=False):
        logits = network(to_cells(pictures, changes))
    density = wanted.flatten(1).softmax(1).view_as(wanted)
    # The divergence sees little but the peaks. The second term also teaches the rest of the map.
    return divergence(logits, density).mean() + 0.1 * (logits - wanted).var((1, 2)).mean()


def as_graph(step: Callable[[], Tensor]) -> Callable[[], Tensor]:
    """So small a network spends most of its time launching kernels, unless they are recorded."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            step()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        loss = step()

    def replay() -> Tensor:
        graph.replay()
        return loss

    return replay


def distil(
    network: Any,
    frames: LabelledFrames,
    allowed: Tensor,
    readout: int,
    steps: int,
    batch: int,
    rate: float,
) -> None:
    indices, on_gpu = allowed.nonzero()[:, 0], allowed.is_cuda
    current_rate = torch.tensor(0.0)
    mixes = [mix.weight for mix in network.mixes]
    others = [*network.filters.parameters(), *network.norms.parameters()]
    muon = Muon(mixes, current_rate, WEIGHT_DECAY)
    adam = torch.optim.AdamW(
        others, current_rate, weight_decay=WEIGHT_DECAY, capturable=on_gpu, fused=on_gpu
    )

    def step() -> Tensor:
        chosen = indices[torch.randint(len(indices), (batch,))]
        network.zero_grad()
        maps = frames.maps[:, readout][chosen]
        loss = distillation_loss(network, frames.pictures[chosen], frames.changes[chosen], maps)
        loss.backward()
        muon.step()
        adam.step()
        return loss.detach()

    network.train()
    take_step = as_graph(step) if on_gpu else step
    for done in range(steps):
        warm_up = min(1, (done + 1) / (0.04 * steps))
        current_rate.fill_(rate * warm_up * (1 + math.cos(math.pi * done / steps)) / 2)
        loss = take_step()
        if done % 2000 == 0 or done + 1 == steps:
            print(f"student of readout {readout}, step {done}: {loss.item():.3f}", flush=True)
