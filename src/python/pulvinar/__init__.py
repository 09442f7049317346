"""Streaming visual saliency: where people will look, in frames, videos and cameras.

`Processor` takes frames of your own, `analyse` iterates over a video's results, and `run` does
what `pulvinar run` does. Their keywords are the command line's options: see `Options`.
An `Engine` adds and stops streams while it runs, and a `Step` is a custom stage for any of them.
`Vision` has the other operators, such as edges, registration and stereo.
"""

from pulvinar import _native
from pulvinar._engine import Engine, Stream
from pulvinar._errors import DeviceError, Error, RunError, UsageError
from pulvinar._findings import Chirp, Features, Line, Registration
from pulvinar._frames import Frame
from pulvinar._options import (
    DrawingOptions,
    EncodeOptions,
    Options,
    ProcessorOptions,
    ReframeOptions,
)
from pulvinar._pictures import GpuPixels
from pulvinar._pipeline import Analysis, analyse, crops, encode, reframe, run
from pulvinar._processor import Processor, usable_devices
from pulvinar._recogniser import Recogniser
from pulvinar._report import Report
from pulvinar._result import Crop, Object, Point, Region, Result
from pulvinar._steps import Batch, Step
from pulvinar._vision import Vision

__version__ = _native.version()

__all__ = [
    "Analysis",
    "Batch",
    "Chirp",
    "Crop",
    "DeviceError",
    "DrawingOptions",
    "EncodeOptions",
    "Engine",
    "Error",
    "Features",
    "Frame",
    "GpuPixels",
    "Line",
    "Object",
    "Options",
    "Point",
    "Processor",
    "ProcessorOptions",
    "Recogniser",
    "ReframeOptions",
    "Region",
    "Registration",
    "Report",
    "Result",
    "RunError",
    "Step",
    "Stream",
    "UsageError",
    "Vision",
    "analyse",
    "crops",
    "encode",
    "reframe",
    "run",
    "usable_devices",
]
