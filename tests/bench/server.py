"""A real server's start-up and idle cost, with no stored schedule and with a million that are not due."""

import socket
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from statistics import median

import httpx
import psutil

from tests.bench.sites import fill, megabytes, print_table, scratch_site


def start(site):
    """The server, and the seconds from its launch to its first answer."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with httpx.Client(trust_env=False, timeout=60) as client:
        began = time.perf_counter()
        server = site.start("serve", "--port", port)
        while server.process.poll() is None:
            with suppress(httpx.ConnectError):
                client.get(f"http://127.0.0.1:{port}/health").raise_for_status()
                seconds = time.perf_counter() - began
                return server.ready(), seconds
            time.sleep(0.02)
    raise RuntimeError(server.log())


def time_start(site):
    server, seconds = start(site)
    server.stop()
    return seconds


def first_start():
    with scratch_site() as site:
        return time_start(site)


def store_schedules(site, count):
    server, _ = start(site)
    user = server.post("users", email="mentor@example.com", name="Mentor", role="mentor", hourly_rate=0)
    far_month = (datetime.now(UTC).month + 5) % 12 + 1
    server.post("report-schedules", user_id=user["id"], report="summary", cron=f"0 6 1 {far_month} *")
    server.stop()
    fill(site, "report_schedules", count - 1)
    renumbered = {"key": "'report-' || (i + 1)", "args": "json_object('id', i + 1)"}
    fill(site, "scheduler_schedules", count - 1, "NOT declared", **renumbered)


def idle(servers, seconds):
    """Each one's percent of a core. They idle side by side, so that both meet the same ticks."""
    processes = [psutil.Process(server.process.pid) for server in servers]
    time.sleep(3)
    before = [sum(process.cpu_times()[:2]) for process in processes]
    time.sleep(seconds)
    after = [sum(process.cpu_times()[:2]) for process in processes]
    return [100 * (late - early) / seconds for early, late in zip(before, after, strict=True)]


def measure(count, starts, idle_seconds):
    with scratch_site() as empty, scratch_site() as full:
        time_start(empty)
        store_schedules(full, count)
        first = median(first_start() for _ in range(starts))
        # Single starts differ by a third, so it takes many to see a tenth. Neither site always goes first.
        times = [
            (site, time_start(site)) for turn in range(starts) for site in (empty, full)[:: (-1) ** turn]
        ]
        ready = [median(seconds for site, seconds in times if site is each) for each in (empty, full)]
        servers = [start(site)[0] for site in (empty, full)]
        cpu = idle(servers, idle_seconds)
        memory = [megabytes(server) for server in servers]
    yield "server ready, first start", f"{first:.2f} s", "under 2 s", first < 2
    yield "server ready, later starts", f"{ready[0]:.2f} s", "under 2 s", ready[0] < 2
    yield "idle memory", f"{memory[0]:.0f} MB", "under 120 MB", memory[0] < 120
    yield f"idle CPU, over {idle_seconds} s", f"{cpu[0]:.2f}% of a core", "under 1%", cpu[0] < 1
    compared = {"start-up": (ready, " s"), "idle memory": (memory, " MB"), "idle CPU": (cpu, "%")}
    for name, ((without, with_all), unit) in compared.items():
        measured = f"{with_all:.2f}{unit}, against {without:.2f}{unit} with none"
        yield (
            f"{count:,} stored schedules, none due: {name}",
            measured,
            "within 10%",
            with_all <= 1.1 * without,
        )


if __name__ == "__main__":
    print_table(list(measure(10_000, 1, 5) if "--quick" in sys.argv else measure(1_000_000, 41, 300)))
