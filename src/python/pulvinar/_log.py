"""Hands the library's messages to `logging`, on Python's threads."""

import logging

from pulvinar import _native

logger = logging.getLogger("pulvinar")

_LEVELS = (logging.DEBUG, logging.INFO, logging.WARNING, logging.ERROR)  # In LogLevel's order.


def follow_level() -> None:
    """Spares the library the messages that the logger would drop."""
    _native.collect_messages(sum(not logger.isEnabledFor(level) for level in _LEVELS[:-1]))


def forward() -> None:
    for level, message in _native.take_messages():
        logger.log(_LEVELS[level], "%s", message)
