"""Runs programs on the stand-in for CUDA, which is built with the tests."""

import json
import os
from pathlib import Path

from harness import PULVINAR, Figures

LIBRARIES = Path(os.environ.get("PULVINAR_STAND_IN", Path(PULVINAR).parent.parent / "rig"))


def on_stand_in(description: Figures, folder: Path) -> list[str]:
    """The start of a command. `description` is as in tests/rig/stand_in/description.h."""
    path = folder / "rig.json"
    path.write_text(json.dumps(description))
    path.with_suffix(".json.counters").unlink(missing_ok=True)
    libraries = filter(None, [str(LIBRARIES), os.environ.get("LD_LIBRARY_PATH")])
    return [
        "env",
        "PULVINAR_GPU_START=0",
        f"PULVINAR_RIG={path}",
        f"PULVINAR_CUDA_MODULE={LIBRARIES / 'libpulvinar_cuda.so'}",
        f"LD_LIBRARY_PATH={':'.join(libraries)}",
    ]


def violations(folder: Path) -> list[str]:
    """The misuses of CUDA that the stand-in has seen in the runs in `folder`."""
    path = folder / "rig.json.violations"
    return sorted(set(path.read_text().splitlines())) if path.exists() else []
