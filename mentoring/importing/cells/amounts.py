"""Rates as people write them: `90`, `90,50 €`, `$1,200.00`, `CHF 1'200.-`."""

import re
import unicodedata
from contextlib import suppress
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import (
    NumberFormatError,
    get_currency_name,
    get_currency_symbol,
    get_territory_currencies,
    is_currency,
    parse_decimal,
)

from mentoring.currencies import exponent
from mentoring.importing.sheets.workbooks import Number, written_out
from mentoring.importing.wording import Ask

MOST = 10**12
_AMOUNT = re.compile(
    r"(?P<before>[^\d(+-]*?) ?(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?:[.,]-{1,2})? ?(?P<after>[^\d/-]*?)"
    r"(?: ?(?:/ ?|per )(?:h|hr|hour))?",
    re.IGNORECASE,
)
# An accounting format shows zero as a dash beside the currency's sign.
_NIL = re.compile(r"-{1,2} ?(?P<after>[^\d .-][^\d-]{0,5})|(?P<before>[^\d .-][^\d-]{0,5}?) ?-{1,2}")
_LOCALES = {"point": ("en_US", "en_IN"), "comma": ("de_DE",)}


class Amount(NamedTuple):
    value: Decimal
    """In major units."""
    sign: str
    fraction: Decimal | None = None
    """What `1,200` would be with a decimal comma, unless the column or an option has ruled that out."""
    column_agrees: bool = False
    """With the fraction."""


class Amounts:
    """Reads the cells of one column. Those that can be read one way only settle the others."""

    def __init__(self, column: list[str], decimal: str | None, unit: str = "") -> None:
        self._chosen, self._unit = decimal, re.sub(r"(?i)^in |,? ?(?:/|per |^)(?:h|hr|hour)$", "", unit)
        texts = {text for text in column if not isinstance(text, Number)}
        found = (_readings(parts[0]) for parts in map(_split, texts) if parts)
        self._marks = {decimal} if decimal else {mark for each in found if len(each) == 1 for mark in each}

    def read(self, text: str) -> Amount:
        text = written_out(text)
        if not (parts := _split(text)):
            raise ValueError("write an amount of zero or more, as in 90 or 90.50")
        digits, sign = parts[0], parts[1] or self._unit
        if isinstance(text, Number):
            return Amount(Decimal(digits), sign)
        readings = _readings(digits)
        if self._chosen and readings and self._chosen not in readings:
            raise ValueError(f"it has no decimal {self._chosen}, which you chose; mend the one or the other")
        if not readings:
            raise ValueError("its separators make no number; write it as in 1200.50")
        whole, fraction = max(readings.values()), min(readings.values())
        settled = readings.get(next(iter(self._marks))) if len(self._marks) == 1 else None
        if settled is not None and self._chosen:
            return Amount(settled, sign)
        if whole in (fraction, settled):
            return Amount(whole, sign)
        return Amount(whole, sign, fraction, column_agrees=settled is not None)


def _split(text: str) -> tuple[str, str] | None:
    plain = unicodedata.normalize("NFKC", text[:61]).translate({0x2019: "'", 0x2013: "-", 0x2212: "-"})
    if nil := _NIL.fullmatch(plain):
        return "0", nil["before"] or nil["after"]
    if len(plain) > 60 or not (parts := _AMOUNT.fullmatch(plain)):
        return None
    return parts["digits"], f"{parts['before']} {parts['after']}".strip()


@lru_cache(maxsize=20_000)
def _readings(digits: str) -> dict[str, Decimal]:
    if digits.isdecimal():
        return dict.fromkeys(_LOCALES, Decimal(digits))
    found = {}
    for mark, locales in _LOCALES.items():
        point, group = ".," if mark == "point" else ",."
        for locale in locales:
            with suppress(NumberFormatError):
                grouped = re.sub("[' ]", group, digits)
                # Babel would pass over separators among the decimals.
                if group not in grouped.partition(point)[2]:
                    found[mark] = parse_decimal(grouped, locale, strict=True)
                    break
    return found


def minor_units(amount: Amount, currency: str) -> int:
    signs = _signs(currency)
    if _plain(amount.sign) not in signs and not set(map(_plain, amount.sign.split())) <= signs:
        raise ValueError(
            f"{amount.sign!r} is not the sign of {currency}, this row's currency; mend the one or the other"
        )
    value, places = amount.value, exponent(currency)
    if amount.fraction is not None and places:
        # Beside 90,50 it is as likely to come from another hand as to have a decimal too many.
        if places < 3 or not amount.column_agrees:
            raise ValueError(
                f"it could be {value:f} or {amount.fraction.normalize():f}, and the column does not settle "
                f"which; {Ask.DECIMAL}"
            )
        value = amount.fraction
    units = value.scaleb(places)
    if units != units.to_integral_value():
        raise ValueError(f"{currency} has {places or 'no'} decimals; round the amount")
    if units > MOST:
        raise ValueError(f"use at most {MOST // 10**places:,} {currency}")
    return int(units)


@lru_cache(maxsize=1_000)
def currency_of(sign: str, usual: str) -> str:
    """The currency that a sign stands for. One that several share, such as $, must be the usual one's."""
    words = sign.upper().split()
    if codes := [word for word in words if is_currency(word)]:
        return codes[0]
    if not sign or _plain(sign) in _signs(usual):
        return usual
    if sign not in "$¥":
        for code, symbol in Locale("en").currency_symbols.items():
            if _plain(sign) in (_plain(symbol), _plain(get_currency_name(code, locale="en"))):
                return str(code)
    # Letters such as k or R may be anything, but zł and ₽ are one country's.
    if not sign.isascii() and len(codes := [code for code in _in_use() if _plain(sign) in _signs(code)]) == 1:
        return codes[0]
    raise ValueError(
        f"{sign!r} names no one currency; put a code such as EUR in a currency column, or {Ask.CURRENCY}"
    )


def _in_use() -> set[str]:
    return {code for land in get_global("territory_currencies") for code in get_territory_currencies(land)}


@cache
def _signs(currency: str) -> frozenset[str]:
    locales = [Locale("en"), Locale("en", "CA"), Locale("en", "GB"), Locale("fr")]
    for territory in get_global("all_currencies").get(currency, ()):
        with suppress(UnknownLocaleError, ValueError):
            locales.append(Locale.parse(f"und_{territory}"))
    signs = {get_currency_symbol(currency, locale) for locale in locales}
    signs |= {sign[-1] for sign in signs if unicodedata.category(sign[-1]) == "Sc"}
    signs |= {get_currency_name(currency, count, "en").split()[-1] for count in (1, 2)}
    return frozenset(map(_plain, {"", currency, *signs, *(["Fr", "SFr"] if currency == "CHF" else [])}))


def _plain(sign: str) -> str:
    return unicodedata.normalize("NFKC", sign).lower().replace(".", "").replace(" ", "")
