"""The member page, and the pages that lead into it."""

from functools import partial

from starlette.responses import RedirectResponse
from starlette.routing import BaseRoute, Route

from mentoring.web.account import history, own_data
from mentoring.web.account.actions import ACTIONS
from mentoring.web.account.entrance import DOORS
from mentoring.web.account.home import show_home
from mentoring.web.account.notes import HOME
from mentoring.web.account.unsubscribe import unsubscribe_route
from mentoring.web.account.visit import Screen
from mentoring.wiring import Platform


def account_routes(platform: Platform) -> list[BaseRoute]:
    screens = [
        Screen("", show_home),
        Screen("bills", partial(history.show, "bills.html", history.bills)),
        Screen("past", partial(history.show, "past.html", history.unbilled)),
        Screen("export", own_data.export),
        *DOORS,
        *ACTIONS,
    ]
    return [
        Route("/", RedirectResponse(HOME), methods=["GET"]),
        *(screen.route(platform) for screen in screens),
        unsubscribe_route(platform),
    ]
