#!/usr/bin/env python
"""Times a few of PyTorch's operators on the device that the argument names, and prints the results as JSON."""

import json
import sys

import torch
from torch.utils.benchmark import Timer

STATEMENTS = {"matmul": "x @ x", "softmax": "x.softmax(1)", "sort": "x.sort(1)"}


def main(device: str) -> None:
    x = torch.randn(512, 512, device=device, generator=torch.Generator(device).manual_seed(1))
    results: dict[str, str | float] = {"torch": torch.__version__}
    for name, statement in STATEMENTS.items():
        # Timer waits for the GPU.
        seconds = Timer(statement, globals={"x": x}).blocked_autorange(min_run_time=0.5).median
        results[f"{name} (ms)"] = round(seconds * 1000, 3)
    print(json.dumps(results))


if __name__ == "__main__":
    main(sys.argv[1])
