"""Two ways to write one thing: slips, spellings, joined words, acronyms and phrases."""

import pytest

from tests.verdicts import KEPT_FROM, conflicts, reasons, score

LINKED = {
    "typing slip": [
        "We [received|recieved] the clay.",
        "The shop is [definitely|definately] open.",
        "Keep the glazes [separate|seperate].",
        "The [accommodation|acomodation] was cheap.",
        "She left [because|becuase] it rained.",
        "The [government|goverment] bought the vase.",
        "We open [tomorrow|tommorow] at dawn.",
        "The [kitchen|kitchne] is warm.",
        "The [window|winsow] is open.",
        "She went [with|wiht] her sister.",
        "She dropped [the|teh] jug.",
        "We wait [until|untill] dawn.",
        "It is a [weird|wierd] shape.",
        "We flew to [Barcelona|Barcelnoa] together.",
        "We open on [Wednesday|Wensday] as usual.",
        "We open in [February|Febuary] as usual.",
    ],
    "other spelling": [
        "I like the [colour|color] of it.",
        "I like the [colours|colors] of it.",
        "They [organised|organized] the fair.",
        "We met at the [theatre|theater] door.",
        "She [travelled|traveled] by train.",
        "The clay is [grey|gray] inside.",
        "He paid by [cheque|check] again.",
        "The van needs a [tyre|tire] soon.",
        "The lid is [aluminium|aluminum] too.",
        "The [defence|defense] was weak.",
        "Our [website|web site] is new.",
        "Send an [email|e-mail] today.",
        "They [cooperate|co-operate] well.",
        "The [healthcare|health care] bill passed.",
        "An [F16|F-16] flew past.",
    ],
    "acronym": [
        "The [WHO|World Health Organization] sent doctors.",
        "She moved to the [US|United States] alone.",
        "She moved to the [U.K.|United Kingdom] alone.",
        "The [FBI|Federal Bureau of Investigation] took the vase.",
        "The [CEO|chief executive officer] resigned.",
        "Two [NGOs|non-governmental organizations] helped.",
        "The [NPG|Northern Potters Guild] met again.",
        "Call me [asap|as soon as possible] please.",
    ],
    "phrase": [
        "They [put off|postponed] the fair.",
        "They [put the fair off|postponed the fair].",
        "They [called off|cancelled] the fair.",
        "She [turned down|rejected] the offer.",
        "Her uncle [passed away|died] in spring.",
        "The boiler [blew up|exploded] overnight.",
        "She [gave up|quit] smoking.",
        "They [carried on|continued] working.",
        "He [takes part|participates] in the fair.",
        "Add some [sodium chloride|common salt] to the glaze.",
    ],
}


@pytest.mark.parametrize(
    ("reason", "pair"), [(reason, pair) for reason, pairs in LINKED.items() for pair in pairs]
)
def test_two_ways_to_write_one_thing_are_linked_and_kept(softalign_2, reason, pair):
    assert reason in reasons(softalign_2, pair)
    assert conflicts(softalign_2, pair) == []
    assert score(softalign_2, pair) >= KEPT_FROM


@pytest.mark.parametrize(
    "pair",
    [
        "They crossed the [desert|dessert] slowly.",
        "The [trial|trail] was long.",
        "He sold the [horse|house] there.",
        "It was a [casual|causal] link.",
        "She has [hypertension|hypotension] now.",
        "We flew to [Austria|Australia] together.",
        "We flew to [Iran|Iraq] together.",
        "We wrote to [Mario|Maria] again.",
        "Take [hydroxyzine|hydralazine] at night.",
        "It is in the [XML|YML] file.",
        "The [four|for] of us left.",
        "She [filled|filed] the form.",
        "It was [morning|mourning] then.",
        "She is [notable|not able] here.",
        "We need [12|1 2] more.",
        "The [WHO|World Trade Organization] sent doctors.",
        "We saw a [cat|cold and tired] man.",
        "They [put off|put on] the play.",
        "She [gave up|gave] the money.",
    ],
)
def test_a_look_alike_is_not_the_same_thing(softalign_2, pair):
    assert not reasons(softalign_2, pair) & set(LINKED)


@pytest.mark.parametrize(
    ("same", "other"),
    [
        ("The [window|windwo] is open.", "The [window|widow] is open."),
        ("They [put off|postponed] the fair.", "They [put on|postponed] the fair."),
        ("The [UN|United Nations] sent aid.", "The [EU|United Nations] sent aid."),
    ],
)
def test_an_equivalent_outscores_a_look_alike(softalign_2, same, other):
    assert score(softalign_2, same) > score(softalign_2, other) + 0.3
