"""The Muon optimiser (Jordan and others, 2024), in a form that a CUDA graph can record."""

import math

import torch
from torch.nn import functional
from views import Tensor

MOMENTUM = 0.95
ADAM_STEP = 0.2  # The usual root mean square of AdamW's update, so that the two can share a rate.


def orthogonalised(matrices: Tensor) -> Tensor:
    """Brings each one's singular values near to 1, by Newton-Schulz iteration."""
    result = (matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-12)).bfloat16()
    for _ in range(5):
        gram = result @ result.mT
        result = 3.4445 * result + (2.0315 * gram @ gram - 4.775 * gram) @ result
    return result.float()


class Muon:
    """For the weights of 1x1 convolutions. They are padded with zeros to make one batch."""

    def __init__(self, weights: list[Tensor], rate: Tensor, weight_decay: float) -> None:
        self.weights, self.rate, self.weight_decay = weights, rate, weight_decay
        self.side = max(max(weight.shape) for weight in weights)
        self.momenta = torch.zeros(len(weights), self.side, self.side)

    def padded(self, matrix: Tensor) -> Tensor:
        rows, columns = matrix.shape
        return functional.pad(matrix, (0, self.side - columns, 0, self.side - rows))

    def step(self) -> None:
        gradients = torch.stack([self.padded(weight.grad.flatten(1)) for weight in self.weights])
        self.momenta.lerp_(gradients, 1 - MOMENTUM)
        updates = self.rate * orthogonalised(gradients.lerp(self.momenta, MOMENTUM))
        kept = 1 - self.rate * self.weight_decay
        for weight, update in zip(self.weights, updates, strict=True):
            rows, columns = weight.shape[:2]
            scale = ADAM_STEP * math.sqrt(max(rows, columns))
            weight.data.mul_(kept).sub_(update[:rows, :columns, None, None], alpha=scale)
