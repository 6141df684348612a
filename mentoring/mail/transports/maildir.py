"""Where mail goes when no SMTP server is set."""

import asyncio
import mailbox
from collections.abc import Container
from contextlib import suppress
from email.parser import BytesHeaderParser
from email.utils import parseaddr
from pathlib import Path

from mentoring.mail.transports.delivery import Outcome, Reply


class Maildir:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    async def offer(self, recipient: str | None) -> None:
        return None

    async def transmit(self, content: bytes) -> Reply:
        try:
            name = await asyncio.to_thread(self._write, content)
        except OSError as error:
            return Reply(Outcome.OUR_FAULT, f"The Maildir cannot be written: {error}")
        return Reply(
            Outcome.CAPTURED, f"No SMTP server is set, so it was saved as {self.folder / 'new' / name}"
        )

    def close(self) -> None:
        pass

    def _write(self, content: bytes) -> str:
        for part in ("tmp", "new", "cur"):
            (self.folder / part).mkdir(mode=0o700, parents=True, exist_ok=True)
        return mailbox.Maildir(self.folder).add(content.replace(b"\r\n", b"\n"))


def discard(folder: Path, message_ids: Container[str], address: str | None = None) -> None:
    """Delete the saved copies of these messages, and of any other to this address."""
    for file in (*folder.glob("new/*"), *folder.glob("cur/*")):
        with suppress(FileNotFoundError):
            head = BytesHeaderParser().parsebytes(file.read_bytes().partition(b"\n\n")[0])
            if head["Message-ID"] in message_ids or parseaddr(str(head["To"]))[1] == address:
                file.unlink()
