"""What the vision operators find. Points are as in a record: the first pixel's centre is 0.5."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pulvinar._result import Point


@dataclass(frozen=True)
class Line:
    """The points for which x cos(angle) + y sin(angle) is `distance`."""

    angle: float
    """Of its normal, in degrees from the x axis towards the y axis: 0 to 180."""
    distance: float
    strength: float
    start: Point
    """Where it meets the picture's border."""
    end: Point


@dataclass(frozen=True, eq=False)
class Features:
    """A picture's corners, a row each."""

    points: NDArray[np.float32]
    scales: NDArray[np.float32]
    angles: NDArray[np.float32]
    """In degrees."""
    strengths: NDArray[np.float32]
    descriptors: NDArray[np.float32]
    """128 numbers each, of length 1."""

    def __len__(self) -> int:
        return len(self.points)


@dataclass(frozen=True, eq=False)
class Registration:
    homography: NDArray[np.float64]
    """3x3, from the first picture into the second. As in OpenCV, the first pixel's centre is 0."""
    matches: int
    inliers: int
    error: float
    """The inliers' root mean square distance from it, in pixels."""
    refined: bool
    """Whether it was also fitted to the pixels."""


@dataclass(frozen=True)
class Chirp:
    """A tone whose frequency changes steadily, under a Gaussian envelope."""

    time: float
    """Of its middle, in seconds."""
    frequency: float
    rate: float
    """In hertz a second."""
    duration: float
    """The envelope's standard deviation, in seconds."""
    amplitude: float
