"""On the bullmq stage, virtual time also has to stand still while a run is on its way through Redis."""

import asyncio
import time

from scheduler.testing import VirtualClock


def hold_time_for_redis(monkeypatch, redis):
    from scheduler.bull.consumer import Consumer
    from scheduler.bull.producer import Producer
    from scheduler.bull.queues import job_id

    add, construct, settle = Producer.add, Consumer.__init__, VirtualClock.settle
    used, taken, consumers = set(), set(), {}

    async def watched_add(producer, queue, waiting):
        if waiting:
            used.add(queue)
            taken.difference_update(job_id(run.id) for run in waiting)
        await add(producer, queue, waiting)

    def watched_construct(consumer, markers, queue, take, *, concurrency, lease):
        def watched_take(run, lane):
            taken.add(job_id(run))
            in_hand[job_id(run)] = take(run, lane)
            return in_hand[job_id(run)]

        consumers[consumer] = queue, concurrency, (in_hand := {})
        construct(consumer, markers, queue, watched_take, concurrency=concurrency, lease=lease)

    def under_way(queue):
        pipeline = redis.pipeline().zcard(f"bull:{queue.name}:prioritized")
        waiting, active = pipeline.lrange(f"bull:{queue.name}:active", 0, -1).execute()
        if not waiting and not active:
            used.discard(queue)
        fetched, room = set(active) - taken, []
        for consumer, (its_queue, concurrency, in_hand) in consumers.items():
            if its_queue == queue and not consumer._ending.is_set():
                fetched -= (busy := {name for name, outcome in in_hand.items() if not outcome.done()})
                room.append(len(busy) < concurrency)
        return bool(room and fetched) or bool(waiting and any(room))

    async def settle_with_redis(clock):
        deadline = time.monotonic() + 60
        while True:
            await settle(clock)
            await asyncio.sleep(0)
            if not any(under_way(queue) for queue in list(used)):
                if all(map(clock._is_waiting, clock._tasks)):
                    return
                continue
            assert time.monotonic() < deadline, f"Redis has not delivered the runs of {used}"
            await asyncio.sleep(0.001)

    monkeypatch.setattr(Producer, "add", watched_add)
    monkeypatch.setattr(Consumer, "__init__", watched_construct)
    monkeypatch.setattr(VirtualClock, "settle", settle_with_redis)
