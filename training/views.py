"""Random views of pictures, made on the GPU."""

import math
from typing import Any

import torch
from torch.nn import functional

Tensor = Any
Size = tuple[int, int]
VIEW_SIZE = (384, 256)
VIEW_SHAPE = VIEW_SIZE[0] / VIEW_SIZE[1]


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(shape)


def log_uniform(low: float, high: float, *shape: int) -> Tensor:
    return uniform(math.log(low), math.log(high), *shape).exp()


def chance(probability: float, *shape: int) -> Tensor:
    return torch.rand(shape) < probability


def random_poses(aspects: Tensor, shape: float, zooms: tuple[float, float]) -> Tensor:
    """Affine maps from views of `shape` into pictures of `aspects`. At zoom 1 the widths agree."""
    count = len(aspects)
    width = 1 / log_uniform(*zooms, count)
    height = width / shape * log_uniform(0.9, 1.1, count)
    mirror = torch.sign(uniform(-1, 1, count))
    angle = 0.25 * uniform(-1, 1, count) ** 3
    cos, sin = torch.cos(angle), torch.sin(angle)
    left = uniform(-1, 1, count) * ((1 - width).abs() + 0.05)
    top = uniform(-1, 1, count) * ((1 - height * aspects).abs() + 0.05)
    across = [mirror * width * cos, -height * sin, left]
    down = [mirror * width * sin * aspects, height * cos * aspects, top]
    return torch.stack([torch.stack(across, 1), torch.stack(down, 1)], 1)


def centres(count: int) -> Tensor:
    """Of the pixels along an axis that runs from -1 to 1."""
    return (2 * torch.arange(count) + 1) / count - 1


def look(planes: Tensor, poses: Tensor, size: Size, outside: str = "reflection") -> Tensor:
    """Pictures are mirrored beyond their edges, so a wide view shows several small copies. The
    dimensions before a picture's three are those before a pose's two."""
    x, y = map(centres, size)
    rows = poses.reshape(-1, 1, 1, 2, 3)
    grid = rows[..., 0] * x[:, None] + (rows[..., 1] * y[:, None, None] + rows[..., 2])
    views = functional.grid_sample(
        planes.flatten(0, -4).float(), grid, padding_mode=outside, align_corners=False
    )
    return views.unflatten(0, poses.shape[:-2])


def luma_of(pictures: Tensor) -> Tensor:
    red, green, blue = pictures.split(1, -3)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def recolour(pictures: Tensor, gain: Tensor) -> Tensor:
    """Other light, saturation, sharpness and grain, on RGB from 0 to 255."""
    each = len(pictures), 1, 1, 1
    grey = luma_of(pictures)
    detail = grey - functional.avg_pool2d(grey, 3, 1, 1, count_include_pad=False)
    grain = torch.randn_like(grey) * uniform(0, 1.8, *each) ** 2
    added = uniform(-0.7, 1.3, *each) * detail + grain + uniform(-15, 30, *each)
    saturation = uniform(0.5, 1.3, *each) * chance(0.9, *each)
    tint = uniform(0.92, 1.08, len(pictures), 3, 1, 1)
    return torch.addcmul(added, torch.lerp(grey, pictures, saturation), gain * tint).clamp(0, 255)
