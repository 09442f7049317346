#!/usr/bin/env python3
"""Runs `pulvinar watch` on copies of a clip, with recording and an event store.

Options that it does not know go to the program.
"""

import argparse
import re
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

from harness import FFMPEG, PULVINAR, copies, count_frames, run, words


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("video", type=Path, help="real footage of a fixed camera")
    options.add_argument("--cameras", type=int, default=16)
    options.add_argument("--size", default="640x360")
    options.add_argument("--rate", type=int, default=10)
    options.add_argument("--bitrate", default="600k")
    options.add_argument("--seconds", type=int, default=60)
    options.add_argument("--devices", default="cpu")
    given, further = options.parse_known_args()
    with tempfile.TemporaryDirectory() as name:
        folder, frames = Path(name), given.rate * given.seconds
        source = ["-stream_loop", -1, "-r", given.rate, "-i", given.video, "-an", "-s", given.size]
        x264 = ["-c:v", "libx264", "-preset", "veryfast", "-bf", 0, "-g", 2 * given.rate]
        clip = folder / "camera.mp4"
        run([*FFMPEG, *source, "-frames:v", frames, *x264, "-b:v", given.bitrate, clip])

        outputs = [
            "--store",
            "store",
            "--record",
            "footage/{name}/{utc}.mp4",
            "--record-length",
            10,
        ]
        command = [PULVINAR, "watch", *copies(clip, given.cameras), "--devices", given.devices]
        before, start = getrusage(RUSAGE_CHILDREN), time.perf_counter()
        log = subprocess.run(
            words([*command, *outputs, *further]),
            cwd=folder,
            check=True,
            stderr=subprocess.PIPE,
            text=True,
        ).stderr
        after, seconds = getrusage(RUSAGE_CHILDREN), time.perf_counter() - start
        cores = (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / seconds

        print(*re.findall("^warning.*|.*analysed.*", log, re.MULTILINE), sep="\n")
        print(f"{cores:.2f} cores in use, {after.ru_maxrss // 1024} MB at most")
        recorded = sum(map(count_frames, folder.glob("footage/camera-0/*.mp4")))
        print(f"{recorded} of the first camera's {frames} frames are recorded")
        with closing(sqlite3.connect(folder / "store/events.db")) as store:
            counts = store.execute("SELECT count(*), count(snapshot) FROM events").fetchone()
        print("{} events, {} with a snapshot".format(*counts))


if __name__ == "__main__":
    main()
