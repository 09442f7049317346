"""The teacher's frozen features: V-JEPA 2's, which see motion, or DINOv2's of single pictures."""

import torch
from torch import nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel
from views import VIEW_SIZE, Tensor

GRID = (VIEW_SIZE[0] // 16, VIEW_SIZE[1] // 16)
STEPS = 4  # V-JEPA 2 makes one step of tokens from each two frames.
FRAME_RATE = 8


def frame_times() -> Tensor:
    """Of the frames that the backbone takes. Each step's features go with its later frame."""
    return torch.arange(2 * STEPS) / FRAME_RATE


class Backbone(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        on_gpu = torch.get_default_device().type == "cuda"
        self.dtype = torch.bfloat16 if on_gpu else torch.float32
        self.config = AutoConfig.from_pretrained(name, crop_size=VIEW_SIZE[0])
        self.sees_motion = self.config.model_type == "vjepa2"
        self.width = 3 * self.config.hidden_size
        model = AutoModel.from_pretrained(name, config=self.config, dtype=self.dtype)
        self.model = model.encoder if self.sees_motion else model
        self.to(torch.get_default_device()).requires_grad_(False).eval()
        if on_gpu and self.sees_motion:
            for layer in self.model.layer:
                layer.compile(dynamic=False)

    def video_states(self, frames: Tensor) -> list[Tensor]:
        # Its positions count through a square frame, of which ours fill the top.
        places = torch.arange(STEPS)[:, None] * GRID[0] ** 2 + torch.arange(GRID[0] * GRID[1])
        states = [self.model.embeddings(frames).contiguous()]
        torch.set_default_device(None)  # With one, the compiler cannot trace these layers.
        for layer in self.model.layer:
            states.append(layer(states[-1], places.view(1, -1))[0])
        torch.set_default_device(frames.device.type)
        return states[1:]

    def picture_states(self, frames: Tensor) -> list[Tensor]:
        size = [self.config.patch_size * cells for cells in reversed(GRID)]
        pictures = functional.interpolate(frames[:, 1::2].flatten(0, 1), size, mode="bicubic")
        states = self.model(pictures.to(self.dtype), output_hidden_states=True).hidden_states
        return [state[:, -GRID[0] * GRID[1] :] for state in states[1:]]

    def forward(self, frames: Tensor) -> Tensor:
        """From shots x frames of RGB to shots x STEPS x rows x columns x features: the tokens after
        a half, three quarters and all of the layers."""
        frames = (frames - 114) / 58
        states = self.video_states(frames) if self.sees_motion else self.picture_states(frames)
        chosen = [states[len(states) * quarters // 4 - 1] for quarters in (2, 3, 4)]
        tokens = torch.cat([functional.layer_norm(state, state.shape[-1:]) for state in chosen], -1)
        return tokens.reshape(len(frames), STEPS, GRID[1], GRID[0], -1)
