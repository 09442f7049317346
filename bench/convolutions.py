#!/usr/bin/env python3
"""Times the appearance network in PyTorch (oneDNN or cuDNN) beside Pulvinar's own kernels."""

import argparse
import json
import sys
import time
from pathlib import Path

import torch
from harness import PULVINAR, medians, run

sys.path.append(str(Path(__file__).parent.parent / "training"))
from network import INPUT_CHANNELS, Network  # noqa: E402

BATCH = 32


def library_ms(device: str, tf32: bool) -> float:
    """Without the normalisation that Pulvinar folds in, and on a GPU as a graph."""
    torch.backends.cudnn.allow_tf32 = tf32
    network = Network().to(device).eval().requires_grad_(False)
    network.norms = torch.nn.ModuleList(torch.nn.Identity() for _ in network.norms)
    cells = torch.randn(BATCH, INPUT_CHANNELS, 45, 80, device=device)

    def work() -> None:
        network(cells)

    torch.backends.cudnn.benchmark = True
    work()
    graph = torch.cuda.CUDAGraph() if cells.is_cuda else None
    if graph:
        with torch.cuda.graph(graph):
            work()

    def batch_ms() -> float:
        start = time.perf_counter()
        if graph:
            graph.replay()
            torch.cuda.synchronize()
        else:
            work()
        return 1000 * (time.perf_counter() - start)

    return medians(15, batch=batch_ms)["batch"] / BATCH


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("device", help="cpu or cuda:N")
    device = options.parse_args().device
    bench = run([PULVINAR, "bench", "--devices", device, "--size", "320x180", "--json"])
    ours = json.loads(bench.output)["results"][0]["appearance_ms"]
    print(f"milliseconds a frame: Pulvinar {ours:.4f}, PyTorch {library_ms(device, False):.4f}")
    if device != "cpu":
        print(f"PyTorch in TF32, which keeps 11 bits: {library_ms(device, True):.4f}")


if __name__ == "__main__":
    main()
