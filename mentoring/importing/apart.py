"""Reads a file in a process of its own. In a thread it would slow every request of the server."""

import asyncio
import io
import pickle
import sys

from mentoring.errors import Refusal
from mentoring.importing.faults import Faults
from mentoring.importing.options import Options
from mentoring.importing.rows import Reading, read

SLICE = 500


async def read_apart(content: bytes, options: Options) -> Reading:
    pipe, program = asyncio.subprocess.PIPE, f"from {__name__} import answer; answer()"
    process = await asyncio.create_subprocess_exec(sys.executable, "-Pc", program, stdin=pipe, stdout=pipe)
    try:
        output, _ = await process.communicate(pickle.dumps((content, options)))
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        raise Refusal(
            "reading the file failed, perhaps for want of memory: split it, or see the server's log"
        )
    stream = io.BytesIO(output)
    if isinstance(head := pickle.load(stream), Refusal):
        raise head
    reading = Reading([], Faults(head[0]), head[1])
    while stream.tell() < len(output):
        reading.rows.extend(pickle.load(stream))
        await asyncio.sleep(0.001)
    return reading


def answer() -> None:
    output = sys.stdout.buffer
    try:
        rows, faults, notes = read(*pickle.load(sys.stdin.buffer))
    except Refusal as refusal:
        pickle.dump(refusal, output)
        return
    pickle.dump((list(faults), notes), output)
    for start in range(0, len(rows), SLICE):
        pickle.dump(rows[start : start + SLICE], output)
