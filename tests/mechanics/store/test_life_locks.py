"""The proof that a process has ended, with real processes."""

import shutil
import signal
import subprocess
import sys

import pytest

from scheduler.hosts.life_locks import LifeLocks

HOLDER = """
import os, sys
from pathlib import Path
from scheduler.hosts.life_locks import LifeLocks
locks = LifeLocks(Path(sys.argv[1]))
name = locks.hold("one")
if not os.fork():
    print(name, flush=True)
sys.stdin.read()
"""


@pytest.mark.slow
def test_only_death_frees_it_and_a_child_that_lives_on_does_not_keep_it(tmp_path):
    locks, pipes = LifeLocks(file := tmp_path / "a.db"), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, file], text=True, **pipes) as holder:
        name = holder.stdout.readline().strip()
        assert not locks.has_ended("one", name)
        holder.send_signal(signal.SIGSTOP)
        frozen = locks.has_ended("one", name)
        holder.kill()
        holder.wait()
        assert (frozen, locks.has_ended("one", name)) == (False, True)


def test_a_file_that_is_gone_or_is_a_copy_proves_nothing(tmp_path):
    holder, other = LifeLocks(tmp_path / "a.db"), LifeLocks(tmp_path / "a.db")
    name = holder.hold("one")
    assert name and not other.has_ended("one", name)
    shutil.copytree(tmp_path / "a.db.processes", tmp_path / "copy")
    shutil.rmtree(tmp_path / "a.db.processes")
    assert not other.has_ended("one", name)
    (tmp_path / "copy").rename(tmp_path / "a.db.processes")
    assert not other.has_ended("one", name)
    holder.let_go()


def test_a_folder_that_cannot_be_made_costs_only_the_proof(tmp_path):
    (tmp_path / "a.db.processes").touch()
    assert LifeLocks(tmp_path / "a.db").hold("one") is None
