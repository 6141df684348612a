"""Where mail goes when no SMTP server is set."""

import asyncio
import mailbox
from pathlib import Path

from mentoring.mail.delivery import Outcome, Reply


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
