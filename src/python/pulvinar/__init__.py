"""Streaming visual saliency: where people will look, in frames, videos and cameras.

`Processor` takes frames of your own, `analyse` iterates over a video's results, and `run` does
what `pulvinar run` does. Their keywords are the command line's options: see `Options`.
`Vision` has the other operators, such as edges, registration and stereo.
"""

from pulvinar import _native
from pulvinar._errors import DeviceError, Error, RunError, UsageError
from pulvinar._findings import Chirp, Features, Line, Registration
from pulvinar._frames import Frame
from pulvinar._options import DrawingOptions, Options, ProcessorOptions
from pulvinar._pipeline import Analysis, analyse, run
from pulvinar._processor import Processor, usable_devices
from pulvinar._recogniser import Recogniser
from pulvinar._report import Report
from pulvinar._result import Point, Region, Result
from pulvinar._vision import Vision

__version__ = _native.version()

__all__ = [
    "Analysis",
    "Chirp",
    "DeviceError",
    "DrawingOptions",
    "Error",
    "Features",
    "Frame",
    "Line",
    "Options",
    "Point",
    "Processor",
    "ProcessorOptions",
    "Recogniser",
    "Region",
    "Registration",
    "Report",
    "Result",
    "RunError",
    "UsageError",
    "Vision",
    "analyse",
    "run",
    "usable_devices",
]
