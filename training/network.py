"""The gaze network, as src/kernels/gaze runs it."""

from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional
from views import Tensor, luma_of

CELL = 4  # Pixels of luma, each way, for one sample of colour and one of the map.
LAGS = (1, 3, 6, 11)  # The network sees how the frame differs from those so many frames ago.
INPUT_CHANNELS = CELL * CELL + 2 + 4 * len(LAGS)


class Layer(NamedTuple):
    """A 3x3 filter on each channel (but in the first layer), a mix of the channels, the addition of
    an earlier result that is enlarged if need be, and a rectifier (but in the last layer). Results
    are numbered from 1, and 0 is the picture."""

    input: int
    channels: int
    stride: int = 1
    skip: int | None = None


def plan() -> list[Layer]:
    layers = [Layer(0, 48)]
    ends = []
    for channels, depth in ((64, 3), (160, 7), (256, 6)):
        layers.append(Layer(len(layers), channels, stride=2))
        layers += [Layer(len(layers) + i, channels, skip=len(layers) + i) for i in range(depth)]
        ends.append(len(layers))
    layers.append(Layer(len(layers), 160))
    layers.append(Layer(ends[1], 160, skip=len(layers)))
    layers.append(Layer(len(layers), 160, skip=len(layers)))
    layers.append(Layer(len(layers), 48))
    layers.append(Layer(ends[0], 48, skip=len(layers)))
    layers.append(Layer(len(layers), 4))  # The four cells that each of its points covers.
    return layers


def to_cells(pictures: Tensor, changes: Tensor) -> Tensor:
    """`pictures` are RGB, 0 to 255. `changes` are of luma at half their size, for each lag."""
    red, _, blue = pictures.split(1, 1)
    luma = luma_of(pictures)
    chroma = functional.avg_pool2d(
        torch.cat([(blue - luma) / 1.8556, (red - luma) / 1.5748], 1), CELL
    )
    motion = functional.pixel_unshuffle(3 * changes / (changes.abs() + 12), 2)
    return torch.cat([functional.pixel_unshuffle((luma - 128) / 64, CELL), chroma / 32, motion], 1)


def repeat_edges(planes: Tensor) -> Tensor:
    """Unlike `functional.pad`, this keeps the channels last, which is much faster."""
    points = planes.permute(0, 2, 3, 1)
    points = torch.cat([points[:, :1], points, points[:, -1:]], 1)
    return torch.cat([points[:, :, :1], points, points[:, :, -1:]], 2).permute(0, 3, 1, 2)


def smooth(logits: Tensor) -> Tensor:
    """By 1, 2, 1 each way, which cancels any pattern that repeats in every 2x2 square."""
    padded = functional.pad(logits, (1, 1, 1, 1), "reflect")
    return functional.avg_pool2d(functional.avg_pool2d(padded, 2, 1), 2, 1)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = plan()
        widths = [INPUT_CHANNELS] + [layer.channels for layer in self.layers]
        self.filters, self.mixes, self.norms = nn.ModuleList(), nn.ModuleList(), nn.ModuleList()
        for layer in self.layers:
            wide = widths[layer.input]
            depthwise = nn.Conv2d(wide, wide, 3, layer.stride, groups=wide, bias=False)
            self.filters.append(depthwise if layer.input else nn.Identity())
            self.mixes.append(nn.Conv2d(wide, layer.channels, 1, bias=False))
            self.norms.append(nn.BatchNorm2d(layer.channels))
            if layer.skip == layer.input:
                nn.init.constant_(self.norms[-1].weight, 0.3)
        self.to(memory_format=torch.channels_last)

    def forward(self, cells: Tensor) -> Tensor:
        results = [cells.contiguous(memory_format=torch.channels_last)]
        for i, layer in enumerate(self.layers):
            result = repeat_edges(results[layer.input]) if layer.input else results[0]
            result = self.norms[i](self.mixes[i](self.filters[i](result)))
            if layer.skip is not None:
                skip = results[layer.skip]
                if layer.skip != layer.input:
                    skip = functional.interpolate(skip, scale_factor=2).to(result.dtype)
                result = result + skip[..., : result.shape[2], : result.shape[3]]
            results.append(result.relu() if i + 1 < len(self.layers) else result)
        logits = smooth(functional.pixel_shuffle(results[-1].float(), 2))
        return logits[:, 0, : cells.shape[2], : cells.shape[3]]

    def tensors(self) -> dict[str, Tensor]:
        """For the model file: output channels last, and the normalisation folded in."""
        found = {}
        for i, norm in enumerate(self.norms):
            gain = norm.weight / torch.sqrt(norm.running_var + norm.eps)
            if i > 0:
                found[f"layer{i + 1}.filter"] = self.filters[i].weight.flatten(1).T
            found[f"layer{i + 1}.mix"] = self.mixes[i].weight.flatten(1).T * gain
            found[f"layer{i + 1}.bias"] = norm.bias - norm.running_mean * gain
        return {name: tensor.detach().cpu().contiguous() for name, tensor in found.items()}
