from pulvinar import _log, _native
from pulvinar._errors import UsageError
from pulvinar._frames import Borrowed, Frame, Pixels
from pulvinar._options import Path, encoded
from pulvinar._result import Region, native_of


class Recogniser:
    """The model of the option `recognize`, as one Processor, Analysis or Stream uses it.

    Any thread may use it while frames go by, and after they have ended.
    """

    def __init__(self, native: _native.Recogniser) -> None:
        self._native = native

    @property
    def classes(self) -> list[str]:
        """The names that it knows now."""
        return self._native.classes()

    def learn(self, name: str, *examples: Region | Frame | Pixels) -> None:
        """Adds the class `name`, or adds to it, from a few frames or from regions of its results.

        A frame shows one such thing, and little else. A region stands for the latest six crops
        that were classified of it. The model's file stays as it is: see `save`.
        """
        text = name.encode(errors="surrogatepass")
        regions = [native_of(each) for each in examples if isinstance(each, Region)]
        frames = [Borrowed(each) for each in examples if not isinstance(each, Region)]
        if regions and frames:
            raise UsageError("frames and regions are mixed; give each kind in a call of its own")
        if regions:
            self._native.learn_regions(text, regions)
        else:
            self._native.learn_frames(text, [frame.native() for frame in frames])
        _log.forward()

    def save(self, file: Path, *, overwrite: bool = False) -> None:
        """Writes the model with all that it has learned. The file appears whole, or not at all."""
        self._native.save(encoded(file), overwrite)
