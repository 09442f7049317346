"""Runs `pulvinar watch`, and reads what it has written."""

import json
import signal
import sqlite3
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from camera import Behaviour, RtspCamera, clip, ffmpeg
from program import PROGRAM, Run

TOKEN = "0123456789abcdef"
# An empty scene, which a white box crosses from left to right once in every 50 frames.
CROSSING = (
    "color=gray:s=160x120:r=10:d=5[scene];color=white:s=24x40:r=10:d=5[box];"
    "[scene][box]overlay=x='(t-1.5)*100-24':y=60"
)
SHAPES = """
zones.right = [[0.6, 0.5], [1, 0.5], [1, 1], [0.6, 1]]
lines.gate = [[0.5, 1], [0.5, 0]]
"""


def crossing_camera(hevc: str = "") -> RtspCamera:
    return RtspCamera(clip(CROSSING, hevc=hevc), Behaviour(rate=20))


def section(name: str, address: str, more: str = "") -> str:
    return f"\n[cameras.{json.dumps(name)}]\ninput = {json.dumps(address)}\n{more}\n"


def frame_hashes(path: Path, strict: bool = True) -> list[str]:
    """If `strict`, it fails unless all of the file decodes."""
    reading = ["-xerror"] if strict else ["-v", "quiet"]
    lines = ffmpeg(*reading, "-i", str(path), "-an", "-vsync", "0", "-f", "framemd5", "-")
    return [line.split()[-1] for line in lines.decode().splitlines() if not line.startswith("#")]


def probe(path: Path, entries: str) -> list[str]:
    command = ["ffprobe", "-v", "error", "-show_entries", entries, "-of", "csv=p=0", str(path)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()


class Watch(Run):
    """`pulvinar watch` in `folder`, with a page."""

    def __init__(
        self, folder: Path, config: str, *arguments: str, wrapper: tuple[str, ...] = ()
    ) -> None:
        (folder / "rig.toml").write_text(config)
        options = ["--config", "rig.toml", "--devices", "cpu", "--size", "160", "--serve", "0"]
        self._start(folder, [*wrapper, PROGRAM, "watch", *options, *arguments])

    def reload(self, config: str) -> None:
        def answers() -> int:
            return self.log.count("watching ") + self.log.count("runs on")

        self.expect(answers, "it is ready")
        before = answers()
        (self.folder / "rig.toml").write_text(config)
        self.process.send_signal(signal.SIGHUP)
        self.expect(lambda: answers() > before, "it reads its config")

    def api(self, method: str, name: str = "", **values: object) -> tuple[int, Any]:
        body = json.dumps(values).encode() if method in ("PUT", "PATCH") else None
        route = f"api/cameras/{name}".rstrip("/")
        status, reply = self.request(method, route, body, Authorization=f"Bearer {TOKEN}")
        return status, json.loads(reply)

    def numbers(self) -> dict[str, int]:
        return {
            each["name"]: each["stream"] for each in json.loads(self.get("cameras")[1])["cameras"]
        }

    def events(self, query: str = "") -> list[dict[str, Any]]:
        return list(json.loads(self.get(f"events{query}")[1])["events"])

    def expect_event(self, condition: Callable[[dict[str, Any]], object]) -> dict[str, Any]:
        """The oldest one that meets `condition`."""
        self.expect(lambda: any(map(condition, self.events())), "such an event comes")
        return list(filter(condition, self.events()))[-1]

    def query(self, sql: str) -> list[Any]:
        with closing(sqlite3.connect(self.folder / "store/events.db")) as database:
            return database.execute(sql).fetchall()

    def files(self, pattern: str) -> list[Path]:
        return sorted(self.folder.glob(pattern))


class WatchTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def watch(self, config: str, *arguments: str, wrapper: tuple[str, ...] = ()) -> Watch:
        run = Watch(self.folder, config, *arguments, wrapper=wrapper)
        self.addCleanup(run.kill)
        return run

    def stop(self, run: Watch) -> None:
        self.assertEqual(run.stop(), 0, run.log)

    def pulvinar(self, *arguments: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            [PROGRAM, *arguments], cwd=self.folder, capture_output=True, text=True, check=False
        )
