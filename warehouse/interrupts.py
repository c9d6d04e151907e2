"""Making Ctrl-C stop a query at once.

Python acts on a signal only between its own steps, so while DuckDB is at work another thread must tell it to stop.
"""

import signal
import socket
import threading
from collections.abc import Callable

# For each open connection, the function that stops its query.
stoppers: list[Callable[[], object]] = []


def watch_for_ctrl_c() -> None:
    """For the command only: a process has one wake-up socket, which in a notebook is the notebook's."""
    listener, waker = socket.socketpair()
    waker.setblocking(False)
    signal.set_wakeup_fd(waker.detach())

    def watch() -> None:
        while number := listener.recv(1):
            for stop in list(stoppers) if number[0] == signal.SIGINT else []:
                stop()

    threading.Thread(target=watch, daemon=True).start()
