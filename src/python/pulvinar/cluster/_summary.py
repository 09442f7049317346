"""Tells how the inputs fare, in the words and the JSON of `pulvinar run`."""

import json
import os
import time
from collections import Counter

from pulvinar._log import logger
from pulvinar._report import Report, failure_of
from pulvinar.cluster._tasks import OUTPUTS, Task

_SCHEMA = 1


def _unicode(text: str | None) -> str | None:
    return text and os.fsencode(text).decode(errors="replace")


class Summary:
    def __init__(self, tasks: list[Task]) -> None:
        self._started = time.monotonic()
        self._tasks = tasks
        self._reports: dict[int, Report] = {}

    def add(self, report: Report, *, quietly: bool = False) -> None:
        self._reports[report.stream] = report
        progress = f"[{len(self._reports)}/{len(self._tasks)}]"
        if report.status == "failed":
            logger.error("%s %s", progress, failure_of(report))
        elif not quietly:
            logger.info("%s %s: %s", progress, report.name, report.status)

    def is_complete(self) -> bool:
        return all(report.status in ("done", "skipped") for report in self._all())

    def line(self) -> str:
        counts = Counter(report.status.replace("_", " ") for report in self._all())
        parts = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
        inputs = f"{len(self._tasks)} input{'' if len(self._tasks) == 1 else 's'}"
        return f"{inputs}: {parts}; {self._frames()} frames in {self._seconds():.1f} s"

    def json(self) -> str:
        inputs = [
            {
                "stream": report.stream,
                "input": _unicode(report.name),
                "status": report.status,
                "error": _unicode(report.error),
                **{option: _unicode(task.outputs.get(option)) for option in OUTPUTS},
                "frames": report.frames,
                "dropped": report.dropped,
                "damaged": report.damaged,
                "incomplete": report.incomplete,
                "reconnects": 0,
                "detector_inputs": 0,
            }
            for task, report in zip(self._tasks, self._all(), strict=True)
        ]
        totals = {"frames": self._frames(), "seconds": self._seconds(), "latency": None}
        return json.dumps({"schema": _SCHEMA, **totals, "inputs": inputs})

    def _all(self) -> list[Report]:
        return [
            self._reports.get(task.planned.stream) or task.report("not_started")
            for task in self._tasks
        ]

    def _frames(self) -> int:
        return sum(report.frames for report in self._reports.values())

    def _seconds(self) -> float:
        return time.monotonic() - self._started
