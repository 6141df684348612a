"""The host's jobs in the kept databases. `work` does what its schedule's arguments say."""

from scheduler import job


@job("work", timeout=120, retries=1, retry_delay=900, idempotent=True)
async def work(run):
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
    if run.args.get("fails"):
        raise ValueError("no")
    return {"said": run.args.get("say")}
