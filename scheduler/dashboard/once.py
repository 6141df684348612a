"""A form acts once, however often a browser sends it and whichever replicas it reaches."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from hashlib import sha256

from ..errors import storable
from ..store.cluster import forms
from .section import Visit

FIELD = "nonce"
PATIENCE, POLL = 15, 0.1
"""Seconds that a second sending waits for the first one's answer, and between its looks."""

UNANSWERED = "This form had been sent already, so it did not act again. What came of it is not yet known."


class StillActing(Exception):
    pass


async def act(action: Callable[[Visit], Awaitable[str]], visit: Visit) -> tuple[str, bool]:
    """The action's sentence, and whether it was this sending that acted."""
    if not visit.form.get(FIELD):
        return await action(visit), True
    # The fields count too: a form that was gone back to and changed is another one.
    sent = json.dumps([visit.path, visit.request.url.query, dict(visit.form)])
    form, scheduler = sha256(sent.encode()).hexdigest(), visit.scheduler
    transact = scheduler.database.transact
    for _ in range(int(PATIENCE / POLL)):
        if (first := await transact(partial(forms.take, form=form, now=scheduler.clock.now()))) is None:
            break
        if first.notice:
            visit.next = first.leads_to or None
            return f"{first.notice} The form was sent twice, and acted once.", False
        await asyncio.sleep(POLL)
    else:
        raise StillActing
    sentence = ""
    try:
        sentence = await action(visit)
    finally:
        kept = partial(forms.answer, notice=storable(sentence, 250), leads_to=visit.next or "")
        # The action stands or has failed, and that is what the operator must hear of.
        with suppress(Exception):
            await transact(partial(kept if sentence else forms.give_back, form=form))
    return sentence, True
