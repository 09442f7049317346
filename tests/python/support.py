import gc
import json
import os
import subprocess
import sys
import textwrap
import threading
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
WIDTH, HEIGHT, FRAMES = 96, 64, 12
TIMEOUT = 120  # Seconds. Only a failing test waits that long.


def make_clip(path, frames=FRAMES, size=(WIDTH, HEIGHT), hue=0):
    source = f"testsrc2=s={size[0]}x{size[1]}:r=25" + (f",hue=h={hue}" if hue else "")
    command = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", source, "-frames:v", str(frames)]
    subprocess.run([*command, "-preset", "ultrafast", f"file:{path}"], check=True)
    return path


def decode(path, pixel_format, shape):
    command = ["ffmpeg", "-v", "error", "-i", path, "-pix_fmt", pixel_format, "-f", "rawvideo", "-"]
    pixels = subprocess.run(command, check=True, capture_output=True).stdout
    return np.frombuffer(pixels, np.uint8).reshape(-1, *shape)


def program(*arguments, **how):
    return subprocess.run([os.environ["PULVINAR_PROGRAM"], *map(str, arguments)], **how)


def start_script(source, *arguments, **how):
    command = [sys.executable, "-c", textwrap.dedent(source), *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **how
    )


def outcome_of(process):
    """Its exit status, standard output and standard error."""
    try:
        out, err = process.communicate(timeout=TIMEOUT)
    finally:
        process.kill()
    return process.returncode, out, err


def wait_for(condition):
    deadline = time.monotonic() + TIMEOUT
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def hidden_files(folder):
    return sorted(path.name for path in folder.rglob(".*"))


class Tensor:
    """An array that offers nothing but DLPack, as another library's would."""

    def __init__(self, array, device=(1, 0)):
        self.array, self.device, self.asked = array, device, None

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, **keywords):
        self.asked = keywords
        return self.array.__dlpack__()


class HeldStep:
    """Gives each frame's number, but stays in the call that has frame `at` until it is released."""

    def __init__(self, at=0):
        self.at, self.entered, self.released = at, threading.Event(), threading.Event()

    def __call__(self, batch):
        frames = [result.frame for result in batch.results]
        if self.at in frames:
            self.entered.set()
            self.released.wait()
        return frames


def records_of(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def package_threads():
    """Those that are left once garbage has been collected."""
    gc.collect()
    return [each.name for each in threading.enumerate() if each.name.startswith("pulvinar")]
