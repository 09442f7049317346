"""What the benchmarks share: timing whole processes, making clips and reporting."""

import argparse
import json
import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PULVINAR = os.environ.get("PULVINAR", str(Path(__file__).parent.parent / "build/bin/pulvinar"))
FFMPEG = ["ffmpeg", "-v", "error", "-nostdin", "-y"]
SIZES = ["320x180", "320x240", "640x480", "1280x720", "1920x1080", "3840x2160"]

Command = Sequence[object]
Figures = dict[str, Any]


@dataclass
class Cost:
    seconds: float
    processor_seconds: float
    output: str


def words(command: Command) -> list[str]:
    return [str(word) for word in command]


def run(*commands: Command) -> Cost:
    """Runs the commands at once. The output is the first one's."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    children = [subprocess.Popen(words(c), stdout=subprocess.PIPE, text=True) for c in commands]
    outputs = [child.communicate()[0] for child in children]
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    for child, command in zip(children, commands, strict=True):
        if child.returncode:
            raise SystemExit(f"exit status {child.returncode} from: {' '.join(words(command))}")
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(seconds, used, outputs[0])


def medians(rounds: int, **contenders: Callable[[], float]) -> dict[str, float]:
    """The contenders take turns, so that a change in the machine's speed touches all alike."""
    results = [{name: measure() for name, measure in contenders.items()} for _ in range(rounds)]
    return {name: statistics.median(result[name] for result in results) for name in contenders}


def count_frames(video: Path) -> int:
    probe = "ffprobe -v error -select_streams v:0 -count_packets -of csv=p=0 -show_entries"
    return int(run([*probe.split(), "stream=nb_read_packets", video]).output.strip(" ,\n"))


def repeat(video: Path, times: int, result: Path) -> Path:
    run([*FFMPEG, "-stream_loop", times - 1, "-i", video, "-an", "-c", "copy", result])
    return result


def copies(clip: Path, count: int) -> list[Path]:
    links = [clip.with_stem(f"{clip.stem}-{i}") for i in range(count)]
    for link in links:
        link.unlink(missing_ok=True)
        link.symlink_to(clip)
    return links


def model_alone(video: Path, device: str) -> list[Figures]:
    bench = [PULVINAR, "bench", video, "--devices", device, "--json", "--size"]
    return [json.loads(run([*bench, size]).output)["results"][0] for size in SIZES]


def parser(description: str | None, parts: Sequence[str]) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("video", type=Path, help="real footage: 1920x1080, H.264")
    options.add_argument("--only", nargs="+", choices=parts, default=parts)
    options.add_argument("--save", type=Path, help="write the figures as JSON, for charts.py")
    return options


def report(parts: dict[str, Callable[[], Any]], arguments: argparse.Namespace) -> None:
    figures: Figures = {}
    for name in arguments.only:
        figures[name] = parts[name]()
        print(name)
        for row in figures[name] if isinstance(figures[name], list) else [figures[name]]:
            cells = (f"{k} {v:.4g}" if isinstance(v, float) else f"{k} {v}" for k, v in row.items())
            print("  " + ", ".join(cells), flush=True)
        if arguments.save:
            arguments.save.write_text(json.dumps(figures, indent=1) + "\n")


def run_parts(
    make_bench: Callable[[argparse.Namespace, Path], object],
    parts: Sequence[str],
    options: argparse.ArgumentParser,
) -> None:
    """Reports the bench's methods named in `parts`. The bench is given a scratch folder."""
    options.add_argument("--only", nargs="+", choices=parts, default=parts)
    options.add_argument("--save", type=Path, help="write the figures as JSON")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = make_bench(arguments, Path(folder))
        report({part: getattr(bench, part) for part in parts}, arguments)
