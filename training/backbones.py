"""The teacher's frozen features: V-JEPA 2 for what happens, and DINOv2 for what is there."""

import torch
from torch import nn
from torch.nn import functional
from transformers import AutoModel
from views import VIEW_SIZE, Tensor

GRID = (VIEW_SIZE[0] // 16, VIEW_SIZE[1] // 16)
STEPS = 4  # V-JEPA 2 makes one step of tokens from each two frames.
FRAME_RATE = 8


def frame_times() -> Tensor:
    """Of the frames that the backbones take. Each step's features go with its later frame."""
    return torch.arange(2 * STEPS) / FRAME_RATE


def normalised(states: list[Tensor]) -> Tensor:
    """The tokens after a half, three quarters and all of the layers."""
    chosen = [states[len(states) * quarters // 4 - 1] for quarters in (2, 3, 4)]
    return torch.cat([functional.layer_norm(state, state.shape[-1:]) for state in chosen], -1)


class Backbones(nn.Module):
    def __init__(self, video_model: str, image_model: str) -> None:
        super().__init__()
        on_gpu = torch.get_default_device().type == "cuda"
        self.dtype = torch.bfloat16 if on_gpu else torch.float32
        video = AutoModel.from_pretrained(video_model, crop_size=VIEW_SIZE[0], dtype=self.dtype)
        self.video = video.encoder
        self.image = AutoModel.from_pretrained(image_model, dtype=self.dtype)
        self.widths = 3 * video.config.hidden_size, 3 * self.image.config.hidden_size
        self.to(torch.get_default_device()).requires_grad_(False).eval()
        if on_gpu:
            for layer in self.video.layer:
                layer.compile(dynamic=False)

    def video_features(self, frames: Tensor) -> Tensor:
        # Its positions count through a square frame, of which ours fill the top.
        places = torch.arange(STEPS)[:, None] * GRID[0] ** 2 + torch.arange(GRID[0] * GRID[1])
        states = [self.video.embeddings(frames).contiguous()]
        torch.set_default_device(None)  # With one, the compiler cannot trace these layers.
        for layer in self.video.layer:
            states.append(layer(states[-1], places.view(1, -1))[0])
        torch.set_default_device(frames.device.type)
        return normalised(states[1:]).unflatten(1, (STEPS, GRID[1], GRID[0]))

    def image_features(self, frames: Tensor) -> Tensor:
        size = [self.image.config.patch_size * cells for cells in reversed(GRID)]
        pictures = functional.interpolate(frames.flatten(0, 1), size, mode="bicubic")
        states = self.image(pictures.to(self.dtype), output_hidden_states=True).hidden_states
        return normalised(states[1:])[:, 1:].reshape(*frames.shape[:2], GRID[1], GRID[0], -1)

    def forward(self, frames: Tensor) -> Tensor:
        """From shots x frames of RGB to shots x STEPS x rows x columns x features."""
        frames = (frames - 114) / 58
        return torch.cat([self.video_features(frames), self.image_features(frames[:, 1::2])], -1)
