"""How large a file may be."""

from mentoring.errors import Refusal

LARGEST_FILE = 20 * 2**20
LARGEST_UNPACKED = 150 * 2**20
MOST_LINES = 250_000


def too_many_lines() -> Refusal:
    return Refusal(f"the file has over {MOST_LINES:,} lines, empty ones included: split it")
