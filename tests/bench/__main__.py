"""Runs every benchmark, or the sections and groups named. With --quick, at sizes that only show they work."""

import subprocess
import sys
import time

GROUPS = {
    "library": ["scheduling", "runs", "flow", "steps", "backlog", "upgrade", "hosts"],
    "platform": ["members", "server", "load", "pages", "monday", "statement", "importing", "office"],
    "more": ["django", "durable", "waking", "growing"],
}

flags = [word for word in sys.argv[1:] if word.startswith("-")]
words = [word for word in sys.argv[1:] if word not in flags] or GROUPS
for name in [name for word in words for name in GROUPS.get(word, [word])]:
    print(f"\n## {name}\n", flush=True)
    began = time.monotonic()
    subprocess.run([sys.executable, "-m", f"tests.bench.{name}", *flags], check=True)
    print(f"\nThis took {time.monotonic() - began:.0f} s.", flush=True)
