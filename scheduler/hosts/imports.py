"""In an import cycle `discover` reads a module that has not yet declared all its jobs."""

import sys
import traceback
from types import FrameType, ModuleType

from ..errors import InvalidArgument

_read_early: set[FrameType] = set()


def note_if_half_imported(module: ModuleType) -> None:
    """That is harmless, and usual for the caller's own module, unless a job follows."""
    if getattr(module.__spec__, "_initializing", False):
        _read_early.update(
            frame
            for frame, _ in traceback.walk_stack(sys._getframe())
            if frame.f_globals is vars(module) and frame.f_code.co_name == "<module>"
        )


def refuse_if_missed(job: str) -> None:
    for frame, _ in traceback.walk_stack(sys._getframe()) if _read_early else ():
        if frame in _read_early:
            module = frame.f_globals["__name__"]
            raise InvalidArgument(
                "jobs",
                f"the job {job!r} would never run, because discover() read {module!r} while that was only "
                f"half imported. If {module!r} imports the module that calls discover(), move that import "
                "into the functions that need it, or use run.scheduler. Otherwise call discover() "
                "below the job",
            )
