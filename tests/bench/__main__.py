"""Runs every benchmark, or those named. With --quick, at sizes that only show that they work."""

import subprocess
import sys

ALL = ["scheduling", "runs", "django", "hosts", "server", "load", "members", "pages", "growing"]
ALL += ["monday", "statement", "importing", "office"]

flags = [word for word in sys.argv[1:] if word.startswith("-")]
for name in [word for word in sys.argv[1:] if word not in flags] or ALL:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"tests.bench.{name}", *flags], check=True)
