import pytest

from tests.verdicts import KEPT_FROM, conflicts, score, sides

OTHER_DETAIL = {
    "person": "The prize went to [Ingrid|Roberto] this year.",
    "surname": "The report was signed by Dr [Okafor|Lindqvist] this morning.",
    "person at the start": "[Maria|Peter] fired the kiln last night.",
    "kin": "I gave the jug to my [brother|uncle] last week.",
    "city": "The pots were shipped to [Lisbon|Madrid] by road.",
    "country": "The clay comes from [Austria|Australia] these days.",
    "nationality": "She collects old [Chinese|Japanese] bowls at home.",
    "firm": "She has worked for [Nokia|Siemens] since the spring.",
    "letter": "The pills are rich in vitamin [C|D] and iron.",
    "colour": "She painted the [red|green] jug by hand.",
    "animal": "A [horse|cow] is standing in the field.",
    "food": "He put some [carrots|onions] in the soup.",
    "instrument": "She plays the [violin|trumpet] in the band.",
    "phrase": "He painted the [living room|kitchen] before the guests came.",
    "gender": "Then [he|she] opened the kiln.",
    "pronoun": "The potter gave [us|them] the key.",
    "question word": "[When|Where] did you buy the clay?",
    "quantifier": "[All|Some] of the pots cracked.",
    "frequency": "The kiln is [always|sometimes] locked at night.",
    "modal": "Visitors [must|may] wear gloves.",
    "certainty": "The glaze [will|might] crack in the frost.",
    "tense": "The shop [will be|was] closed for repairs.",
    "period": "The filter is cleaned [daily|weekly] by the staff.",
    "day": "The van comes [today|tomorrow] with the clay.",
    "order": "The fair is in the [following|last] village on this road.",
    "weekday": "The kiln is lit on [Monday|Thursday].",
    "month": "The shop closes in [June|July] for repairs.",
    "season": "We dig the clay in [summer|autumn] by hand.",
    "compass": "The pit lies [north|east] of the town.",
}


@pytest.mark.parametrize("pair", OTHER_DETAIL.values(), ids=OTHER_DETAIL)
def test_another_thing_of_a_kind_is_flagged_and_rejected(softalign_2, pair):
    assert conflicts(softalign_2, pair) == ["detail"]
    assert score(softalign_2, pair) < KEPT_FROM


def test_things_too_far_apart_for_the_flag_are_rejected_by_their_score(softalign_2):
    pair = "He bought some [ice cream|orange juice] for the children at the fair."
    assert score(softalign_2, pair) < KEPT_FROM


@pytest.mark.parametrize(
    "pair",
    [
        "She bought a [sofa|couch] for the studio.",
        "A [poodle|dog] is standing in the field.",
        "They parked in the [road|street] by the shop.",
        "She has a new [method|technique] for glazing.",
        "The prize went to [Ingrid|her] this year.",
        "The prize went to [Ingrid Berg|Ms Berg] this year.",
        "The prize went to [Mohammed|Muhammad] this year.",
        "The pots were shipped to [Bombay|Mumbai] by sea.",
        "The clay comes from [Holland|the Netherlands] these days.",
        "She collects [Chinese bowls|bowls from China] at home.",
        "We dig the clay in [autumn|fall] by hand.",
        "The kiln is lit on [Monday|Mondays].",
        "The kiln is lit on [Monday|Mon].",
        "The kiln is lit on [Monday and Friday|Friday and Monday].",
        "The pit lies in the [north|northern part] of the town.",
        "The filter is cleaned [yearly|annually] by the staff.",
        "[Every|Each] pot is signed.",
        "[Not all|Only some] of the pots cracked.",
        "Visitors [may|can] wear gloves.",
        "Visitors [must|have to] wear gloves.",
        "How [do I|can you] glaze a bowl?",
        "[She thanked him|He was thanked by her] for the jug.",
        "[Ingrid lives in Lisbon|The ferry to Oslo was late because of fog].",
    ],
)
def test_another_name_for_one_thing_is_not_flagged(softalign_2, pair):
    assert conflicts(softalign_2, pair) == []


def test_the_two_words_are_marked_and_no_other(softalign_2):
    found = softalign_2.explain(*sides(OTHER_DETAIL["city"]))
    words = (*found.words_a, *found.words_b)
    marked = {word.text: word.conflicts for word in words if word.conflicts}
    assert marked == {"Lisbon": ("detail",), "Madrid": ("detail",)}
