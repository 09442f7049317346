#!/usr/bin/env python3
"""Runs eight small cameras in one process, and gives each a fault in every round.

It fails unless every camera and every output recovers from each, the records' times keep to the
clock, sound is with the picture after a fault of the clock, and memory, threads and descriptors
stay flat.
"""

import argparse
import json
import math
import os
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from camera import Behaviour, Camera, Clip, HttpCamera, Recipient, RtspCamera, clip
from program import Run, enter_own_network, make_certificate

TIMEOUT = 2  # Seconds, for --read-timeout and --open-timeout.
IN_STEP = 0.1  # Seconds between sound and picture, at most.
HEVC = "repeat-headers=1"


def find_signals(video: bytes) -> tuple[list[float], list[float]]:
    """When each flash and each tone begins, in a part of a transport stream."""
    flashes = "negate,blackdetect=d=0:pix_th=0.4:pic_th=0.9"
    command = f"ffmpeg -copyts -f mpegts -i - -vf {flashes} -af silencedetect=d=0.2 -f null -"
    seen = subprocess.run(command.split(), input=video, check=False, capture_output=True).stderr
    # A silence also ends with the input, so only a tone that silence follows counts.
    tones = re.findall(rb"silence_end: ([\d.]+)(?=.*silence_start)", seen, re.DOTALL)
    return list(map(float, re.findall(rb"black_start:([\d.]+)", seen))), list(map(float, tones))


class SoakRun(Run):
    """The status page needs a descriptor too, so requests wait while the process has none."""

    has_files = threading.Lock()

    def get(self, route: str) -> tuple[int, str]:
        with self.has_files:
            return super().get(route)


@dataclass
class Stream:
    number: int
    camera: Camera
    recipient: Recipient
    run: Run

    @property
    def records(self) -> Path:
        return self.run.folder / f"{self.number}.jsonl"

    def latest_time(self) -> float:
        return float(json.loads(self.records.read_bytes().split(b"\n")[-2])["time"])

    def expect(self, field: str, what: str) -> None:
        """Waits for a field of the status to be set."""
        self.run.expect(lambda: self.run.stream(self.number)[field], f"{self.number}: {what}")

    def expect_health(self) -> None:
        self.run.expect_frames(10, self.number)
        path = f"/{self.number}"
        sent = self.recipient.received.get(path, 0)

        def is_well() -> bool:
            status = self.run.stream(self.number)
            is_sending = self.recipient.received.get(path, 0) > sent and not status["output_error"]
            return status["state"] == "running" and is_sending

        self.run.expect(is_well, f"stream {self.number} has recovered")

    def blank(self, colour: str) -> Clip:
        source = f"color={colour}:s=160x120:r=10:d=2"
        return clip(source, hevc=HEVC if self.camera.clip.is_hevc else "")

    def measure_skew(self) -> float:
        """Has the camera flash and sound together, and finds how much later the tone is sent on."""

        def signals() -> tuple[list[float], list[float]]:
            return find_signals(b"".join(self.recipient.latest[f"/{self.number}"].copy()))

        before = [max(times, default=-1) for times in signals()]
        self.camera.behaviour.flash = self.blank("white")
        for _ in range(6):
            self.run.expect_frames(10, self.number)
            flash, tone = (max(times, default=-1) for times in signals())
            if flash > before[0] and tone > before[1]:
                return tone - flash
        return math.inf


Fault = Callable[[Stream, random.Random], None]


def outage(field: str, value: object) -> Fault:
    """Lasts until the status page shows it."""

    def strike(stream: Stream, _: random.Random) -> None:
        usual = getattr(stream.camera.behaviour, field)
        setattr(stream.camera.behaviour, field, value)
        stream.expect("error", f"the outage ({field}) is reported")
        setattr(stream.camera.behaviour, field, usual)

    return strike


def spell(field: str, *values: object, seconds: float = 3) -> Fault:
    def strike(stream: Stream, chance: random.Random) -> None:
        usual = getattr(stream.camera.behaviour, field)
        setattr(stream.camera.behaviour, field, chance.choice(values))
        time.sleep(seconds)
        setattr(stream.camera.behaviour, field, usual)

    return strike


def step(*, picture: bool, sound: bool) -> Fault:
    def strike(stream: Stream, chance: random.Random) -> None:
        by = chance.choice((-1, 1)) * chance.choice((0.5, 5, 600))
        stream.camera.behaviour.picture_shift += by * picture
        stream.camera.behaviour.sound_shift += by * sound

    return strike


def refuse(stream: Stream, chance: random.Random) -> None:
    stream.camera.behaviour.refusal = chance.choice(("403 Forbidden", "404 Not Found", "503 Busy"))
    outage("down", True)(stream, chance)
    time.sleep(1)
    stream.camera.behaviour.refusal = ""


def change_codec(stream: Stream, chance: random.Random) -> None:
    """RTSP cameras stay with the new codec. The others cannot announce it."""
    if not isinstance(stream.camera, RtspCamera):
        return outage("garbled", True)(stream, chance)
    stream.camera.clip = clip(hevc="" if stream.camera.clip.is_hevc else HEVC)
    stream.expect("error", "the change of codec is reported")


def lose_output(stream: Stream, _: random.Random) -> None:
    stream.recipient.down.add(f"/{stream.number}")
    stream.expect("output_error", "the lost output is reported")
    stream.run.expect_frames(5, stream.number)
    stream.recipient.down.remove(f"/{stream.number}")


def flood(stream: Stream, _: random.Random) -> None:
    """More pictures than the decoder can take. A stream warns of it at most once a minute."""
    warning = re.compile(rf"{stream.camera.address}\S*: decoding cannot keep up")
    goal = stream.run.stream(stream.number)["frames_dropped"] + 1000

    def skips() -> bool:
        has_dropped = stream.run.stream(stream.number)["frames_dropped"] > goal
        return has_dropped and bool(warning.search(stream.run.log))

    # Blank pictures, since the allocator would keep the memory of a queue of large ones.
    usual, stream.camera.clip = stream.camera.clip, stream.blank("black")
    stream.camera.behaviour.flooding = True
    stream.run.expect(skips, f"stream {stream.number} skips pictures, and says so")
    stream.camera.behaviour.flooding = False
    stream.camera.clip = usual


def use_up_files(stream: Stream, _: random.Random) -> None:
    """The camera hangs up while the process, with all its streams, can open nothing."""
    process = stream.run.process.pid
    hard = resource.prlimit(process, resource.RLIMIT_NOFILE)[1]

    def is_named() -> bool:
        with SoakRun.has_files:
            resource.prlimit(process, resource.RLIMIT_NOFILE, (3, hard))
            stream.camera.behaviour.down = True
            time.sleep(1)
            resource.prlimit(process, resource.RLIMIT_NOFILE, (hard, hard))
        return "open files" in (stream.run.stream(stream.number)["error"] or "")

    stream.run.expect(is_named, f"stream {stream.number} names the limit on open files")
    stream.camera.behaviour.down = False


CLOCK_FAULTS: dict[str, Fault] = {
    "clock step": step(picture=True, sound=True),
    "picture jump": step(picture=True, sound=False),
    "sound jump": step(picture=False, sound=True),
    "wrong clock rate": spell("picture_clock", 0.5, 0.84, 1.2),
    "sound jitter": spell("sound_jitter", 0.06, 0.12),
}
FAULTS: dict[str, Fault] = {
    **CLOCK_FAULTS,
    "power cut": outage("down", True),
    "silence": outage("silent", True),
    "no picture": outage("garbled", True),
    "other codec": change_codec,
    "refusal": refuse,
    "short stall": spell("stalled", True, seconds=1),
    "long stall": outage("stalled", True),
    "short loss": spell("silent", True, seconds=1),
    "decoder falls behind": flood,
    "out of open files": use_up_files,
    "lost output": lose_output,
    "records emptied": lambda stream, _: os.truncate(stream.records, 0),
    "records moved": lambda stream, _: os.replace(stream.records, f"{stream.records}.1"),
}


def deal(chance: random.Random) -> Iterator[str]:
    """Every fault once, in a random order, again and again."""
    while True:
        yield from chance.sample(sorted(FAULTS), len(FAULTS))


def suits(fault: str, stream: Stream) -> bool:
    """Only RTP has timestamps fine enough for a flood."""
    return FAULTS[fault] is not flood or isinstance(stream.camera, RtspCamera)


class Usage(NamedTuple):
    megabytes: float
    threads: float
    descriptors: float

    @staticmethod
    def of(run: Run) -> "Usage":
        process = Path(f"/proc/{run.process.pid}")
        fields = dict(re.findall(r"(\w+):\s+(\d+)", (process / "status").read_text()))
        descriptors = len(list((process / "fd").iterdir()))
        return Usage(int(fields["VmRSS"]) / 1024, int(fields["Threads"]), descriptors)

    @staticmethod
    def median(samples: list["Usage"]) -> "Usage":
        return Usage(*map(statistics.median, zip(*samples, strict=True)))

    def __str__(self) -> str:
        return (
            f"{self.megabytes:.1f} MB, {self.threads:g} threads, {self.descriptors:g} descriptors"
        )


def make_cameras(folder: Path, has_udp: bool) -> list[tuple[Camera, str]]:
    def quiet(sound: bool) -> Behaviour:
        return Behaviour(sound=sound, tone_from=math.inf)

    rtsp = [RtspCamera(clip(), quiet(sound)) for sound in (True, True, False, True)]
    rtsp.append(RtspCamera(clip(), quiet(True), make_certificate(folder)))
    rtsp[2].describes_video = False
    if has_udp:
        rtsp[3].has_udp, rtsp[3].on_tcp = True, "answers UDP"
    cameras: list[tuple[Camera, str]] = [(camera, camera.url) for camera in rtsp]
    for kind in ("mjpeg", "flv", "h264"):
        web = HttpCamera(clip(), quiet(kind == "flv"))
        cameras.append((web, web.url(kind)))
    return cameras


def expect_in_step(stream: Stream, fault: str) -> float:
    """A wrong clock is steered back gradually, so the first flashes may be too early."""
    skews = list[float]()
    for _ in range(4):
        skews.append(stream.measure_skew())
        if abs(skews[-1]) <= IN_STEP:
            return abs(skews[-1])
    raise AssertionError(f"stream {stream.number} is out of step after '{fault}', by {skews} s")


def strike_and_recover(stream: Stream, fault: str, seed: float) -> float | None:
    """Returns how far the sound is from the picture, if that was measured."""
    before, begin = stream.latest_time(), time.monotonic()
    FAULTS[fault](stream, random.Random(seed))
    stream.expect_health()

    def keeps_time() -> bool:
        return abs(stream.latest_time() - before - (time.monotonic() - begin)) < 2

    stream.run.expect(keeps_time, f"stream {stream.number} keeps time after '{fault}'")
    if fault in CLOCK_FAULTS and stream.camera.behaviour.sound:
        return expect_in_step(stream, fault)
    return None


def soak(streams: list[Stream], options: argparse.Namespace) -> list[Usage]:
    chance = random.Random(options.seed)
    deck, struck, usage = deal(chance), Counter[str](), list[Usage]()
    skews = list[float]()
    end = time.monotonic() + 60 * options.minutes
    with ThreadPoolExecutor(len(streams)) as pool:
        list(pool.map(Stream.expect_health, streams))
        while len(usage) < options.rounds or time.monotonic() < end:
            faults = [next(deck) for _ in streams]
            while not all(map(suits, faults, streams)):
                chance.shuffle(faults)
            seen = pool.map(strike_and_recover, streams, faults, [chance.random() for _ in streams])
            skews += [skew for skew in seen if skew is not None]
            list(pool.map(Stream.expect_health, streams))
            struck.update(faults)
            usage.append(Usage.of(streams[0].run))
            print(f"round {len(usage)}: {usage[-1]}; {', '.join(faults)}", flush=True)
    print(f"recovered from all {struck.total()} faults, of {len(struck)} kinds")
    print(f"sound was within {max(skews, default=0):.3f} s of the picture in {len(skews)} checks")
    return usage


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20, help="at least this long")
    parser.add_argument("--rounds", type=int, default=4, help="and at least this many rounds")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--growth", type=float, default=5, help="of memory, in percent, at most")
    options = parser.parse_args()
    has_udp = enter_own_network()
    with tempfile.TemporaryDirectory() as scratch:
        cameras, recipient = make_cameras(Path(scratch), has_udp), Recipient()
        run = SoakRun(
            Path(scratch),
            *(url for _, url in cameras),
            *("--meta", "{stream}.jsonl", "-o", f"http://{recipient.address}/{{stream}}"),
            *(f"--read-timeout={TIMEOUT}", f"--open-timeout={TIMEOUT}", "--reconnects=1000"),
        )
        try:
            streams = [Stream(i, camera, recipient, run) for i, (camera, _) in enumerate(cameras)]
            usage = soak(streams, options)
            if run.stop() != 0:
                sys.exit(f"the run has failed:\n{run.log[-4000:]}")
        finally:
            run.kill()

    # The first quarter fills the pools and the allocator's arenas.
    quarter = max(len(usage) // 4, 1)
    early, late = Usage.median(usage[quarter : 2 * quarter]), Usage.median(usage[-quarter:])
    print(f"second quarter: {early}\nlast quarter:   {late}")
    megabytes = early.megabytes * (1 + options.growth / 100)
    allowed = Usage(megabytes, early.threads + 2, early.descriptors + 2)
    if any(now > most for now, most in zip(late, allowed, strict=True)):
        sys.exit(f"not flat; the limit is {allowed}")


if __name__ == "__main__":
    main()
