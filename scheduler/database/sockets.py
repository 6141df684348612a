"""Takes our PostgreSQL sockets from a forked child.

A child that kept them would keep a dead parent's session and its locks alive, and as it exits its copy of the
driver could say goodbye to the server in the parent's name.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

_sockets: dict[int, os.stat_result] = {}
"""By descriptor. Once a socket is closed, its number may be another file's."""


def keep_from_children(engine: sa.Engine) -> None:
    if hasattr(os, "fork"):
        sa.event.listen(engine, "connect", _note, insert=True)


def _note(connection: Any, _: object) -> None:
    driver = connection.driver_connection
    socket = driver if hasattr(driver, "fileno") else driver._transport.get_extra_info("socket")
    _sockets[socket.fileno()] = os.fstat(socket.fileno())


def _drop() -> None:
    """The numbers stay taken, since the drivers' objects may yet write to them or close them."""
    while _sockets:
        number, socket = _sockets.popitem()
        with suppress(OSError):
            if os.path.samestat(os.fstat(number), socket):
                with Path(os.devnull).open("r+b") as nothing:
                    os.dup2(nothing.fileno(), number, inheritable=False)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_drop)
