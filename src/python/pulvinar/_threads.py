"""The threads that call the user's code, since the library's never touch Python.

They are daemons, and hold what they serve only weakly, so that they keep no run alive.
"""

import atexit
import threading
import time
import weakref
from collections.abc import Callable
from typing import Protocol

from pulvinar import _native

MOMENT = 0.05  # Seconds: how long Ctrl-C or a message may go unseen.
_PATIENCE_AT_EXIT = 5  # Seconds. A call may be waiting for the main thread, which has ended.


class Stoppable(Protocol):
    def _stop_for_exit(self) -> list[threading.Thread]:
        """Returns the threads that will now end."""


_stoppables: weakref.WeakValueDictionary[int, Stoppable] = weakref.WeakValueDictionary()


def start(
    name: str, work: Callable[..., None], *arguments: object, listed_in: list[threading.Thread]
) -> None:
    """The thread is in the list before it runs, so that it can find itself there."""
    thread = threading.Thread(name=f"pulvinar {name}", target=work, args=arguments, daemon=True)
    listed_in.append(thread)
    thread.start()


def stop_at_exit(stoppable: Stoppable) -> None:
    _stoppables[id(stoppable)] = stoppable


@atexit.register
def _stop_all() -> None:
    """Python ends a daemon thread wherever it is, and inside PyTorch that aborts the process."""
    if _native.is_forked():
        return
    alive = [reference() for reference in _stoppables.valuerefs()]
    threads = [thread for each in alive if each is not None for thread in each._stop_for_exit()]
    deadline = time.monotonic() + _PATIENCE_AT_EXIT
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
