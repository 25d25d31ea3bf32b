"""Lets a thread leave its batch once the job has ended. A transformer's batch takes minutes."""

from concurrent.futures import CancelledError
from contextvars import ContextVar
from threading import Event

_stopped: ContextVar[Event | None] = ContextVar("stopped", default=None)


def stop_with(event: Event) -> None:
    """Once `event` is set, `raise_if_stopped` raises on this thread."""
    _stopped.set(event)


def raise_if_stopped() -> None:
    if (event := _stopped.get()) is not None and event.is_set():
        raise CancelledError
