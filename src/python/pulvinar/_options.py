"""Keywords for the table of options. Only the table checks them: these types are for editors."""

import os
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, TypedDict

import numpy as np

from pulvinar import _native
from pulvinar._errors import UsageError

Path = str | os.PathLike[str]
Shapes = str | Mapping[str, Sequence[Sequence[float]]]


class DrawingOptions(TypedDict, total=False):
    """The keywords of `Processor.set`."""

    view: Literal["overlay", "map", "panel", "picture", "boxes"] | None
    opacity: float | None


class _AnalysisOptions(TypedDict, total=False):
    config: Path | None
    model: Path | None
    no_centre_prior: bool | None
    pathway: Literal["fused", "static", "dynamic"] | None
    size: int | tuple[int, int] | str | None
    hold: float | str | None
    sensitivity: float | None
    min_area: float | None
    masks: Shapes | None
    recognize: Path | None
    recognize_on: Literal["regions", "objects"] | None
    detect: Path | None
    detect_on: Literal["attention", "frame"] | None
    detect_budget: float | None
    detect_classes: str | Sequence[str] | None
    detect_confidence: float | None
    detect_size: int | str | tuple[int, int] | None
    stages: str | Sequence[str] | None
    devices: str | Sequence[str] | None
    placement: Literal["auto", "pathways", "streams", "segments"] | None
    static_device: str | None
    dynamic_device: str | None
    appearance_device: str | None
    fusion_device: str | None
    novelty_device: str | None
    recognition_device: str | None


class _PipelineOptions(_AnalysisOptions, total=False):
    output: Path | None
    meta: Path | None
    maps: Path | None
    events: Path | None
    zones: Shapes | None
    lines: Shapes | None
    event_delay: float | str | None
    event_gap: float | str | None
    overwrite: bool | None
    skip_existing: bool | None
    recursive: bool | None
    codec: str | None
    quality: int | None
    preset: str | None
    output_size: tuple[int, int] | str | None
    start: float | str | None
    duration: float | str | None
    fps: float | None
    video_track: int | None
    decoder: Literal["auto", "software", "hardware"] | None
    realtime: bool | None
    open_timeout: float | str | None
    read_timeout: float | str | None
    reconnects: int | None
    rtsp_transport: Literal["auto", "tcp", "udp"] | None
    tls_verify: Literal["warn", "strict", "off"] | None
    tls_ca: Path | None
    camera_format: str | None
    camera_size: str | None
    camera_rate: float | None
    serve: int | str | None
    trace: Path | None


class ProcessorOptions(_AnalysisOptions, DrawingOptions, total=False):
    """The keywords of `Processor`."""


class Options(_PipelineOptions, DrawingOptions, total=False):
    """The keywords of `run` and `analyse`: those of `pulvinar run --help`, with _ for a dash.

    None leaves an option as it is by default, or as the file `config` sets it.
    """


class ReframeOptions(_PipelineOptions, total=False):
    """The keywords of `reframe` and `crops`: those of `pulvinar reframe --help`."""

    aspect: tuple[int, int] | str | None
    layout: Literal["crop", "fit", "split", "auto"] | None
    trim_bars: bool | None
    keep_objects: bool | None
    look_ahead: float | str | None
    save_path: Path | None
    path: Path | None
    preview: bool | None
    strip_tags: bool | None


class EncodeOptions(_PipelineOptions, total=False):
    """The keywords of `encode`: those of `pulvinar encode --help`."""

    strength: float | None
    strip_tags: bool | None


class OptionInfo(NamedTuple):
    name: str
    help: str
    is_flag: bool
    choices: list[str]
    for_processors: bool


TABLE = {row[0].replace("-", "_"): OptionInfo(*row) for row in _native.option_table()}
_SEPARATORS = {
    "size": b"x",
    "detect_size": b"x",
    "output_size": b"x",
    "aspect": b":",
    "stages": b" ! ",
}
_KEYWORDS = {*TABLE, *ReframeOptions.__annotations__, *EncodeOptions.__annotations__}


def encoded(text: Path | bytes) -> bytes:
    """A name as the file system has it. In C, a zero byte would end it early."""
    result = os.fsencode(text)
    if b"\0" in result:
        raise UsageError(f"{text!r} holds a zero byte")
    return result


def _shape_text(name: str, points: Sequence[Sequence[float]]) -> str:
    if {"=", ";"} & set(name):
        raise UsageError(f"the name {name!r} holds = or ;")
    return name + "=" + " ".join(",".join(map(str, point)) for point in points)


def as_text(keyword: str, value: object) -> bytes:
    if isinstance(value, str | bytes | os.PathLike):
        return encoded(value)
    if isinstance(value, bool | np.bool_):
        return b"true" if value else b"false"
    if isinstance(value, Mapping):
        return encoded("; ".join(_shape_text(*shape) for shape in value.items()))
    if isinstance(value, list | tuple):
        separator = _SEPARATORS.get(keyword, b",")
        return separator.join(as_text(keyword, item) for item in value)
    return encoded(str(value))


def apply(keywords: Mapping[str, object], target: _native.Options | _native.Processor) -> None:
    for keyword, value in keywords.items():
        if value is not None or keyword not in _KEYWORDS:
            target.set(encoded(keyword.replace("_", "-")), as_text(keyword, value))


def native_options(
    keywords: Mapping[str, object], base: _native.Options | None = None
) -> _native.Options:
    """As on the command line, keywords win over the config file. Both are set in `base`."""
    options, rest = base or _native.Options(), dict(keywords)
    if (config := rest.pop("config", None)) is not None:
        options.load(as_text("config", config))
    apply(rest, options)
    return options
