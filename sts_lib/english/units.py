"""Lists the units of measure, and the other words that quantities are written with."""

from typing import NamedTuple

from sts_lib.english.words import CARDINALS, MONTHS, ORDINALS

_DAY = 86_400
_YEAR = 365.25 * _DAY

# By dimension: the names of a unit, and its size. A name that ends in + also takes an s. A name
# that stands twice can be read in two ways, and the first is the usual one.
_SIZES: dict[str, dict[str, float]] = {
    "length": {
        "nm nanometer+ nanometre+": 1e-9,
        "μm micrometer+ micrometre+ micron+": 1e-6,
        "mm millimeter+ millimetre+": 1e-3,
        "cm centimeter+ centimetre+": 0.01,
        "m meter+ metre+": 1,
        "km+ kilometer+ kilometre+": 1000,
        "inch inches": 0.0254,
        "ft foot feet": 0.3048,
        "yd+ yard+": 0.9144,
        "mi mile+": 1609.344,
    },
    "area": {"m2 sqm": 1, "km2": 1e6, "sqft": 0.092903, "ha hectare+": 1e4, "acre+": 4046.856},
    "volume": {
        "ml cc milliliter+ millilitre+": 1e-6,
        "cl centiliter+ centilitre+": 1e-5,
        "l liter+ litre+": 1e-3,
        "m3": 1,
        "tsp teaspoon+": 5e-6,
        "tbsp tablespoon+": 1.5e-5,
        "cup+": 2.4e-4,
        "pint+": 4.732e-4,
        "quart+": 9.464e-4,
        "gal gallon+": 3.785e-3,
    },
    "mass": {
        "μg mcg microgram+": 1e-6,
        "mg milligram+ milligramme+": 1e-3,
        "g gm+ gram+ gramme+": 1,
        "kg+ kilo+ kilogram+ kilogramme+": 1000,
        "tonne+ ton+": 1e6,
        "ton+": 907_185,
        "oz ounce+": 28.3495,
        "lb+ pound+": 453.592,
    },
    "time": {
        "ms millisecond+": 1e-3,
        "s sec+ second+": 1,
        "min+ minute+": 60,
        "h hr+ hour+": 3600,
        "day+": _DAY,
        "wk+ week+": 7 * _DAY,
        "fortnight+": 14 * _DAY,
        "month+": _YEAR / 12,
        "yr+ year+": _YEAR,
        "decade+": 10 * _YEAR,
        "century centuries": 100 * _YEAR,
    },
    "length/time": {"mph": 0.44704, "kph kmh kmph": 1 / 3.6, "knot+": 0.514444},
    "data": {
        "byte+": 1,
        "kb kilobyte+": 1e3,
        "mb megabyte+": 1e6,
        "gb gigabyte+": 1e9,
        "tb terabyte+": 1e12,
    },
    "data/time": {"kbps": 125, "mbps": 1.25e5, "gbps": 1.25e8},
    "power": {"w watt+": 1, "kw kilowatt+": 1e3, "mw megawatt+": 1e6, "gw gigawatt+": 1e9},
    "energy": {"joule+": 1, "kj kilojoule+": 1e3, "kcal calorie+": 4184, "kwh": 3.6e6},
    "voltage": {"mv millivolt+": 1e-3, "v volt+": 1, "kv kilovolt+": 1e3},
    "current": {"ma milliamp+": 1e-3, "amp+ ampere+": 1},
    "frequency": {"hz hertz": 1, "khz kilohertz": 1e3, "mhz megahertz": 1e6, "ghz gigahertz": 1e9},
    "pressure": {"pa pascal+": 1, "kpa": 1e3, "mpa": 1e6, "bar": 1e5, "psi": 6894.76},
    "temperature": {"c °c celsius centigrade": 1, "f °f fahrenheit": 5 / 9, "kelvin+": 1},
    "share": {"percent pct": 0.01},
    "dollars": {"dollar+ usd buck+": 1, "cent+": 0.01},
    "euros": {"euro+ eur": 1, "cent+": 0.01},
    "sterling": {"gbp sterling quid pound+": 1, "p pence penny": 0.01},
    "yen": {"yen jpy": 1},
    "yuan": {"yuan rmb cny renminbi": 1},
    "rupees": {"rupee+ rs inr": 1},
    "roubles": {"rouble+ ruble+": 1},
    "francs": {"franc+ chf": 1},
    "pesos": {"peso+": 1},
    "number": {"k": 1e3, "m mn mln": 1e6, "b bn bln": 1e9, "x degree+ deg °": 1},
    "clock": {"am a.m": 0, "pm p.m": 12},
}
_ZEROS = {"f °f fahrenheit": 32, "kelvin+": 273.15}
_KINDS = list(_SIZES)
_CURRENCIES = _KINDS[_KINDS.index("dollars") : _KINDS.index("number")]

DIMENSIONS: tuple[str, ...] = ("number", "code", "month", "day", "decade", "clock", *_CURRENCIES)
DIMENSIONS += tuple(name for name in _SIZES if name not in DIMENSIONS and "/" not in name)
PLAIN, CODE, MONTH, DAY, DECADE, CLOCK, FIRST_CURRENCY = range(7)
FIRST_MEASURE = FIRST_CURRENCY + len(_CURRENCIES)
LENGTH, AREA, VOLUME, TIME, SHARE = map(
    DIMENSIONS.index, ("length", "area", "volume", "time", "share")
)
PER = 256
"""A rate has the dimension `numerator + PER * denominator`."""
NO_DIMENSION = -1


class Unit(NamedTuple):
    dimension: int
    size: float
    zero: float = 0
    other_dimension: int = NO_DIMENSION
    other_size: float = 0


def _units() -> dict[str, Unit]:
    units: dict[str, Unit] = {}
    for name, sizes in _SIZES.items():
        dimension = sum(PER**n * DIMENSIONS.index(part) for n, part in enumerate(name.split("/")))
        for names, size in sizes.items():
            plurals = [word[:-1] + "s" for word in names.split() if word.endswith("+")]
            for word in [*names.replace("+", "").split(), *plurals]:
                if word in units:
                    units[word] = units[word]._replace(other_dimension=dimension, other_size=size)
                else:
                    units[word] = Unit(dimension, size, _ZEROS.get(names, 0))
    return units


UNITS = _units()
CURRENCY_SIGNS = {"$": "dollar", "€": "euro", "£": "gbp", "¥": "yen", "₹": "rupee"}

SCALES = {"dozen": 12, "lakh": 1e5, "lakhs": 1e5, "crore": 1e7, "crores": 1e7}
NUMBER_WORDS = CARDINALS | SCALES | {"nil": 0, "once": 1, "twice": 2, "thrice": 3}
NUMBER_WORDS |= {"doubled": 2, "tripled": 3, "trebled": 3, "quadrupled": 4}
_TENTHS = "thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth hundredth"
ORDINAL_WORDS = ORDINALS | {word: 10 * tens for tens, word in enumerate(_TENTHS.split(), 3)}
_ROMAN = "ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi xxii xxiii"
ORDINAL_WORDS |= {word: value for value, word in enumerate(_ROMAN.split(), 2) if len(word) > 1}
DECADE_WORDS = {word[:-1] + "ies": value for word, value in CARDINALS.items() if word[-2:] == "ty"}
FRACTION_WORDS = {
    **{"half": 2, "halves": 2, "quarter": 4, "quarters": 4},
    **{f"{word}s": value for word, value in ORDINALS.items() if 3 <= value <= 10},
}
MONTH_WORDS = {
    name: number for number, month in enumerate(MONTHS, 1) for name in (month, month[:3])
} | {"sept": 9}
CLOCK_WORDS = {"noon": 12, "midday": 12, "midnight": 0}

CUES = {
    "vague": "one once first second half quarter nil doubled tripled trebled quadrupled",
    "article": "a an",
    "and": "and",
    "hyphen": "-",
    "point": "point",
    "minus": "minus",
    "per": "per / a an each every",
    "cent": "cent",
    "square": "square sq",
    "cubic": "cubic",
    "range": "to - – — -- and or till until",
    "o'clock": "o'clock oclock",
    "past": "past after",
    "to": "to",
    "morning": "morning",
    "afternoon": "afternoon evening night tonight",
    "filler": "in the at this of",
    "version": "version release v ver",
    "before": "dollar usd euro eur gbp yen jpy rmb cny rupee rs inr chf",
    "over": "> over above exceeding exceeds exceed exceeded minimum least upwards",
    "under": "< under below maximum most",
    "more": "more greater higher larger bigger longer older",
    "less": "less fewer lower smaller shorter younger",
    "than": "than",
    "up": "up",
    "at": "at",
    "no": "no not",
    "or": "or",
    "about": "about around approximately roughly nearly almost circa approx ~",
    "equals": "=",
    "among": "out in",
}
"""`vague` numbers often count nothing. A currency of `before` may stand before its amount.
Each cue is a bit of an int32, and all 31 are taken."""
