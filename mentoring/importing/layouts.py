"""The columns of the two kinds of file, and the headings that people give them."""

import re
import unicodedata

from babel.numbers import is_currency

from mentoring.importing.options import Options
from mentoring.importing.sheets.header import Layout, Signs


def _is_money(text: str) -> bool:
    signed = any(unicodedata.category(c) == "Sc" for c in text) or any(map(is_currency, text.split()))
    return signed and bool(re.fullmatch(r"\D{0,4}\d[\d.,' ]*\D{0,8}", text))


_ZONE = "timezone tz zone zeitzone fuseauhoraire zonahoraria"
_ZONE_SIGNS = Signs(
    r"tz|\w*zone|zona|fuseau|offset",
    re.compile(
        r"(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)/|\(?UTC|.* Standard Time"
    ).match,
)
_MONEY_SIGNS = Signs(
    r"rates?|price|fees?|cost|amount|tarif+a?|preis|prix|precio|honorar\w*|\w+satz", _is_money
)

MEMBERS = Layout(
    {
        "email": "email emailaddress mail emailadresse courriel correo",
        "name": "name fullname displayname nom nombre nome naam",
        "role": "role rolle rol",
        "timezone": _ZONE,
        "hourly_rate": "hourlyrate rateperhour rate stundensatz tauxhoraire",
        "currency": "currency currencycode wahrung devise moneda",
        "meeting_url": "meetingurl meetinglink",
        "first_name": "firstname givenname forename first vorname prenom voornaam fornamn fornavn imie jmeno",
        "middle_name": "middlename tussenvoegsel",
        "last_name": "lastname surname familyname last nachname familienname nomdefamille apellidos apellido "
        "cognome sobrenome achternaam efternamn efternavn etternavn nazwisko prijmeni",
        "active": "active isactive status",
    },
    {"email": "", "name": "first_name last_name", "role": ""},
    ("hourly_rate",),
    {
        "role": Signs("roles?", re.compile(r"(?i)ment(?:or|ee)$").match),
        "timezone": _ZONE_SIGNS,
        "currency": Signs("currency|ccy|valuta|waluta", is_currency),
        "hourly_rate": _MONEY_SIGNS,
        "meeting_url": Signs(
            "zoom", re.compile(r"https://(?:[\w-]+\.)*(?:zoom\.us|meet\.[\w.]+|teams\.microsoft\.com)/").match
        ),
    },
)
SESSIONS = Layout(
    {
        "mentor": "mentoremail mentor",
        "mentee": "menteeemail mentee",
        "starts_at": "startsat startat starts start datetime startdatetime from begin beginn von debut",
        "date": "date startdate datum fecha",
        "time": "time starttime uhrzeit zeit heure hora",
        "ends_at": "endsat endat ends end enddatetime endtime until to finish ende bis fin",
        "end_date": "enddate",
        "minutes": "minutes durationminutes duration length mins hours dauer duree duracion",
        "topic": "topic subject thema sujet tema",
        "timezone": _ZONE,
        "status": "status",
        "cancelled": "cancelled canceled",
    },
    {"mentor": "", "mentee": "", "starts_at": "date"},
    ("starts_at", "date", "time", "ends_at", "end_date", "minutes"),
    {
        "timezone": _ZONE_SIGNS,
        "minutes": Signs(
            r"duration|length|minute[ns]?|mins?|hours|hrs|stunden|\w*dauer|durata|duur",
            re.compile(r"(?i)[\d.,]+ ?(?:h|hours?|mins?|minutes)$").match,
            "ends_at",
        ),
        "ends_at": Signs(
            r"ends?|ended|finish\w*|stop|endzeit",
            re.compile(r"(?i)\d\d?:\d\d(?::00)?(?: ?[ap]m)?$").match,
            "minutes",
        ),
        "status": Signs(
            "status", re.compile(r"(?i)cancell?ed|confirmed|completed|scheduled").fullmatch, "cancelled"
        ),
        "topic": Signs("topics?", lambda text: False),
        "a price of the session's own": _MONEY_SIGNS,
    },
)


def layouts(options: Options) -> dict[str, Layout]:
    """With a role for all, a file of members needs no column for it."""
    required = {name: other for name, other in MEMBERS.required.items() if name != "role" or not options.role}
    return {"members": MEMBERS._replace(required=required), "sessions": SESSIONS}
