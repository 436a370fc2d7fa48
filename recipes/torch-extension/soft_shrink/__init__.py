"""The soft threshold, on the CPU and on the GPU."""

import torch

from soft_shrink import _C  # type: ignore[attr-defined]  # noqa: F401


def soft_shrink(tensor: torch.Tensor, threshold: float) -> torch.Tensor:
    return torch.ops.soft_shrink.apply(tensor, threshold)
