"""Reads a posted form, within bounds."""

from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

MAX_FORM_SIZE = 64 * 1024


class Upload(NamedTuple):
    name: str
    """As the browser gave it: text to show, never a path to open."""
    content: bytes


async def read_form(request: Request, largest_file: int = 0) -> tuple[dict[str, str], dict[str, Upload]]:
    """Its fields and its file. A file field in which nothing was chosen is left out."""
    most, size = MAX_FORM_SIZE + largest_file, 0
    what = f"file is over {_size(largest_file)}" if largest_file else f"form is over {_size(MAX_FORM_SIZE)}"
    too_large = HTTPException(413, f"That {what}: send less.")

    async def receive() -> Message:
        nonlocal size
        size += len((message := await request.receive()).get("body", b""))
        if size > most:
            raise too_large
        return message

    declared = request.headers.get("Content-Length", "")
    if declared.isdecimal() and float(declared) > most:
        raise too_large
    fields, files = {}, {}
    async with Request(request.scope, receive).form(max_files=min(largest_file, 1), max_fields=50) as form:
        for name, value in form.items():
            if isinstance(value, str):
                fields[name] = value
            elif (value.size or 0) > largest_file:
                raise too_large
            elif value.filename:
                files[name] = Upload(value.filename, await value.read())
    return fields, files


def _size(size: int) -> str:
    return f"{size / 2**20:.3g} MB" if size >= 2**20 else f"{size / 1024:.4g} KB"
