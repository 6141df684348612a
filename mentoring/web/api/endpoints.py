"""Every operation under /api. The routes and the OpenAPI description are both made from this list."""

from mentoring.domain import requests, schedules, sessions, users
from mentoring.domain.bookings import NewBooking
from mentoring.domain.requests import Request, RequestPage
from mentoring.domain.schedules import (
    NewSchedule,
    ReportSchedule,
    ScheduleActivity,
    ScheduleChange,
    SchedulePage,
)
from mentoring.domain.sessions import Move, Session, SessionPage
from mentoring.domain.transaction import Page
from mentoring.domain.users import Mentor, NewUser, User, UserChange, UserPage
from mentoring.web.api.endpoint import Endpoint

ENDPOINTS = [
    Endpoint("POST", "/users", users.create, User, body=NewUser, status=201, who="admin"),
    Endpoint("GET", "/users", users.listing, User, page=UserPage),
    Endpoint("GET", "/users/{id}", users.get, User),
    Endpoint("PATCH", "/users/{id}", users.update, User, body=UserChange),
    Endpoint("GET", "/mentors", users.mentors, Mentor, page=Page),
    Endpoint("POST", "/requests", requests.create, Request, body=NewBooking, status=201),
    Endpoint("GET", "/requests", requests.listing, Request, page=RequestPage),
    Endpoint("GET", "/requests/{id}", requests.get, Request),
    Endpoint("POST", "/requests/{id}/accept", requests.accept, Session, status=201),
    Endpoint("POST", "/requests/{id}/decline", requests.decline, Request),
    Endpoint("POST", "/sessions", sessions.book, Session, body=NewBooking, status=201, who="admin"),
    Endpoint("GET", "/sessions", sessions.listing, Session, page=SessionPage),
    Endpoint("GET", "/sessions/{id}", sessions.get, Session),
    Endpoint("POST", "/sessions/{id}/start", sessions.start, Session),
    Endpoint("POST", "/sessions/{id}/end", sessions.end, Session),
    Endpoint("POST", "/sessions/{id}/confirm", sessions.confirm, Session),
    Endpoint("POST", "/sessions/{id}/cancel", sessions.cancel, Session),
    Endpoint("POST", "/sessions/{id}/reschedule", sessions.reschedule, Session, body=Move),
    Endpoint("POST", "/report-schedules", schedules.create, ReportSchedule, body=NewSchedule, status=201),
    Endpoint("GET", "/report-schedules", schedules.listing, ReportSchedule, page=SchedulePage),
    Endpoint("GET", "/report-schedules/{id}", schedules.get, ReportSchedule),
    Endpoint("PATCH", "/report-schedules/{id}", schedules.update, ReportSchedule, body=ScheduleChange),
    Endpoint("DELETE", "/report-schedules/{id}", schedules.delete, None, status=204),
    Endpoint("GET", "/report-schedules/{id}/activity", schedules.activity, ScheduleActivity),
]
