"""What a stored amount is worth: how many decimals each currency's minor unit has.

Never change an exponent, since every stored amount in that currency would change its worth. They are pinned
here because display data, such as Babel's, can change with an upgrade.
"""

from decimal import Decimal

_NOT_TWO = {
    0: """
        ADP AFN ALL BIF BYR CLP COP DJF ESP GNF HUF IDR IQD IRR ISK ITL JPY KMF KPW KRW LAK LBP LUF
        MGA MGF MMK MRO PYG RWF SLL SOS STD SYP TMM TRL UGX UYI VND VUV XAF XOF XPF YER ZMK ZWD
    """,
    3: "BHD JOD KWD LYD OMR TND",
    4: "CLF UYW",
}
_EXPONENTS = {code: places for places, codes in _NOT_TWO.items() for code in codes.split()}


def exponent(currency: str) -> int:
    return _EXPONENTS.get(currency, 2)


def major_units(amount: int, currency: str) -> Decimal:
    return Decimal(amount).scaleb(-exponent(currency))
