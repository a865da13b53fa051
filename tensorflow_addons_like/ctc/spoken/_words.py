"""Words and customs that CLDR's rules for numbers do not give.

In the tables, "|" parts the alternatives, of which the likeliest is first.
"""

from tensorflow_addons_like.ctc.spoken._slots import Slot


def _table(text: str) -> dict[str, Slot]:
    rows = (row.split(maxsplit=1) for row in text.replace(";", "\n").split("\n"))
    return {row[0]: tuple(row[1].strip().split("|")) for row in rows if row}


def _names(text: str) -> list[str]:
    return text.split()


# The others write a decimal point.
DECIMAL_COMMA = _names("""
    af az be bg bs ca cs da de el eo es et ff fi fo fr hr hu hy id is it ka kk kl ky lb
    lo lt lv mk nl nn no pl pt ro ru se sk sl sq sr su sv tr uk vec vi
""")
# They write "3." for "third".
ORDINAL_DOT = _names("bs cs da de et fi fo hr hu is lb lv nn no sk sl sr tr")
# Fifteen percent is "of a hundred parts, fifteen".
PERCENT_FIRST = frozenset(("yue", "zh"))
# They write this after a time, and say it after the hour.
AFTER_TIME = {"de": "Uhr", "nl": "uur"}
# They write "14h30".
H_IN_TIME = _names("fr pt")

# By language. After the signs: "." between digits, "," as the decimal mark, "-" in a
# range, and ":" after the hour.
SIGN_WORDS = {
    "en": _table("""
        $ dollars|dollar; £ pounds|pound; € euros|euro; ¥ yen|yuan; ₹ rupees|rupee
        ₽ roubles|rubles|rouble|ruble; ₩ won; ¢ cents|cent; % percent|per cent
        ‰ per mille|per thousand; & and; + plus; = equals|is|equal to; @ at
        # number|hash|; № number; ° degrees|degree; § section|paragraph
        × times|by; ± plus or minus|plus minus; . point|dot; - to|through|dash|minus
    """),
    "de": _table("""
        $ Dollar; £ Pfund; € Euro; % Prozent; & und; + plus; = gleich; ° Grad
        § Paragraf|Paragraph; . Punkt; - bis; : Uhr
    """),
    "es": _table("""
        $ dólares|dólar|pesos|peso; £ libras|libra; € euros|euro; % por ciento; & y
        + más; = igual a; ° grados|grado; . punto; , con; - a; : y
    """),
    "fr": _table("""
        $ dollars|dollar; £ livres|livre; € euros|euro; % pour cent; & et; + plus
        = égale; ° degrés|degré; . point; - à; : heures|heure
    """),
    "it": _table("""
        $ dollari|dollaro; £ sterline|sterlina; € euro; % per cento|percento; & e
        + più; = uguale; ° gradi|grado; . punto; - a; : e
    """),
    "ja": _table(
        "$ ドル; € ユーロ; ¥ 円; % パーセント; ° 度; . 点; , 点; - から; : 時"
    ),
    "ko": _table("$ 달러; € 유로; ₩ 원; % 퍼센트|프로; ° 도; - 에서; : 시"),
    "nl": _table("""
        $ dollar; £ pond; € euro; % procent; & en; + plus; ° graden|graad; . punt
        - tot; : uur
    """),
    "pl": _table("$ dolarów|dolary|dolar; € euro; % procent; & i; + plus; - do"),
    "pt": _table("""
        $ dólares|dólar|reais|real; £ libras|libra; € euros|euro; % por cento; & e
        + mais; ° graus|grau; . ponto; - a; : e|horas
    """),
    "ru": _table("""
        $ долларов|доллара|доллар; € евро; ₽ рублей|рубля|рубль; & и; + плюс; № номер
        % процентов|процента|процент; ° градусов|градуса|градус; . точка; , и; - до
    """),
    "tr": _table("$ dolar; € avro|euro; % yüzde; & ve; + artı; ° derece"),
    "yue": _table("% 百分之; ° 度; - 到|至; : 點|点"),
    "zh": _table("$ 美元; € 欧元|歐元; ¥ 元; % 百分之; ° 度; - 到|至; : 点|點"),
}

# All the rest is English.
SMALL_MONEY = _table("$ cents|cent; £ pence|p|penny; € cents|cent; ₹ paise")
SCALES = _table("""
    hundred hundred; thousand thousand; million million; billion billion
    trillion trillion; lakh lakh; crore crore; k thousand|k; m million|m
    mm million; mn million; b billion|b; bn billion; tn trillion
""")
# After a number. Each may also be said as it is written.
UNITS = _table("""
    km kilometers|kilometres|kilometer|kilometre; m meters|metres|meter|metre|million
    cm centimeters|centimetres|centimeter|centimetre; mi miles|mile; ft feet|foot
    mm millimeters|millimetres|millimeter|millimetre; kg kilograms|kilos|kilogram|kilo
    mg milligrams|milligram; lb pounds|pound; lbs pounds
    ml milliliters|millilitres|milliliter|millilitre; mcg micrograms|microgram
    mL milliliters|millilitres|milliliter|millilitre; g grams|gram
    oz ounces|ounce; mph miles per hour|miles an hour; min minutes|minute
    km/h kilometers per hour|kilometres per hour; hr hours|hour; hrs hours
    sec seconds|second; ms milliseconds; GB gigabytes|gigabyte; MB megabytes|megabyte
    TB terabytes|terabyte; Hz hertz; kHz kilohertz; MHz megahertz; GHz gigahertz
    kW kilowatts|kilowatt; MW megawatts|megawatt; kWh kilowatt hours; bps basis points
    k thousand; K thousand; M million; bn billion; x times|by
    am a m; pm p m; AM a m; PM p m; a.m a m|am; p.m p m|pm; A.M a m|am; P.M p m|pm
""")
AFTER_DEGREES = _table("C celsius|centigrade|C|; F fahrenheit|F|")
# With or without a full stop.
TITLES = _table("""
    Mr mister; Mrs missus|misses; Ms miz|miss; Dr doctor|drive; Drs doctors
    St saint|street; Jr junior; Sr senior; Prof professor; Capt captain; Lt lieutenant
    Sgt sergeant; Mt mount; Ltd limited; Messrs messieurs|messers; Blvd boulevard
    vs versus; etc et cetera|etcetera; e.g for example|e g; i.e that is|i e
""")
STREETS = _table("St street; Dr drive")
# Only with a full stop.
SHORTENED = _table("""
    Gen general; Col colonel; Maj major; Rev reverend; Hon honorable|honourable
    Gov governor; Sen senator; Rep representative; Esq esquire; Co company
    Corp corporation; Inc incorporated; Bros brothers; Dept department; Ave avenue
    Rd road; Ft fort; approx approximately
""")
MONTHS = _names("""
    January February March April May June July August September October November
    December
""")
SHORT_MONTHS = {x[:3]: (x,) for x in MONTHS if x != "May"} | {"Sept": ("September",)}
# Only with a number after them.
BEFORE_NUMBERS = SHORT_MONTHS | _table("""
    No number; Nos numbers; no number; Vol volume; vol volume; Fig figure; fig figure
    Ch chapter; ch chapter; p page; pp pages; Art article; Sec section
""")
# After these, "I" is a numeral.
HEADINGS = _names("""
    act appendix article book canto chapter class level part phase scene section stage
    table title type vol volume war
""")
RULERS = _names("""
    alexander catherine charles edward elizabeth ferdinand francis frederick george
    henry james leo louis napoleon nicholas philip richard william
""")
