"""A column that changes a row's meaning is used or asked about."""

from datetime import date, datetime, time, timedelta

import pytest

from mentoring.errors import Refusal
from mentoring.importing.options import Options
from mentoring.importing.rows import read
from mentoring.importing.wording import Ask, for_page
from tests.support.sheets import workbook

BOTH = ["a@example.com", "b@example.com"]
AT_THREE = datetime.fromisoformat("2027-03-04 15:00")


def sessions(header, *lines, **options):
    text = "\n".join([f"mentor;mentee;{header}", *(";".join([*BOTH, line]) for line in lines)])
    return read(text.encode(), Options(kind="sessions", **options))


def members(header, *lines, **options):
    text = "\n".join([f"email;role;{header}", *(f"a@example.com;mentor;{line}" for line in lines)])
    return read(text.encode(), Options(kind="members", **options))


def only(reading):
    assert not reading.faults
    return reading.rows[0]


@pytest.mark.parametrize(
    ("header", "line", "offset"),
    [
        ("Date;Time (UTC)", "2027-03-04;15:00", "+00:00"),
        ("Date (UTC);Time", "2027-03-04;15:00", "+00:00"),
        ("Date;Start time UTC", "2027-03-04;15:00", "+00:00"),
        ("start_utc", "2027-03-04 15:00", "+00:00"),
        ("Start [GMT+2]", "2027-03-04 15:00", "+02:00"),
        ("Date;Time (Paris time)", "2027-03-04;15:00", "+01:00"),
        ("Date;Time (24h, America/New_York)", "2027-03-04;15:00", "-05:00"),
        ("Date (mm/dd/yyyy);Time (hh:mm)", "03/04/2027;15:00", ""),
        ("Datum (TT.MM.JJ);Uhrzeit", "04.03.27;15 Uhr", ""),
        ("Date;Start", "2027-03-04;03:00 p. m.", ""),
        ("Start;Time", "2027-03-04;15:00", ""),
        ("Date;Time", "2027-03-04 00:00:00;15:00:00", ""),
        ("Date;Time", "4 Mar 2027 12:00:00 AM;1899-12-30 15:00:00", ""),
        ("Date;Time", "46450;0,625", ""),
        ("Date", "2027-03-04 15:00", ""),
    ],
)
def test_a_start_in_one_column_or_two(header, line, offset):
    assert str(only(sessions(header, line)).starts_at) == f"2027-03-04 15:00:00{offset}"


@pytest.mark.parametrize(
    ("header", "line", "cause"),
    [
        ("Date;Time", "2027-03-04 00:00:00;", "no date with a time"),
        ("Date;Time", "2027-03-04;9:00-10:00", "its end or an offset"),
        ("Date;Time EST", "2027-07-04;15:00", "America/New_York"),
        ("Date (UTC);Time (Europe/Paris)", "2027-03-04;15:00", "different zones"),
        ("Date;Time", "2027-03-04;#REF!", "spreadsheet's error"),
        ("Start;Duration", "2027-03-04 15:00;2", "2 h or 2 min"),
        ("Start;Duration (slots)", "2027-03-04 15:00;4", "4 h or 4 min"),
        ("Start;Status", "2027-03-04 15:00;No-show", "confirmed, completed or cancelled"),
    ],
)
def test_a_cell_in_doubt_is_a_fault(header, line, cause):
    (fault,) = sessions(header, line).faults
    assert cause in fault.fix


@pytest.mark.parametrize(
    ("heading", "cell", "minutes"),
    [
        ("Duration (decimal)", "2.00", 120),
        ("Duration (h)", "0,33", 20),
        ("Duration in hours", "1.5", 90),
        ("Hours", "2", 120),
        ("duration_seconds", "1800", 30),
        ("Minutes", "2", 2),
        ("Duration", "45", 45),
        ("Duration (h)", "01:30:00", 90),
    ],
)
def test_a_length_is_in_its_headings_unit(heading, cell, minutes):
    assert only(sessions(f"Start;{heading}", f"2027-03-04 15:00;{cell}")).minutes == minutes


@pytest.mark.parametrize(
    ("header", "line", "end"),
    [
        ("Date;Start;End", "2027-03-04;10:00;10:30", "2027-03-04 10:30:00"),
        ("Date;From;To", "2027-03-04;11:30 pm;12:15 am", "2027-03-05 00:15:00"),
        ("Start (UTC);End", "2027-03-04 10:00;2027-03-04 10:30", "2027-03-04 10:30:00+00:00"),
        (
            "Start Date;Start Time;End Date;End Time",
            "3/24/2027;9:00 AM;3/24/2027;9:45 AM",
            "2027-03-24 09:45:00",
        ),
    ],
)
def test_an_end_is_read(header, line, end):
    assert str(only(sessions(header, line)).ends_at) == end


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Vorname;Name", "Jörg;Köhler"),
        ("Prénom;Nom", "Jörg;Köhler"),
        ("Name;Surname", "Jörg;Köhler"),
        ("First name;Name", "Jörg;Jörg Köhler"),
        ("First name;Last name;Name", "Jörg;Köhler;"),
    ],
)
def test_a_name_is_whole(header, cells):
    assert only(members(header, cells)).name == "Jörg Köhler"


@pytest.mark.parametrize(
    ("reading", "heading", "cell", "cause"),
    [
        (members, "Price per hour", "90", "hourly_rate"),
        (members, "Stawka", "90 €", "hourly_rate"),
        (members, "Ort", "Europe/Berlin", "timezone"),
        (members, "Paid in", "EUR", "currency"),
        (sessions, "Mentor's time zone", "Paris", "timezone"),
        (sessions, "Session length", "30", "minutes"),
        (sessions, "Koniec", "15:30", "ends_at"),
        (sessions, "Fee", "45", "price"),
    ],
)
def test_no_default_fills_in_for_a_column_that_is_passed_over(reading, heading, cell, cause):
    first, value = ("name", "Ada") if reading is members else ("start", "2027-03-04 15:00")
    header, line = f"{first};{heading};Notes", f"{value};{cell};Likes maths"
    with pytest.raises(Refusal, match=f"may hold .*{cause}.*--ignore"):
        reading(header, f"{value};;", line)
    assert heading in reading(header, line, ignore=f"Other, {heading.upper()}").notes[0]
    assert not reading(header, f"{value};;").faults


def test_a_time_beside_a_whole_start_may_be_the_length():
    with pytest.raises(Refusal, match="rename it to minutes"):
        sessions("Start;Time", "2027-03-04 15:00;0:30")


def test_a_member_who_has_left_is_not_imported_as_active():
    found = members("name;Status", "Ada;Active", "Ada;Gold", "Ada;Inactive").faults
    assert [fault[:3] for fault in found] == [(4, "active", "Inactive")]


@pytest.mark.parametrize(
    ("kind", "header", "choice"),
    [("members", "mentor,mentee,date,time", "Sessions"), ("sessions", "email,name,role", "Members")],
)
def test_a_file_of_the_other_kind_is_named(kind, header, choice):
    with pytest.raises(Refusal, match=f"holds {choice.lower()}.*import {choice.lower()}") as caught:
        read(header.encode(), Options(kind=kind))
    assert f"choose {choice} under" in for_page(str(caught.value))


def test_the_page_has_words_for_every_flag():
    assert not [ask for ask in Ask if "--" in for_page(f"it is unclear; {ask}")]


@pytest.mark.parametrize(
    ("shown_as", "sign"),
    [
        (r"#,##0.00\ _€", ""),
        (r'_-* #,##0.00\ _z_ł_-;\-* #,##0.00\ _z_ł_-;_-* "-"??\ _z_ł_-;_-@_-', ""),
        ("[Blue]0.00E+00", ""),
        (r"#,##0.00\ \z\ł", "zł"),
        ("#,##0.00 ₽", "₽"),
        (r"\R\$\ #,##0.00", "R$"),
        ("[$$-C09]#,##0.00", "AUD"),
        ("[$$-en-CA]#,##0.00", "CAD"),
        (r"#,##0.00\ [$kr-414]", "NOK"),
        ("[$€-409]0", "€"),
        (r'_("$"* #,##0.00_);_("$"* \(#,##0.00\)', "$"),
    ],
)
def test_a_rate_has_the_currency_that_its_cell_shows(shown_as, sign):
    book = workbook(["email", "name", "role", "rate"], [BOTH[0], "A", "mentor", 90], formats={"D2": shown_as})
    assert only(read(book, Options(kind="members"))).hourly_rate[:2] == (90, sign)


def in_workbook(header, cells, **more):
    return read(workbook(["mentor", "mentee", *header], [*BOTH, *cells], **more), Options(kind="sessions"))


@pytest.mark.parametrize("shown_as", ["[$-de-CH]dd.mm.yyyy", r'd"th" mmmm yyyy', r"yyyy\-mm\-dd;h"])
def test_a_date_that_shows_no_time_has_none(shown_as):
    (fault,) = in_workbook(["start"], [date(2027, 3, 4)], formats={"C2": shown_as}).faults
    assert fault.value == "2027-03-04"


def test_a_workbooks_dates_and_times():
    assert only(in_workbook(["start"], [44988.625], from_1904=True)).starts_at == AT_THREE
    assert only(in_workbook(["date", "time"], [44988, 0.625], from_1904=True)).starts_at == AT_THREE
    cells = [AT_THREE.replace(hour=0), time(14, 59, 59, 991_000), timedelta(minutes=90, milliseconds=-9)]
    row = only(in_workbook(["date", "time", "duration"], cells))
    assert (row.starts_at, row.minutes) == (AT_THREE, 90)
