"""The same work in other schedulers. Setting it up is never timed."""

import asyncio
import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from tests.bench.watch import Watch

watch = None


async def body(user):
    watch.started()
    return {"user": user, "rows": user}


def _apscheduler(folder, store):
    from apscheduler.schedulers.asyncio import AsyncIOScheduler

    scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
    if store == "sql":
        scheduler.add_jobstore("sqlalchemy", url=f"sqlite:///{folder}/jobs.db")
    scheduler.start(paused=True)
    return scheduler


async def apscheduler_burst(folder, count, store):
    """It has no limit on concurrency. The jobs fall due as it is resumed."""
    global watch
    watch, scheduler, now = Watch(count), _apscheduler(folder, store), datetime.now(UTC)
    for user in range(count):
        scheduler.add_job(body, "cron", [user], hour=(now.hour + 12) % 24, next_run_time=now)
    await asyncio.sleep(0.1)
    scheduler.resume()
    return await watch.burst(time.time())


async def apscheduler_ticks(folder, count):
    global watch
    watch, scheduler = Watch(count), _apscheduler(folder, "sql")
    scheduler.add_job(body, "cron", [0], second="*")
    scheduler.resume()
    return await watch.lateness()


async def dbos_burst(folder, count, concurrency):
    """Delayed workflows on one queue that is polled every millisecond."""
    from dbos import DBOS, SetEnqueueOptions

    global watch
    watch, file = Watch(count), f"{folder}/dbos.db"
    DBOS(config={"name": "bench", "system_database_url": f"sqlite:///{file}", "log_level": "ERROR"})
    workflow = DBOS.workflow()(body)
    DBOS.launch()
    queue = await DBOS.register_queue_async("bench", worker_concurrency=concurrency)
    for user in range(count):
        with SetEnqueueOptions(delay_seconds=86_400):
            await queue.enqueue_async(workflow, user)
    await queue.set_polling_interval_sec_async(0.001)
    due = time.time() + 3
    with sqlite3.connect(file, timeout=30) as connection:
        connection.execute("UPDATE workflow_status SET delay_until_epoch_ms = ?", [int(due * 1000)])
    return await watch.burst(due)


async def dbos_steps(folder, count, steps, concurrency, database_url=None):
    """Its workflows are called directly, which is faster than through its queue."""
    from dbos import DBOS

    url, slots = database_url or f"sqlite:///{folder}/dbos.db", asyncio.Semaphore(concurrency)
    DBOS(config={"name": "bench", "system_database_url": url, "log_level": "ERROR"})

    @DBOS.step()
    async def charge(user, step):
        return {"user": user, "cents": step}

    @DBOS.workflow()
    async def bill(user):
        return sum([(await charge(user, step))["cents"] for step in range(steps)])

    async def call(user):
        async with slots:
            return await bill(user)

    DBOS.launch()
    began = time.perf_counter()
    assert await asyncio.gather(*map(call, range(count))) == [sum(range(steps))] * count
    return {"seconds": time.perf_counter() - began}


def _bare_table(folder, columns):
    connection = sqlite3.connect(f"{folder}/floor.db", check_same_thread=False)
    connection.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
        f"CREATE TABLE runs (id INTEGER PRIMARY KEY, {columns})"
    )
    return connection


async def floor_burst(folder, count):
    """The least that durability costs: one timer, one synced commit of a row each, then a task each."""
    global watch
    watch, tasks = Watch(count), []
    connection = _bare_table(folder, "schedule TEXT, tick REAL, UNIQUE (schedule, tick)")

    def fire():
        with connection:
            rows = ((f"report-{user}", due) for user in range(count))
            connection.executemany("INSERT INTO runs (schedule, tick) VALUES (?, ?)", rows)
        tasks.extend(asyncio.create_task(body(user)) for user in range(count))

    due = time.time() + 0.5
    asyncio.get_running_loop().call_later(0.5, fire)
    return await watch.burst(due)


async def floor_commits(folder, count):
    """The least that a commit costs which leaves the event loop free: one bare row, synced, in a thread."""

    def commit(user):
        with connection:
            connection.execute("INSERT INTO runs (args) VALUES (?)", [json.dumps({"user": user})])

    connection = _bare_table(folder, "args TEXT")
    loop, thread, began = asyncio.get_running_loop(), ThreadPoolExecutor(1), time.perf_counter()
    for user in range(count):
        await loop.run_in_executor(thread, commit, user)
    return {"seconds": time.perf_counter() - began}


async def bullmq_burst(folder, count, concurrency, queue_url):
    """Bare BullMQ: adding the jobs and working them off, in one process."""
    from bullmq import Queue, Worker

    global watch
    watch, options = Watch(count), {"connection": queue_url, "concurrency": concurrency}
    queue, keep = Queue("bare", options), {"removeOnComplete": 50, "removeOnFail": 25}
    Worker("bare", lambda job, token: body(job.data), options)
    await asyncio.sleep(1)
    due = time.time()
    for start in range(0, count, 100):
        await queue.addBulk(
            [{"name": "report", "data": user, "opts": keep} for user in range(start, start + 100)]
        )
    return await watch.burst(due)


def _huey(folder):
    from huey import SqliteHuey

    def report(user):
        watch.started()
        return {"user": user, "rows": user}

    huey = SqliteHuey(filename=f"{folder}/huey.db", fsync=True, results=False)
    return huey, huey.task()(report)


async def huey_work_off(folder, count):
    """It deletes a task before it runs, and without results records nothing. One worker is its fastest."""
    global watch
    watch, (huey, report) = Watch(count), _huey(folder)
    began = time.perf_counter()
    for user in range(count):
        report(user)
    enqueued, due = time.perf_counter() - began, time.time()
    huey.create_consumer(workers=1, periodic=False, check_worker_health=False).start()
    return await watch.burst(due) | {"enqueue": enqueued}


async def pgqueuer_work_off(folder, count, database_url):
    """Batches of 250, 500 at once. It keeps no result."""
    import asyncpg
    from pgqueuer import AsyncpgDriver, Queries, QueueManager

    global watch
    watch, queries = Watch(count), Queries(AsyncpgDriver(await asyncpg.connect(database_url)))
    await queries.install()
    await queries.enqueue(["report"] * count, [b'{"user": %d}' % user for user in range(count)], [0] * count)
    manager = QueueManager(queries)

    @manager.entrypoint("report")
    async def report(job):
        await body(json.loads(job.payload)["user"])

    due, task = time.time(), asyncio.create_task(manager.run(batch_size=250, max_concurrent_tasks=500))
    measured = await watch.burst(due)
    assert not task.done()
    return measured
