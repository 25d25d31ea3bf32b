"""Quantities as people write them. Each entry gives the two sides of one slot."""

import pytest

from tests.verdicts import KEPT_FROM, conflicts, score

# By the sentence that they stand in: those that are equal, and those that conflict.
SLOTS = {
    "The crate holds {} of clay.": (
        "5 kg|5kg; 5 kg|five kilos; 2 kg|2,000 g; 0.5 kg|500 grams; .5 kg|0.50 kg; "
        "half a kilo|500 g; 1.5 kg|one and a half kilograms; 1 1/2 lb|1.5 pounds; 1 lb|16 oz; "
        "10 lbs|4.5 kg; 2 tonnes|2000 kg; 250 mcg|0.25 mg; 250 µg|250 micrograms; 2 L|2000 ml; "
        "1,5 kg|1.5 kg; ½ kg|500 g; 1½ kg|1.5 kg; a kilo and a half|1.5 kg; 2 lb 4 oz|36 oz; "
        "three quarters of a litre|750 ml; 3 tsp|1 tbsp; 3 cubic metres|3 m³",
        "5 mg|5 kg; 5 mg|5 mcg; 5 mg|5 ml; 5mg|5g; .5 mg|5 mg; 5 kg|5 lb; 2 kg|200 g; "
        "1.5 kg|15 kg; 1,500 g|1.5 g; 1/2 kg|1/4 kg; 2 tsp|2 tbsp; a gram|a kilogram; "
        "100 kg|101 kg; 2 cups|2 tablespoons; 2 lb 4 oz|2 lb 5 oz",
    ),
    "The old wall measures {} in all.": (
        "3 km|3,000 metres; 5 miles|8 km; 12 inches|1 foot; 6 ft|1.83 m; 150 cm|1.5 m; "
        "5 feet 10 inches|70 inches; 40 m²|40 square metres; 40 sq ft|40 sqft; "
        "1 hectare|10,000 square meters",
        "3 km|3 miles; 3 cm|3 mm; 6 feet|6 inches; 40 square metres|40 metres; 100 yards|100 m",
    ),
    "The firing took {} in the end.": (
        "90 minutes|an hour and a half; 90 min|1.5 hours; half an hour|30 minutes; "
        "2 hours 30 minutes|150 minutes; 48 hours|two days; "
        "a fortnight|two weeks; 18 months|1.5 years; a decade|ten years; "
        "a quarter of an hour|15 minutes",
        "3 hours|3 days; an hour|a week; 30 seconds|30 minutes; half an hour|an hour; "
        "2 hours 30 minutes|2 hours 20 minutes",
    ),
    "The gauge showed {} all week.": (
        "100 °C|212 °F; 20°C|20 degrees Celsius; -5 °C|minus five degrees Celsius; −5 °C|-5 °C; "
        "-5 degrees|5 degrees below zero; 60 mph|60 miles per hour; 50 km/h|50 kph; "
        "60 mph|97 km/h; 2 GB|2,000 MB; 2.4 GHz|2400 MHz; 3 kW|3000 watts",
        "20 °C|20 °F; -5 °C|5 °C; 60 mph|60 km/h; 2 GB|2 MB; 5 mg per day|5 mg per hour; "
        "5 mg/kg|5 mg/ml; 12 volts|12 amps",
    ),
    "The museum paid {} for the vase.": (
        "$40|40 dollars; $40|USD 40; US$40|$40; €40|40 euros; 40 €|€40; £40|forty pounds; "
        "$40.00|$40; $0.50|50 cents; £0.50|50p; $2.50|two dollars and fifty cents; $5k|$5,000; "
        "$3m|3 million dollars; £1.2bn|£1,200 million; €1.250,50|€1,250.50; ₹2 lakh|Rs 200,000; "
        "half a million dollars|$500,000; ¥900|900 yen; $ 1 200|$1,200",
        "$40|€40; £40|$40; 40 dollars|40 cents; $3m|$3bn; $4.99|$49.90; $5k|$500; -$5|$5; "
        "40 yen|40 yuan",
    ),
    "The glaze cracked on {} of the pots.": (
        "25%|25 percent; 25 %|twenty-five per cent; 25%|a quarter; 50%|half; 3/4|75%; "
        "two thirds|2/3; a third|33%; 0.5%|half a percent; one in four|25%; 9 out of 10|90%; "
        "a dozen|12; two dozen|24; half a dozen|six; a hundred and ten|110; 1200|twelve hundred",
        "25%|52%; 2.5%|25%; a third|a half; two thirds|one third; 0.5%|50%; a dozen|two dozen; "
        "thirteen|thirty; one|two; 1 in 4|1 in 5",
    ),
    "The kiln is opened at {} by the potter.": (
        "17:00|5 pm; 5pm|5 p.m.; 5:30 PM|17:30; 5.30pm|17:30; 09:00|9 am; noon|12 pm; "
        "midnight|12 am; midnight|00:00; half past five|5:30; a quarter to six|5:45; "
        "ten past six|6:10; five o'clock|5:00; 7 in the evening|19:00; "
        "six thirty|6:30; 17h30|17:30; 12 noon|12:00",
        "5 am|5 pm; 17:00|7 pm; 17:00|5 am; 5:30|5:03; noon|midnight; 12 am|12 pm; "
        "a quarter to six|a quarter past six; 7 in the morning|7 in the evening",
    ),
    "The pottery opened on {} in the square.": (
        "March 5, 2021|5 March 2021; 2021-03-05|March 5th, 2021; "
        "5 Mar 2021|the fifth of March 2021; "
        "25/03/2021|March 25, 2021; 03/25/2021|2021-03-25; 25.03.2021|25 March 2021; "
        "3/25/21|3/25/2021; Sept. 9|9 September; 25-Mar-2021|2021/03/25; May 1st|the first of May",
        "March 5, 2021|March 6, 2021; 5 March 2021|5 April 2021; 2021-03-05|2021-05-03; "
        "2021-03-05|May 3, 2021; 25/03/2021|25/04/2021; 25/03/2021|25/03/2012; "
        "03/03/2021|03/04/2021; May 1st|May 2nd",
    ),
    "The style was popular in {} across the north.": (
        "the 1990s|the 90s; the 1960s|the sixties; the 1980's|the 1980s; 1914-18|1914-1918; "
        "the 19th century|the nineteenth century; 1984|nineteen eighty-four",
        "the 1980s|the 1990s; the 1890s|the 1990s; the 18th century|the 19th century; "
        "1914-18|1914-19; around 1990|around 1995",
    ),
    "Drying takes {} in this shed.": (
        "3-5 days|3 to 5 days; 3–5 days|three to five days; 3-5 days|between 3 and 5 days; "
        "1-2 weeks|7-14 days; more than 5 days|over 5 days; less than 5 days|under five days; "
        "at least 5 days|5 days or more; at most 5 days|no more than 5 days; "
        "up to 5 days|5 days or less; >5 days|more than 5 days; ≤ 5 days|at most 5 days; "
        "5+ days|at least 5 days; about 100 days|98 days; no fewer than 5 days|at least 5 days",
        "3-5 days|3-6 days; 3-5 days|2-5 days; 3-5 days|3-5 weeks; 3 to 5 days|4 to 5 days; "
        "more than 5 days|less than 5 days; over 5 days|under 5 days; >5 days|<5 days; "
        "at least 5 days|at most 5 days; no more than 5 days|more than 5 days; "
        "5 days or more|5 days or less; 5+ days|up to 5 days; about 100 days|150 days; "
        "a minimum of 5 days|a maximum of 5 days",
    ),
    "Her jug took {} place at the fair.": (
        "2nd|second; 22nd|twenty-second; 40th|fortieth; 101st|hundred and first",
        "first|second; 2nd|22nd; twelfth|twentieth; 31st|thirty-second",
    ),
    "Please install {} on the server.": (
        "v2.1|version 2.1; v2.1.3|2.1.3; Python 3.10|python 3.10; model B4|model B-4",
        "version 2.1|version 2.10; Python 3.1|Python 3.10; 2.1.3|2.1.4; v1.2.3|v1.3.2; "
        "part B4|part C4; part B4|part B5; patch KB5021|patch KB5012; 10.0.0.1|10.0.0.2; "
        "build 007|build 070; order 12345678901234567|order 12345678901234568",
    ),
}


def entries(kind):
    return [
        pytest.param(sentence.format(f"[{entry}]"), id=entry)
        for sentence, lists in SLOTS.items()
        for entry in lists[kind].split("; ")
    ]


@pytest.mark.parametrize("pair", entries(0))
def test_equal_quantities_are_kept(softalign_2, pair):
    assert conflicts(softalign_2, pair) == []
    assert score(softalign_2, pair) >= KEPT_FROM


@pytest.mark.parametrize("pair", entries(1))
def test_other_quantities_conflict(softalign_2, pair):
    assert "number" in conflicts(softalign_2, pair)
    assert score(softalign_2, pair) < KEPT_FROM


@pytest.mark.parametrize(
    "pair",
    [
        "The jug [costs $5|was made in 1990 by hand].",
        "She made [the blue one|the blue jug].",
        "[Once|When] the kiln is cool, open it.",
        "We sold 3 jugs[| and 4 bowls].",
        "[We sold 3 jugs and 4 bowls|We sold 4 bowls and 3 jugs].",
    ],
)
def test_numbers_that_measure_different_things_do_not_conflict(softalign_2, pair):
    assert conflicts(softalign_2, pair) == []


@pytest.mark.parametrize(
    "pair",
    [
        "We sold [3 jugs and 4 bowls|4 jugs and 3 bowls].",
        "The price went from [$5 to $9|$9 to $5].",
        "We sold 3 jugs and [3|4] bowls.",
        "The style was popular in 300 [BC|AD] across the north.",
    ],
)
def test_the_same_figures_in_other_roles_conflict(softalign_2, pair):
    assert conflicts(softalign_2, pair)
