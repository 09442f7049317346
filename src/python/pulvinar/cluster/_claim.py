"""Makes an input's outputs count as finished all together, and once.

The library commits each file atomically, but one after another. So a hidden marker lies beside the
first from before anything is written until all are committed. While it is there, the outputs are
ours to replace. A worker holds a lock on it, which ends with the worker.
"""

import errno
import fcntl
import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pulvinar._errors import Error
from pulvinar.cluster._tasks import Task

_CUT_SHORT = (
    "user.pulvinar.unfinished"  # What an interrupted `pulvinar run` marks its outputs with.
)
_PART = re.compile(rb"\.(.*)\.\d+-\d+\.part", re.DOTALL)  # As the library names what it is writing.
_NAME_IN_PART = 196  # It keeps at least these many bytes of the name.


def _is_whole(path: Path) -> bool:
    try:
        os.getxattr(path, _CUT_SHORT)
    except OSError:
        return path.exists()
    return False


def _lock(descriptor: int, *, wait: bool) -> None:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except OSError as error:  # Without locks, only two runs at once can get in each other's way.
        if error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
            raise


class Claim:
    def __init__(self, task: Task) -> None:
        self._paths = [Path(os.path.realpath(path)) for path in task.outputs.values()]
        first = self._paths[0]
        digest = hashlib.sha256(os.fsencode(first.name)).hexdigest()[:8]
        self.marker = first.with_name(f".{first.name[:48]}.{digest}.unfinished")

    def is_finished(self) -> bool:
        return all(map(_is_whole, self._paths)) and not self.marker.exists()

    def give_up_outputs(self) -> None:
        """Lets this run, or one that resumes it, replace what exists."""
        if any(path.exists() for path in self._paths):
            self.marker.parent.mkdir(parents=True, exist_ok=True)
            self.marker.touch()

    @contextmanager
    def held(self) -> Iterator[bool]:
        """Gives whether there is work to do. Call `finish` within, once it is done."""
        for path in self._paths:
            path.parent.mkdir(parents=True, exist_ok=True)
        descriptor = None
        while descriptor is None and not self.is_finished():
            descriptor = self._take_marker()
        if descriptor is None:
            yield False
            return
        try:
            self._remove_leftovers(descriptor)
            os.write(descriptor, b"started\n")
            os.fsync(descriptor)
            yield True
        finally:
            self._release(descriptor)

    def finish(self) -> None:
        self.marker.unlink(missing_ok=True)

    def clean_up(self, deadline: float) -> None:
        """After a worker was killed. What is not done by the deadline, the next run does."""
        with suppress(OSError):
            descriptor = os.open(self.marker, os.O_RDWR)
            while time.monotonic() < deadline:
                with suppress(BlockingIOError):
                    _lock(descriptor, wait=False)
                    self._remove_leftovers(descriptor)
                    return self._release(descriptor)
                time.sleep(0.05)
            os.close(descriptor)

    def _take_marker(self) -> int | None:
        """None if another worker has finished or given up meanwhile."""
        try:
            descriptor = os.open(self.marker, os.O_RDWR)
        except FileNotFoundError:
            whole = [path for path in self._paths if _is_whole(path)]
            if whole == self._paths:
                return None
            if whole:
                raise Error(
                    f"{whole[0]} already exists, but not every output of its input does; "
                    "pass --skip-existing --overwrite to make them all again"
                ) from None
            descriptor = os.open(self.marker, os.O_RDWR | os.O_CREAT, 0o666)
        _lock(descriptor, wait=True)
        if self._is_marker(descriptor):
            return descriptor
        os.close(descriptor)
        return None

    def _is_marker(self, descriptor: int) -> bool:
        try:
            return os.path.samestat(os.fstat(descriptor), self.marker.stat())
        except OSError:
            return False

    def _remove_leftovers(self, descriptor: int) -> None:
        if os.fstat(descriptor).st_size == 0:  # Nobody has started, so no folder need be listed.
            return
        for path in self._paths:
            if not path.exists():
                path.with_name(f".{path.name}.unfinished").unlink(missing_ok=True)
            name = os.fsencode(path.name)
            for entry in os.scandir(os.fsencode(path.parent)):
                if (part := _PART.fullmatch(entry.name)) and (
                    part[1] == name or (len(part[1]) >= _NAME_IN_PART and name.startswith(part[1]))
                ):
                    with suppress(FileNotFoundError):
                        os.unlink(entry.path)

    def _release(self, descriptor: int) -> None:
        try:
            if self._is_marker(descriptor) and not any(path.exists() for path in self._paths):
                self.marker.unlink()
        finally:
            os.close(descriptor)
