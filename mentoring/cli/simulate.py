"""The command that puts the product's promise to the test."""

from typing import Annotated

import typer

MOST_FAULTS_SHOWN = 20


def simulate(
    days: Annotated[int, typer.Option(min=1, max=3660, help="How many days to live through.")] = 183,
    seed: Annotated[int, typer.Option(help="The same seed gives the same run.")] = 1,
) -> None:
    """Run months of bookings, deploys, crashes and outages in virtual time, and audit them.

    It uses a scratch database and sends no mail. Exit 1 on a fault that no outage explains.
    """
    import logging
    from collections import Counter

    import structlog
    from rich.console import Console
    from rich.progress import Progress
    from rich.table import Table

    from mentoring.simulation import run
    from mentoring.simulation.audit import audit

    # Errors are what a simulation is made of: the audit says which of them did harm.
    structlog.configure(
        wrapper_class=structlog.make_filtering_bound_logger(logging.CRITICAL),
        logger_factory=structlog.ReturnLoggerFactory(),
    )
    with Progress(console=Console(stderr=True), transient=True, refresh_per_second=2) as progress:
        bar = progress.add_task(f"Simulating {days} days", total=days)
        journal = run.simulate(days, seed, lambda passed: progress.update(bar, completed=passed))
    tallies = audit(journal)

    suffered = Counter(outage.fault for outage in journal.outages)
    print(
        f"{days} days, seed {seed}: {len(journal.bookings)} bookings in {len(journal.mentors)} time zones, "
        f"{suffered['deploy']} deploys, {suffered['crash']} crashes, "
        f"{suffered['database']} database and {suffered['smtp']} SMTP outages, "
        f"{suffered['refusal']} times refused by the provider, {suffered['full']} full disks, "
        f"{suffered['loop']} crash loops, {suffered['reports']} bugs in reports, "
        f"{suffered['clock']} far clocks"
    )
    table = Table("", "once", "lost to an outage", "missed", "duplicate", "wrong", box=None, pad_edge=False)
    for name, tally in tallies.items():
        counts = (tally.count("missed"), tally.count("duplicate"), tally.count("wrong"))
        table.add_row(name, *map(str, (tally.once, tally.explained, *counts)))
    Console().print(table)

    faults = [f"{verdict}: {what}" for tally in tallies.values() for verdict, what in tally.faults]
    for fault in faults[:MOST_FAULTS_SHOWN]:
        print(fault)
    print(f"FAILED: {len(faults)} that no outage explains." if faults else "Passed.")
    raise typer.Exit(1 if faults else 0)
