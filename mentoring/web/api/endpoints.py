"""Every operation under /api. The routes and the OpenAPI description are both made from this list."""

from functools import partial

from mentoring.domain import operations, requests, sessions
from mentoring.domain.accounts import leaving, links, users
from mentoring.domain.accounts import sign_ins as accounts
from mentoring.domain.accounts.sign_ins import Newcomer, Proof, SignIn
from mentoring.domain.accounts.users import Mentor, MentorPage, NewUser, User, UserChange, UserPage
from mentoring.domain.bookings import NewBooking
from mentoring.domain.money import entries
from mentoring.domain.money.entries import Entry, EntryPage
from mentoring.domain.money.statement import Statement
from mentoring.domain.operations import Operation, OperationPage
from mentoring.domain.privacy import personal_data
from mentoring.domain.reports import schedules, sent_reports
from mentoring.domain.reports.schedules import (
    NewSchedule,
    ReportSchedule,
    ScheduleActivity,
    ScheduleChange,
    SchedulePage,
)
from mentoring.domain.reports.sent_reports import SentReport, SentReportPage
from mentoring.domain.requests import NewRequest, Request, RequestPage
from mentoring.domain.sessions import Correction, Move, Session, SessionPage
from mentoring.web.api import auth, statement
from mentoring.web.api.auth import Address, Credentials, PasswordChange, Reset
from mentoring.web.api.endpoint import Endpoint

_private = partial(Endpoint, "POST", stepwise=True)
_public = partial(_private, who="anyone")

ENDPOINTS = [
    _public("/auth/sign-up", auth.sign_up, None, body=Address, status=202),
    _public("/auth/sign-up/confirm", auth.confirm_sign_up, SignIn, body=Newcomer, status=201),
    _public("/auth/magic-link", auth.magic_link, None, body=Address, status=202),
    _public("/auth/magic-link/confirm", auth.confirm_magic_link, SignIn, body=Proof),
    _private("/auth/email-verification", auth.email_verification, None, body=Address, status=202),
    _public("/auth/email-verification/confirm", auth.confirm_email_verification, SignIn, body=Proof),
    _public("/auth/password-reset", auth.password_reset, None, body=Address, status=202),
    _public("/auth/password-reset/confirm", auth.confirm_password_reset, SignIn, body=Reset),
    _public("/auth/sign-in", auth.sign_in, SignIn, body=Credentials),
    _private("/auth/password", auth.password, None, body=PasswordChange, status=204),
    _private("/auth/sign-out", auth.sign_out, None, status=204),
    Endpoint("POST", "/auth/sign-out-everywhere", accounts.sign_out_everywhere, None, status=204),
    Endpoint("GET", "/me", accounts.me, User),
    Endpoint("POST", "/users", users.create, User, body=NewUser, status=201, who="admin"),
    Endpoint("GET", "/users", users.listing, User, page=UserPage),
    Endpoint("GET", "/users/{id}", users.get, User),
    Endpoint("PATCH", "/users/{id}", users.update, User, body=UserChange),
    Endpoint("DELETE", "/users/{id}", personal_data.erase, None, status=204),
    Endpoint("GET", "/users/{id}/export", personal_data.export, personal_data.Export),
    Endpoint("POST", "/users/{id}/invite", links.invite, None, status=202, who="admin"),
    Endpoint(
        "POST",
        "/users/{id}/deactivate",
        leaving.deactivate,
        leaving.Ahead,
        body=leaving.Deactivation,
        who="admin",
    ),
    Endpoint("GET", "/actions", operations.listing, Operation, page=OperationPage, who="admin"),
    Endpoint("GET", "/mentors", users.mentors, Mentor, page=MentorPage),
    Endpoint("POST", "/requests", requests.create, Request, body=NewRequest, status=201),
    Endpoint("GET", "/requests", requests.listing, Request, page=RequestPage),
    Endpoint("GET", "/requests/{id}", requests.get, Request),
    Endpoint("POST", "/requests/{id}/accept", requests.accept, Session, status=201),
    Endpoint("POST", "/requests/{id}/decline", requests.decline, Request),
    Endpoint("POST", "/requests/{id}/withdraw", requests.withdraw, Request),
    Endpoint("POST", "/requests/{id}/reopen", requests.reopen, Request, who="admin"),
    Endpoint("POST", "/sessions", sessions.book, Session, body=NewBooking, status=201, who="admin"),
    Endpoint("GET", "/sessions", sessions.listing, Session, page=SessionPage),
    Endpoint("GET", "/sessions/{id}", sessions.get, Session),
    Endpoint("POST", "/sessions/{id}/start", sessions.start, Session),
    Endpoint("POST", "/sessions/{id}/end", sessions.end, Session),
    Endpoint("POST", "/sessions/{id}/confirm", sessions.confirm, Session),
    Endpoint("POST", "/sessions/{id}/cancel", sessions.cancel, Session),
    Endpoint("POST", "/sessions/{id}/reschedule", sessions.reschedule, Session, body=Move),
    Endpoint("POST", "/sessions/{id}/reopen", sessions.reopen, Session, who="admin"),
    Endpoint("POST", "/sessions/{id}/correct", sessions.correct, Session, body=Correction, who="admin"),
    Endpoint("GET", "/entries", entries.listing, Entry, page=EntryPage),
    Endpoint(
        "GET",
        "/statement",
        statement.download,
        None,
        query=Statement,
        media="text/csv",
        who="admin",
        stepwise=True,
    ),
    Endpoint("GET", "/reports", sent_reports.listing, SentReport, page=SentReportPage),
    Endpoint("POST", "/reports/{id}/resend", sent_reports.resend, SentReport, who="admin"),
    Endpoint("POST", "/report-schedules", schedules.create, ReportSchedule, body=NewSchedule, status=201),
    Endpoint("GET", "/report-schedules", schedules.listing, ReportSchedule, page=SchedulePage),
    Endpoint("GET", "/report-schedules/{id}", schedules.get, ReportSchedule),
    Endpoint("PATCH", "/report-schedules/{id}", schedules.update, ReportSchedule, body=ScheduleChange),
    Endpoint("DELETE", "/report-schedules/{id}", schedules.delete, None, status=204),
    Endpoint("GET", "/report-schedules/{id}/activity", schedules.activity, ScheduleActivity),
]
