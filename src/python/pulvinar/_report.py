from dataclasses import dataclass, field
from typing import Literal

Status = Literal["done", "skipped", "interrupted", "failed", "not_started"]


@dataclass(frozen=True, kw_only=True)
class Report:
    """How one input fared."""

    stream: int
    """The input's place among the run's, as in its results."""
    input: str = field(repr=False)
    name: str
    """The input as messages show it, without any password."""
    status: Status
    error: str | None = None
    output: str | None = None
    """With `meta`, `maps` and `events`: what these options come to for this input."""
    meta: str | None = None
    maps: str | None = None
    events: str | None = field(default=None, repr=False)
    frames: int = 0
    dropped: int = 0
    """Frames of a live input that were left out to keep up."""
    damaged: int = 0
    """Parts that could not be decoded."""
    incomplete: bool = False
    """Whether the input is truncated, or a part of it was left out."""
    path: str | None = field(default=None, repr=False)
    """What the option `save_path` comes to."""


def failure_of(report: Report) -> str:
    """Its error, with the input named once."""
    error = report.error or ""
    return error if report.name in error else f"{report.name}: {error}"
