"""Tasks in a worker. The backend's contract is in `project/cases/contract.py`."""

import pytest

pytestmark = pytest.mark.slow

SOURCE = """
import sys
from everytick.django import scheduler
from shop import elsewhere, work
from shop.models import notes

results = [
    work.note_async.enqueue("async"),
    work.flaky.enqueue(2),
    work.apart.enqueue("isolated"),
    work.fail.enqueue("own"),
    elsewhere.hidden.enqueue(),
]
for result in results:
    scheduler.sync.wait(int(result.id), 60)
    result.refresh()
awaited, flaky, apart, failed, hidden = results
print(awaited.return_value, flaky.attempts, hidden.return_value, *sorted(notes()))
print(apart.return_value[0] != int(sys.argv[1]), failed.errors[0].exception_class_path)
"""


@pytest.mark.stages("sqlite", "postgres")
def test_a_worker_runs_every_kind_of_task_and_imports_what_it_lacks(project):
    project.manage("migrate", "--run-syncdb")
    worker = project.start("manage.py", "everytick", "serve")
    assert project.script(SOURCE, worker.process.pid) == [
        "async 2 found async isolated",
        "True shop.work.Declined",
    ]
