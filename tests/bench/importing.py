"""How long an import takes beside a real server, and how its API answers meanwhile."""

import itertools
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import quantiles

import httpx

from tests.bench.load import requests
from tests.bench.sites import print_table, scratch_site, sql
from tests.support.sheets import workbook

HEADER = ("email", "name", "role", "timezone", "hourly_rate", "currency", "meeting_url")
ZONES = ("Europe/Paris", "Eastern Standard Time", "Asia/Tokyo")


def members(count):
    """Every fifth is a mentor, and every tenth has a mail domain that no other has."""
    for i in range(count):
        domain = f"firm{i if i % 10 == 0 else i % 50}.example.com"
        terms = (f"{20 + i % 200},50 €", "EUR", f"https://meet.example.com/{i}") if i % 5 == 0 else ("",) * 3
        yield f"zoe.{i}@{domain}", f"Zoë Müller {i}", "mentee" if i % 5 else "mentor", ZONES[i % 3], *terms


def as_csv(rows):
    return "".join(";".join(row) + "\r\n" for row in rows).encode("cp1252")


def by_command(site, server, content):
    (site.folder / "members").write_bytes(content)
    site.run("import", "members", "members")


def by_upload(site, server, content):
    with httpx.Client(base_url=f"{server.url}/scheduler", trust_env=False, timeout=600) as client:
        client.post("/sign-in", data={"token": site.admin_token})
        form = {
            "kind": "members",
            "csrf": re.search(r'name="csrf" value="(.*?)"', client.get("/import").text)[1],
        }
        client.post("/import", data=form, files={"file": ("members", content)}).raise_for_status()


def measure(way, content, count):
    """Seconds for the import, and the API's p99 in milliseconds."""
    with scratch_site() as site, ThreadPoolExecutor(1) as thread:
        server = site.serve()
        server.post("users", email="mentor@example.com", name="Mentor", role="mentor", hourly_rate=0)
        answers = requests(server)
        list(itertools.islice(answers, 20))
        began, seconds = time.perf_counter(), []
        work = thread.submit(lambda: way(site, server, content) or time.perf_counter())
        while len(seconds) < 2 or not work.done():
            seconds.append(next(answers))
        took = work.result() - began
        assert sql(site, "SELECT count(*) FROM users") == [(count + 1,)]
    return took, 1000 * quantiles(seconds, n=100, method="inclusive")[-1]


def compare(name, way, save, few):
    limit, target = 10, "under 10 s"
    for count in (few, 10 * few):
        took, p99 = measure(way, save([HEADER, *members(count)]), count)
        work = f"importing {count:,} members, {name}"
        yield work, f"{took:.1f} s", target, took < limit
        yield f"{work}: API p99, half of it writes", f"{p99:.0f} ms", "under 100 ms", p99 < 100
        limit, target = 12 * took, "at most 12 times that"


if __name__ == "__main__":
    few = 200 if "--quick" in sys.argv else 10_000
    print_table(
        [
            *compare(".csv by the command", by_command, as_csv, few),
            *compare(".csv by upload", by_upload, as_csv, few),
            *compare(".xlsx by upload", by_upload, lambda rows: workbook(*rows), few),
        ]
    )
