"""What Django's documentation says of a task backend."""

import pickle
from contextlib import suppress
from datetime import datetime, timedelta
from unittest import mock

from django.db import transaction
from django.tasks import TaskResultStatus as Status
from django.tasks import default_task_backend, signals, task
from django.tasks.exceptions import InvalidTask, TaskResultDoesNotExist, TaskResultMismatch
from django.test import TestCase, override_settings
from django.utils import timezone
from everytick import RunFailed
from everytick.django import Backend, scheduler
from shop import tasks, work
from shop.models import notes

run_queued = scheduler.sync.run_queued


def finished(result):
    run_queued()
    result.refresh()
    return result


def undeclared(customer):
    pass


class Enqueueing(TestCase):
    def test_the_backend_has_every_feature(self):
        for feature in ("defer", "async_task", "get_result", "priority"):
            self.assertIs(getattr(default_task_backend, f"supports_{feature}"), True)

    def test_a_fresh_result(self):
        before, given, after = timezone.now(), work.echo.enqueue(1, two=2), timezone.now()
        for result in (given, work.echo.get_result(given.id)):
            self.assertIsInstance(result.id, str)
            self.assertEqual((result.task, result.backend), (work.echo, "default"))
            self.assertEqual((result.status, result.is_finished), (Status.READY, False))
            self.assertEqual((result.args, result.kwargs), ([1], {"two": 2}))
            self.assertEqual((result.attempts, result.worker_ids, result.errors), (0, [], []))
            self.assertEqual({result.started_at, result.last_attempted_at, result.finished_at}, {None})
            self.assertTrue(before <= result.enqueued_at <= after)
            with self.assertRaisesRegex(ValueError, "not finished"):
                _ = result.return_value

    def test_arguments_come_back_as_json_in_the_places_they_had(self):
        result = finished(work.echo.enqueue((1, 2), b"text", None, args={"a": (3,)}))
        self.assertEqual(result.return_value, [[[1, 2], "text", None], {"args": {"a": [3]}}])
        for args, kwargs in (([1, 2], {}), ([1], {"count": 2}), ([], {"count": 2, "run": 1})):
            stored = work.loosely_typed.get_result(work.loosely_typed.enqueue(*args, **kwargs).id)
            self.assertEqual((stored.args, stored.kwargs), (args, kwargs))
            self.assertEqual(finished(stored).return_value, [1, 2])

    def test_any_text_may_be_a_keyword(self):
        kwargs = {"(by place)": 1, "(more)": [2], "((more)": 3}
        self.assertEqual(finished(work.echo.enqueue(0, **kwargs)).return_value, [[0], kwargs])

    def test_a_task_is_cancelled_by_its_results_id(self):
        result = work.note.enqueue("never")
        self.assertTrue(scheduler.sync.cancel(int(result.id)))
        self.assertEqual((finished(result).status, notes()), (Status.FAILED, []))

    def test_annotations_are_not_enforced(self):
        self.assertEqual(finished(work.loosely_typed.enqueue("1.5", "two")).return_value, ["1.5", "two"])

    def test_arguments_that_are_not_json_are_refused(self):
        with self.assertRaises(TypeError):
            work.echo.enqueue(timezone.now())
        self.assertEqual(scheduler.sync.count(), 0)

    def test_it_joins_the_transaction(self):
        with suppress(KeyError), transaction.atomic():
            work.note.enqueue("lost")
            raise KeyError
        self.assertEqual(run_queued(), [])

    def test_higher_priority_goes_first(self):
        for priority in (-100, 0, 100, 5):
            work.note.using(priority=priority).enqueue(str(priority))
        run_queued()
        self.assertEqual(notes(), ["100", "5", "0", "-100"])

    def test_queues(self):
        results = work.send.enqueue("c7"), work.note.using(queue_name="mail", priority=-3).enqueue("x")
        stored = [default_task_backend.get_result(each.id).task for each in results]
        self.assertEqual([(each.queue_name, each.priority) for each in stored], [("mail", 10), ("mail", -3)])
        with mock.patch.object(scheduler, "queues", {"mail": 0}):
            self.assertEqual(run_queued(), [])
        self.assertEqual(len(run_queued()), 2)
        with self.assertRaisesRegex(InvalidTask, "not valid for backend"):
            work.note.using(queue_name="video")

    def test_run_after(self):
        later = timezone.now() + timedelta(minutes=5)
        result = work.note.using(run_after=later).enqueue("later")
        self.assertEqual(work.note.get_result(result.id).task.run_after, later)
        self.assertEqual(finished(result).status, Status.READY)
        with mock.patch.object(scheduler.clock, "now", return_value=later):
            self.assertEqual(finished(result).return_value, "later")
        with self.assertRaisesRegex(InvalidTask, "aware"):
            work.note.using(run_after=later.replace(tzinfo=None))

    @override_settings(USE_TZ=False, TIME_ZONE="Asia/Tokyo")
    def test_without_time_zones_times_are_local(self):
        later = timezone.now() + timedelta(minutes=5)
        stored = work.note.get_result(work.note.using(run_after=later).enqueue("x").id)
        self.assertEqual(stored.task.run_after, later)
        self.assertTrue(later - timedelta(minutes=5) <= stored.enqueued_at <= datetime.now())  # noqa: DTZ005

    def test_a_task_of_another_backend_can_be_sent_here(self):
        self.assertEqual(finished(work.foreign.using(backend="default").enqueue()).return_value, "foreign")

    def test_a_task_can_be_called_and_pickled(self):
        self.assertEqual(work.note_async.call("called"), "called")
        self.assertEqual(pickle.loads(pickle.dumps(work.flaky.using(priority=3))).priority, 3)


class Results(TestCase):
    def test_success(self):
        result = work.note.enqueue("done")
        run_queued()
        self.assertEqual(result.status, Status.READY)
        result.refresh()
        self.assertEqual((result.status, result.return_value, result.errors), (Status.SUCCESSFUL, "done", []))
        self.assertEqual((result.attempts, result.last_attempted_at), (1, result.started_at))
        self.assertTrue(
            result.enqueued_at <= result.started_at <= result.finished_at and result.worker_ids[0]
        )

    async def test_from_async_code(self):
        result = await work.note_async.aenqueue("async")
        await scheduler.run_queued()
        await result.arefresh()
        self.assertEqual((await work.note_async.aget_result(result.id)).return_value, result.return_value)
        self.assertEqual(result.return_value, "async")

    def test_an_error_has_its_class_and_traceback(self):
        for kind, expected in {"own": work.Declined, "built-in": ValueError, "exit": SystemExit}.items():
            with self.assertLogs("django.tasks", "ERROR") as logged:
                result = finished(work.fail.enqueue(kind))
            self.assertIs(logged.records[0].exc_info[0], expected)
            self.assertEqual((result.status, result.is_finished), (Status.FAILED, True))
            self.assertIs(result.errors[0].exception_class, expected)
            self.assertIn("in fail", result.errors[0].traceback)
            with self.assertRaisesRegex(ValueError, "failed"):
                _ = result.return_value

    def test_a_wrong_call_or_a_result_that_is_not_json_fails_the_task(self):
        for result in (work.unstorable.enqueue(), work.note.enqueue(1, 2), work.note.enqueue(1, text=2)):
            self.assertIs(finished(result).errors[0].exception_class, TypeError)

    def test_a_cancelled_task_has_failed(self):
        scheduler.sync.cancel(int((result := work.note.enqueue("x")).id))
        self.assertEqual((finished(result).status, result.attempts), (Status.FAILED, 0))
        self.assertIs(result.errors[0].exception_class, RunFailed)

    def test_ids_that_are_no_tasks(self):
        of_a_job = str(scheduler.sync.enqueue(tasks.write.with_args("x")).id)
        for wrong in ("", "abc", "-1", "9" * 30, "123456", None, of_a_job):
            with self.assertRaises(TaskResultDoesNotExist):
                default_task_backend.get_result(wrong)
        with self.assertRaises(TaskResultMismatch):
            work.echo.get_result(work.note.enqueue("x").id)

    def test_context_and_retries(self):
        result = finished(work.flaky.enqueue(3))
        self.assertEqual(result.return_value, [result.id, "RUNNING", [3], 2])
        self.assertEqual([each.exception_class for each in result.errors], [work.Declined] * 2)
        self.assertEqual(result.attempts, 3)
        self.assertLess(result.started_at, result.last_attempted_at)

    def test_the_context_has_the_run(self):
        self.assertEqual(finished(work.with_steps.enqueue()).return_value, 3)


class Signals(TestCase):
    def setUp(self):
        self.heard = []
        for signal in (signals.task_enqueued, signals.task_started, signals.task_finished):
            signal.connect(self.hear)
            self.addCleanup(signal.disconnect, self.hear)

    def hear(self, sender, task_result, **_):
        self.heard.append((sender, task_result.id, task_result.status, task_result.attempts))

    def test_each_is_sent(self):
        for each in (work.note, work.note_async):
            self.heard.clear()
            id = finished(each.enqueue("x")).id
            states = (Status.READY, 0), (Status.RUNNING, 1), (Status.SUCCESSFUL, 1)
            self.assertEqual(self.heard, [(Backend, id, *state) for state in states])

    def test_a_task_finishes_once_however_often_it_starts(self):
        finished(work.flaky.enqueue(9))
        starts = [(Status.RUNNING, attempt) for attempt in (1, 2, 3)]
        self.assertEqual([each[2:] for each in self.heard[1:]], [*starts, (Status.FAILED, 3)])

    def test_a_receivers_error_does_not_fail_the_task(self):
        def broken(**_):
            raise KeyError

        signals.task_finished.connect(broken)
        self.addCleanup(signals.task_finished.disconnect, broken)
        self.assertEqual(finished(work.note.enqueue("x")).status, Status.SUCCESSFUL)


class AsJobs(TestCase):
    def test_each_has_its_own_name_and_its_arguments_theirs(self):
        work.send.enqueue("c7")
        self.assertEqual(scheduler.sync.history("shop.work.send")[0].args["customer"], "c7")
        run = scheduler.sync.enqueue("shop.work.note", {"text": "by name"}, key="k")
        self.assertEqual(finished(work.note.get_result(str(run.id))).return_value, "by name")

    def test_a_schedule(self):
        self.assertIn(("shop.work.tidy", "0 4 * * *"), [(j.name, j.cron) for j in scheduler.sync.declared()])
        run = scheduler.sync.run_now("shop.work.tidy", wait=True)
        self.assertEqual(work.tidy.get_result(str(run.id)).return_value, "tidy")

    def test_wrong_options_are_refused_where_they_are_written(self):
        for options, advice in (
            ({"retires": 3}, "did you mean 'retries'"),
            ({"queue": "mail"}, "did you mean 'queue_name'"),
            ({"retries": -1}, "use a whole number from 0"),
            ({"cron": "@daily"}, "cannot give it 'customer'"),
            ({"limit": 1, "per": "costumer"}, "choose from customer"),
            ({"priority": 101}, "between -100 and 100"),
        ):
            with self.assertRaisesRegex(InvalidTask, advice):
                task(**options)(undeclared)
        self.assertNotIn("cases.contract.undeclared", scheduler.jobs)
