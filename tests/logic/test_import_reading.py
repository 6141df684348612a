"""Files as people save them give the clean file's rows, or a message with the cause."""

import io
import zipfile
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

import pytest

from mentoring.errors import Refusal
from mentoring.importing import limits
from mentoring.importing.cells.amounts import Amounts, currency_of, minor_units
from mentoring.importing.cells.lengths import length
from mentoring.importing.cells.times import Times, instant
from mentoring.importing.cells.zones import zone_name
from mentoring.importing.options import Options
from mentoring.importing.rows import read
from mentoring.importing.sheets.table import EXCELS_DAY_0
from tests.support.sheets import workbook

CLEAN = "email,name,role\nzoe@example.com,Zoë Müller,mentor\nf@example.com,François,mentee\n"
PEOPLE = [("zoe@example.com", "Zoë Müller", "mentor"), ("f@example.com", "François", "mentee")]
HEADER = ("email", "name", "role")


def reading(content, kind="members", **options):
    return read(content.encode() if isinstance(content, str) else content, Options(kind=kind, **options))


def people(content, **options):
    rows, faults, _ = reading(content, **options)
    assert not faults
    return [row[1:4] for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")),
        *(CLEAN.replace(",", delimiter) for delimiter in (";", "\t", " , ")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", ",,\n,,,\n\n")),
        f'sep=,\nOur members; "all", by name\n\n{CLEAN}{CLEAN.splitlines()[0]}',
        "Role;Notes;Full Name;E-Mail\nMENTOR.;a, b;Zoe\u0308\xa0Müller; Zoe@Example.com\n"
        'Mentee;"x\ny";François;mailto:f@example.com',
        "email,first name,last name,role\nzoe@example.com,Zoë,Müller,mentor\nf@example.com,François,,mentee",
        workbook(["Members"], [], *([None, *row] for row in (HEADER, *PEOPLE))),
        workbook(["Read me"], data=[HEADER, *PEOPLE]),
    ],
    ids=lambda _: "file",
)
def test_a_file_gives_the_clean_files_rows(content):
    assert people(content) == PEOPLE


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize("others", [0, 30, 400])
def test_one_accent_is_enough(encoding, others):
    for name in ("Zoë", "François", "Müller", "José Núñez", "Þór", "João", "Éloïse Weiß", "O\u2019Brien"):
        plain = "a@example.com,Ada King,mentor\n" * others
        assert people(f"email,name,role\nz@example.com,{name},mentor\n{plain}".encode(encoding))[0][1] == name


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Jiří Černý", "cp1250"),
        ("Łukasz Wałęsa", "cp1250"),
        ("Иван Петров", "cp1251"),
        ("Jörg Köhler", "cp850"),
        ("Jörg Köhler", "mac-roman"),
        ("山田 太郎", "shift_jis"),
    ],
)
def test_other_code_pages_are_recognised_wherever_the_name_is(name, encoding):
    plain = "a@example.com,Ada King,mentor\n" * 1_000
    rows, _, notes = reading(f"email,name,role\n{plain}z@example.com,{name},mentor".encode(encoding))
    assert rows[-1].name == name
    assert name.split()[0] in notes[0]


@pytest.mark.parametrize("address", ["j", "jiri.cerny", "info"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_latin_name_is_not_read_in_another_alphabet(address, delimiter):
    text = f"email,name,role\n{address}@example.com,Jiří Černý,mentee\n".replace(",", delimiter)
    assert people(text.encode("cp1250"))[0][1] == "Jiří Černý"


def test_a_named_encoding_is_believed():
    content = "email,name,role\na@example.com,Jiří Černý,mentor".encode("cp1250")
    assert people(content, encoding="windows-1252")[0][1] == "Jiøí Èerný"
    with pytest.raises(Refusal, match="is not utf-8 text"):
        reading(content, encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header was found"),
        ("email,name\na@example.com,Ada", "line 1 has no column role.*--role"),
        ("email,surname,role", "no column name"),
        ("email,name,role,Name", "name twice"),
        ("email,name,role,hourly_rat", "rename it to hourly_rate"),
        (f'{CLEAN}a@example.com,Ada,mentor,"x\nb@example.com,Ben,mentee', "line 4 opens a quote"),
        (workbook(HEADER, old=[HEADER]), "--sheet"),
        (workbook(HEADER)[:-40], "damaged"),
        (b"\xd0\xcf\x11\xe0", "old .xls"),
        (CLEAN + "\n" * limits.MOST_LINES, "over 250,000 lines"),
        (bytes(limits.LARGEST_FILE + 1), "over 20 MB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_says_why(content, cause):
    with pytest.raises(Refusal, match=cause):
        reading(content)


@pytest.mark.parametrize(
    ("part", "times", "cause"),
    [(b" " * 1024, 151 * 1024, "unpacks to over"), (b"</row>", 250_001, "lines")],
    ids=["size", "rows"],
)
def test_a_small_workbook_that_unpacks_large_is_refused(part, times, cause):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", part * times)
    with pytest.raises(Refusal, match=cause):
        reading(file.getvalue())


def test_a_fault_has_the_line_that_an_editor_shows():
    text = 'Title\n\nemail,name,role,rate\na@example.com,"A\nB",boss,1\nb@,#REF!,mentor,\n'
    text += "c@example.com,C,mentor,90,50"
    found = sorted(fault[:3] for fault in reading(text).faults)
    assert found == [(4, "role", "boss"), (6, "email", "b@"), (6, "name", "#REF!"), (7, "5", "50")]


def test_a_fault_is_in_our_words():
    faults = reading(f"email,name,role\na@example.com,{'A' * 101},boss").faults
    assert [fault.fix for fault in faults] == ["use at most 100 characters", "use 'mentor' or 'mentee'"]


def test_a_workbooks_cells_keep_their_meaning():
    rates = [[*PEOPLE[0], rate] for rate in (1.125, 0.1 + 0.2, "=1+1")]
    rows, faults, _ = reading(workbook([*HEADER, "rate"], *rates, formats={"D3": "#,##0.00 [$€-407]"}))
    assert [(str(row.hourly_rate.value), row.hourly_rate.sign) for row in rows[:2]] == [
        ("1.125", ""),
        ("0.3", "EUR"),
    ]
    assert [fault[:3] for fault in faults] == [(4, "hourly_rate", "=1+1")]

    both = ["a@example.com", "b@example.com"]
    starts = [datetime.fromisoformat("2027-03-04 14:59:59.9"), 46450.625, date(2027, 3, 4)]
    lines = [["mentor", "mentee", "starts_at", "minutes"], *([*both, each, time(1, 30)] for each in starts)]
    rows, faults, _ = reading(workbook(*lines), "sessions")
    assert [(str(row.starts_at), row.minutes) for row in rows[:2]] == [("2027-03-04 15:00:00", 90)] * 2
    assert [fault[:3] for fault in faults] == [(4, "starts_at", "2027-03-04")]


def rate(*column, currency="EUR", decimal=None):
    return minor_units(Amounts(list(column), decimal).read(column[0]), currency)


@pytest.mark.parametrize(
    "text",
    [
        "1200.5",
        "1.2005E+03",
        "1200,50",
        "1,200.50",
        "1.200,50 €",
        "€1\u202f200,50",
        "EUR 1'200.50",
        "1200.50 euros/h",
        "€ 1200,5",
    ],
)
def test_a_rate_as_people_write_it(text):
    assert rate(text) == 120050


def test_a_column_or_an_option_settles_a_rate():
    assert rate("1,200", "90.50") == rate("1.200", "90,50") == rate("1,200", decimal="point") == 120000
    assert rate("1,200", decimal="comma") == 120
    assert rate("1,200", "90,5", currency="KWD") == rate("1,200", "90,5", currency="JPY") == 1200
    assert (rate("90,-"), rate("$90", currency="CAD"), rate("¥9000", currency="JPY")) == (9000, 9000, 9000)
    assert [currency_of(sign, "USD") for sign in ("€", "£", "$", "chf")] == ["EUR", "GBP", "USD", "CHF"]
    assert [currency_of(sign, "USD") for sign in ("zł", "₽", "R$", "Kč")] == ["PLN", "RUB", "BRL", "CZK"]
    for shared in ("kr", "k", "¥"):
        with pytest.raises(ValueError, match="names no one currency"):
            currency_of(shared, "USD")


def test_accountings_dash_is_zero_and_a_bare_one_is_no_rate():
    assert rate("- €") == rate("€ -") == rate("$-", currency="USD") == 0
    rows, faults, _ = reading("email,name,role,rate\na@example.com,Ada,mentor,-")
    assert (rows[0].hourly_rate, faults) == (None, [])


@pytest.mark.parametrize(
    ("column", "options", "cause"),
    [
        (["1,200", "90"], {}, "1200 or 1.2.*--decimal"),
        (["1,200", "90,5"], {}, "--decimal"),
        (["1,200", "90,5", "80.5"], {}, "--decimal"),
        (["90.50"], {"decimal": "comma"}, "no decimal comma"),
        (["$90"], {}, "not the sign of EUR"),
        (["CA$90"], {"currency": "USD"}, "not the sign of USD"),
        (["9k"], {}, "not the sign of EUR"),
        (["90.5"], {"currency": "JPY"}, "no decimals"),
        (["1,2,3"], {}, "no number"),
        *(([text], {}, "zero or more") for text in ("-90", "(90)", "90-", "1e3", "80-90", "free", ".-")),
    ],
)
def test_a_rate_is_never_guessed(column, options, cause):
    with pytest.raises(ValueError, match=cause):
        rate(*column, **options)


def start(*column, dates=None):
    return Times(list(column), dates, day_0=EXCELS_DAY_0).read(column[0])


@pytest.mark.parametrize(
    "column",
    [
        *([text] for text in ("2027-03-04T15:00:00", "2027/3/4 3pm", "04.03.2027 15.00", "46450,625")),
        *([text] for text in ("Thu, 4 Mar 2027 15:00", "March 4th, 2027 at 3:00 PM", "04-Mar-27 15h00")),
        *([text] for text in ("2027. 03. 04. 15:00", "4.3.2027. 15:00", "4. 3. 2027 15:00", "4.3.27 15h")),
        *([text] for text in ("2027-03-04 03:00 p. m.", "2027-03-04 14:59:59.991", "04.03.2027 r. 15:00")),
        *([text] for text in ("2027年3月4日 15時00分", "2027. 3. 4. 오후 3:00", "2027/3/4 下午3:00")),
        *([text] for text in ("Donnerstag, 4. März 2027 um 15 Uhr", "jeudi 4 mars 2027 à 15h00")),
        ["04/03/27 15:00", "28/03/27 9:00"],
        ["27/03/04 15:00", "27/03/28 9:00"],
        ["04/03/2027 15:00", "13/03/2027 9:00"],
        ["3/4/27 3:00 PM", "3/13/27 9:00 AM"],
    ],
    ids=str,
)
def test_a_time_as_people_write_it(column):
    assert str(start(*column)) == "2027-03-04 15:00:00"


def test_an_offset_counts_and_an_option_settles_a_date():
    for text in ("2027-03-04 15:00Z", "2027-03-04T20:30:00.000+05:30", "2027-03-04 12:00 GMT-3"):
        assert start(text) == datetime(2027, 3, 4, 15, tzinfo=UTC)
    assert [start("03/04/2027 12:00 am", dates=order).month for order in ("day-first", "month-first")] == [
        4,
        3,
    ]


@pytest.mark.parametrize(
    ("column", "dates", "cause"),
    [
        (["03/04/2027 15:00", "2027-03-20 15:00"], None, "3 April 2027 or 4 March 2027.*--dates"),
        (["03/04/2027 15:00", "13/04/2027 15:00", "04/13/2027 15:00"], None, "both orders"),
        (["13/04/2027 15:00"], "month-first", "month first"),
        (["2027-02-30 15:00"], None, "no such date"),
        (["2027-03-04"], None, "no date with a time"),
        (["27/04/05 15:00"], None, "27 April 2005 or 5 April 2027.*year-first"),
        (["soon 15:00"], None, "cannot be read"),
        (["2027-03-04 15:00 CST"], None, "America/Chicago or Asia/Shanghai"),
    ],
)
def test_a_time_is_never_guessed(column, dates, cause):
    with pytest.raises(ValueError, match=cause):
        start(*column, dates=dates)


@pytest.mark.parametrize(("month", "day", "cause"), [(3, 28, "skip"), (10, 31, r"02:30\+02:00 or .*\+01:00")])
def test_daylight_saving_makes_a_time_a_fault(month, day, cause):
    with pytest.raises(ValueError, match=cause):
        instant(datetime(2027, month, day, 2, 30, tzinfo=ZoneInfo("Europe/Paris")))


def test_lengths():
    assert (
        {length(text) for text in ("90", "90,0", "90 min", "1:30", "1.5 h", "1h30")}
        == {length("1,5", "hours")}
        == {90}
    )
    for text in ("0", "181", "1.5", "45:00", "long"):
        with pytest.raises(ValueError, match=r"from 1 to 180|whole minutes"):
            length(text)


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        ("romance standard time", "Europe/Paris"),
        ("India Standard Time", "Asia/Kolkata"),
        ("GMT Standard Time", "Europe/London"),
        ("Pacific Daylight Time", "America/Los_Angeles"),
        ("(UTC-05:00) Eastern Time (US & Canada)", "America/New_York"),
        ("(UTC+01:00) Amsterdam, Berlin, Bern, Rome, Stockholm, Vienna", "Europe/Berlin"),
        ("UTC", "UTC"),
        ("CET", "CET"),
    ],
)
def test_windows_names_for_zones(typed, zone):
    assert zone_name(typed) == zone


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        ("EST", "America/New_York"),
        ("mst", "America/Denver"),
        ("CEST", "Europe/Paris"),
        ("GMT", "Europe/London"),
    ],
)
def test_an_abbreviation_is_answered_with_real_zones(typed, zone):
    with pytest.raises(ValueError, match=f"such as {zone}"):
        zone_name(typed)
