"""Signing in and out, and choosing a zone."""

import re

from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response

from ..cron.zones import find_zone
from ..errors import InvalidSchedule
from ..log import log
from ..operating.words import span
from .gate import FLASH, SESSION, Gate, address_of, set_cookie
from .section import Visit
from .sign_outs import SignOuts
from .zone import CHOSEN, REMEMBERED

NOT_STORED = (
    "You are signed out, but the database cannot be written. Until it can, a copy of your cookie would work "
    "on another replica, or after a restart. Changing the token ends every sign-in."
)
UNSENT = "Your sign-in had ended, so your last form was not sent and nothing was changed."


class Entrance:
    def __init__(self, gate: Gate, sign_outs: SignOuts) -> None:
        self._gate, self._sign_outs = gate, sign_outs

    async def form(self, visit: Visit, status: int = 200, error: str = "") -> Response:
        error = error or (NOT_STORED if "unstored" in visit.request.query_params else "")
        error = error or (UNSENT if "unsent" in visit.request.query_params else "")
        return visit.page("sign_in.html", status, error=error, back=back_of(visit))

    async def sign_in(self, visit: Visit) -> Response:
        request = visit.request
        if request.headers.get("Sec-Fetch-Site") == "cross-site":
            # Else another site could use up an operator's attempts from the operator's own browser.
            raise HTTPException(403, "Sign in from the dashboard's own page.")
        if wait := self._gate.wait(request):
            response = await self.form(visit, 429, f"Too many wrong tokens. Try again in {span(wait)}.")
            response.headers["Retry-After"] = str(wait)
            return response
        if not self._gate.admits(request, visit.form.get("token", "").strip()):
            log.warning("operator.sign_in_refused", client=address_of(request))
            return await self.form(visit, 403, "That is not the admin token.")
        log.info("operator.signed_in", client=address_of(request))
        response = redirect(back_of(visit))
        self._gate.open_session(request, response)
        if "unsent" in request.query_params:
            self._gate.write(request, response, FLASH, ("warn", f"{UNSENT} Check it, and send it again."))
        return response

    async def sign_out(self, visit: Visit) -> Response:
        stored = await self._sign_outs.end(visit.csrf)
        log.info("operator.signed_out", client=address_of(visit.request))
        response = redirect(visit.url("/sign-in", unstored=None if stored else 1))
        self._gate.write(visit.request, response, SESSION, None)
        return response

    async def choose_zone(self, visit: Visit) -> Response:
        """No name goes back to the browser's."""
        response, name = redirect(back_of(visit)), visit.text("zone")
        try:
            set_cookie(visit.request, response, CHOSEN, name and find_zone(name).key, REMEMBERED)
        except InvalidSchedule as error:
            self._gate.write(visit.request, response, FLASH, ("bad", f"Nothing was changed: {error}"))
        return response


def back_of(visit: Visit) -> str:
    """Where the operator came from, if that is a page of this dashboard."""
    back = visit.form.get("back") or visit.request.query_params.get("back", "")
    ours = re.fullmatch(r"/(?!/)(?!.*/\.\.)[\w%/.~?&=+-]{0,4000}(#[\w%/.~-]{1,2500})?", back)
    return back if ours and back.startswith(visit.url()) else visit.url()


def redirect(to: str) -> Response:
    return RedirectResponse(to, 303, {"Cache-Control": "no-store"})
