import io
import json
import os
from contextlib import suppress
from datetime import timedelta
from importlib import import_module
from unittest import mock

from django.core.management import call_command
from django.db import connection, transaction
from django.test import SimpleTestCase, TestCase, TransactionTestCase
from everytick import AlreadyRunning
from everytick.django import scheduler
from shop import tasks
from shop.models import Note, notes

import_module("mysite.wsgi")
sync = scheduler.sync


class Rules:
    def test_a_run_waits_for_run_queued_and_sees_the_tests_rows(self):
        Note.objects.create(text="mine")
        plain = sync.enqueue(tasks.write.with_args("plain"))
        self.assertEqual((sync.count("write"), notes()), (1, ["mine"]))
        with self.assertRaisesRegex(TimeoutError, "only run_queued"):
            sync.result(plain.id)
        self.assertEqual([run.status for run in sync.run_queued()], ["succeeded"])
        awaited = sync.enqueue(tasks.write_async.with_args("async"))
        sync.run_queued()
        self.assertEqual((sync.result(plain.id), sync.result(awaited.id)), ("plain", 3))

    async def test_from_async_code(self):
        await Note.objects.acreate(text="mine")
        await scheduler.enqueue(tasks.write.with_args("plain"), connection=connection)
        await scheduler.run_queued()
        run = await scheduler.enqueue(tasks.write_async.with_args("async"))
        await scheduler.run_queued()
        self.assertEqual(await scheduler.result(run.id), 3)

    def test_a_rollback_takes_every_call_with_it(self):
        with suppress(KeyError), transaction.atomic():
            sync.enqueue(tasks.write.with_args("lost"), key="k")
            sync.enqueue_many([tasks.write.with_args("lost")])
            sync.put_schedule("s", job=tasks.write.with_args("lost"), every=60)
            sync.pause("write")
            raise KeyError
        self.assertEqual((sync.history("write"), sync.schedules()), ([], []))

    def test_a_refusal_leaves_the_transaction_usable(self):
        with transaction.atomic():
            sync.run_now("nightly")
            with self.assertRaises(AlreadyRunning):
                sync.run_now("nightly")
            Note.objects.create(text="mine")
        sync.run_queued()
        self.assertEqual(notes(), ["mine", "nightly"])

    def test_steps_and_transactions_of_each_kind_of_job(self):
        for job in (tasks.onboard, tasks.onboard_async, tasks.onboard_isolated):
            with self.subTest(job.name):
                Note.objects.all().delete()
                run = sync.enqueue(job)
                sync.run_queued()
                self.assertEqual(sync.result(run.id), [2, os.getpid()])
                self.assertEqual(notes(), ["greeted", "billed", "thanked"])

    def test_a_step_inside_an_atomic_block_is_refused(self):
        sync.enqueue(tasks.step_in_atomic)
        self.assertIn("cannot be inside an atomic block", sync.run_queued()[0].error)

    def test_a_job_waits_for_others(self):
        runs = [sync.enqueue(job) for job in (tasks.parent, tasks.gatherer)]
        sync.run_queued()
        self.assertEqual([sync.result(run.id) for run in runs], [["waited for"], ["a", "b"]])

    def test_a_delayed_run_waits_for_the_clock(self):
        sync.enqueue(tasks.write.with_args("later"), delay=60)
        self.assertEqual(sync.run_queued(), [])
        with mock.patch.object(
            scheduler.clock, "now", return_value=scheduler.clock.now() + timedelta(minutes=2)
        ):
            sync.run_queued()
        self.assertIn("later", notes())

    def test_a_scheduled_job_runs_when_asked(self):
        self.assertEqual(sync.run_now("nightly", wait=True).status, "succeeded")
        self.assertEqual(notes(), ["nightly"])

    def test_nothing_starts(self):
        scheduler.start_in_thread()
        sync.enqueue(tasks.write.with_args("x"))
        self.assertIsNone(scheduler._process)

    def test_commands(self):
        call_command("everytick", "enqueue", "write", "--args", '{"text": "typed"}', stdout=io.StringIO())
        sync.run_queued()
        call_command("everytick", "history", "write", "--json", stdout=(said := io.StringIO()))
        self.assertEqual([run["status"] for run in json.loads(said.getvalue())], ["succeeded"])


class InATransaction(Rules, TestCase):
    def test_dumpdata_passes_over_the_permissions_model(self):
        call_command("dumpdata", "everytick", "--all", stdout=(said := io.StringIO()))
        self.assertEqual(json.loads(said.getvalue()), [])


class WithCommits(Rules, TransactionTestCase):
    def setUp(self):
        self.assertEqual((sync.history(), sync.schedules(["nightly"])), ([], []))


class WithoutADatabase(SimpleTestCase):
    def test_django_refuses_a_call(self):
        with self.assertRaisesRegex(AssertionError, "not allowed in SimpleTestCase"):
            sync.enqueue(tasks.write.with_args("x"))
