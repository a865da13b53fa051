"""What is read aloud only in English: abbreviations, dates, fractions and the like."""

from tensorflow_addons_like.ctc.spoken import _words
from tensorflow_addons_like.ctc.spoken._numerals import Numerals
from tensorflow_addons_like.ctc.spoken._slots import Slot, distinct, either

_PARTS = {2: ("half",), 4: ("quarter", "fourth")}
_CLOCK_PARTS = {15: ("quarter", "a quarter"), 30: ("half",)}


def plural(words: str) -> str:
    if words.endswith("y"):
        return words[:-1] + "ies"
    return (
        words[:-1] + "ves" if words.endswith("f") else words + "es"[words[-1] != "x" :]
    )


def abbreviation(
    letters: str,
    *,
    has_stop: bool,
    after_number: bool,
    after_one: bool,
    before_number: bool,
) -> Slot:
    """Empty if the letters are none."""
    title = letters.capitalize() if letters.isupper() and has_stop else letters
    units = _words.UNITS.get(letters, ())
    if after_one:
        units = (*(x for x in units if x == "foot" or f"{x}s" in units), *units)
    full = (
        (after_number and units)
        or _words.TITLES.get(title)
        or (has_stop and _words.SHORTENED.get(title))
        or (
            before_number
            and (has_stop or title in _words.SHORT_MONTHS)
            and _words.BEFORE_NUMBERS.get(title)
        )
    )
    return (
        distinct((*full, letters.replace(".", " ").replace("/", " "))) if full else ()
    )


def day(numerals: Numerals, number: int, *, before_month: bool) -> list[Slot]:
    nth, plain = numerals.ordinals(number)[0], numerals.cardinals(number)[0]
    if before_month:
        return [(f"the {nth} of", f"{nth} of", nth, f"the {nth}", plain)]
    return [(nth, plain, f"the {nth}")]


def date(numerals: Numerals, fields: list[str]) -> list[Slot] | None:
    """For 2020-05-03, or 5/3/2020 with the month first or second."""
    is_iso = len(fields[0]) == 4
    year, *rest = fields if is_iso else (fields[2], *fields[:2])
    if len(year) != 4 or max(map(len, rest)) > 2:
        return None
    first, second = map(int, rest)
    years = numerals.years(year)
    ways = []
    if 1 <= first <= 12 and 1 <= second <= 31:
        nth = day(numerals, second, before_month=False)
        ways.append([(_words.MONTHS[first - 1],), *nth, years])
    else:
        first, second = second, first
    if not (1 <= first <= 12 and 1 <= second <= 31):
        return None
    if ways and not is_iso:
        first, second = second, first
    if first <= 12:
        nth = day(numerals, second, before_month=True)
        ways.append([*nth, (_words.MONTHS[first - 1],), years])
    plain = [
        years if x is year else distinct((numerals.pair(str(int(x))), numerals.pair(x)))
        for x in fields
    ]
    return either(*ways, plain)


def fraction(numerals: Numerals, top: int, bottom: int, after_number: bool) -> Slot:
    count, whole = numerals.cardinals(top)[0], numerals.cardinals(bottom)[0]
    parts = _PARTS.get(bottom) or (numerals.ordinals(bottom)[0].removeprefix("one "),)
    if top == 1:
        article = "an" if parts[0][0] == "e" else "a"
        forms = [*(f"one {x}" for x in parts), f"{article} {parts[0]}", parts[0]]
        mixed = [f"and {article} {parts[0]}", f"and {forms[0]}"]
    else:
        forms = [f"{count} {plural(x)}" for x in parts]
        mixed = [f"and {forms[0]}"]
    others = (f"{count} {x}{whole}" for x in ("", "over ", "out of ", "slash "))
    return (*(mixed if after_number else ()), *forms, *others)


def time(numerals: Numerals, hour: int, minutes: str) -> list[Slot]:
    def on_dial(hour: int) -> str:
        return numerals.pair(str(hour % 12 or 12))

    hours = distinct((numerals.cardinals(hour)[0], on_dial(hour)))
    past = int(minutes)
    if past == 0:
        return [(*hours, numerals.pair(f"{hour:02}")), ("o'clock", "", "hundred")]
    said = distinct((numerals.pair(minutes), *numerals.as_codes(minutes)[:1]))
    ways = [[hours, (*said, numerals.pair(str(past))) if past < 10 else said[:1]]]
    if past % 5 == 0:
        gap = min(past, 60 - past)
        part = _CLOCK_PARTS.get(gap) or numerals.cardinals(gap)
        side = f"past {on_dial(hour)}" if past <= 30 else f"to {on_dial(hour + 1)}"
        ways.append([part, (side,)])
    return either(*ways)


def money(numerals: Numerals, units: str, cents: str, sign: str) -> list[Slot]:
    """For an amount with two decimals."""
    names = numerals.signs[sign]
    name = names[-1] if units == "1" else names[0]
    whole = numerals.quantity(units)
    if cents == "00":
        return [*whole, (name, "")]
    small = _words.SMALL_MONEY[sign]
    change = distinct((numerals.pair(str(int(cents))), numerals.pair(cents)))
    coins = (small[-1] if cents == "01" else small[0], *small[1:-1], "")
    if units == "0":
        return either(
            [change[:1], coins], [("zero", ""), ("point",), change[-1:], names]
        )
    decimal = [f"point {x} {names[0]}" for x in numerals.decimals(cents)[0][:1]]
    rest = [
        f"{before} {change[0]} {after}".strip()
        for before in (name, f"{name} and", "")
        for after in coins
    ]
    return [*whole, distinct((*rest, *change, *decimal))]
