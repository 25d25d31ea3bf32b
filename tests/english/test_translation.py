import csv
import io
import random
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import sts_lib
from sts_lib import StsError
from sts_lib.english.translation import Translator
from sts_lib.evaluation.datasets import joined, read_sets
from tests.command import record, refusal, sts
from tests.evaluation.labelled import evaluation, write_table

SPANISH = "El perro corre por la calle."
ENGLISH = "The dog is running down the street."
needs_apertium = pytest.mark.skipif(
    not shutil.which("apertium"), reason="Apertium is not installed"
)


def python(program):
    return "command:" + shlex.join([sys.executable, "-c", f"import sys, time\n{program}"])


BRACKETS = python(
    "for line in sys.stdin.buffer: sys.stdout.buffer.write(b'<%s>\\n' % line.strip())"
)


def in_english(spec, a, b, **options):
    return [side.to_pylist() for side in Translator.of(spec, **options).in_english(a, b)]


def test_spanish_is_found_on_either_side_row_by_row():
    a, b = [SPANISH, ENGLISH, SPANISH, "Lisbon"], [ENGLISH, "Gato negro", SPANISH, "123"]
    spanish, english = f"<{SPANISH}>".encode(), ENGLISH.encode()
    assert in_english(BRACKETS, a, b) == [
        [spanish, english, spanish, b"Lisbon"],
        [english, b"<Gato negro>", spanish, b"123"],
    ]


def test_a_text_that_cannot_be_scored_is_not_sent():
    odd = [None, b"", b" ", SPANISH.encode() + b"\xff", SPANISH.encode() * 2000]
    assert in_english("command:false", odd, odd) == [odd, odd]


@pytest.mark.parametrize("mark", ["\n", "\r", "\r\n\r\n", "\0", "\x0b", "\x1e", "\x85", "\u2028"])
def test_no_line_break_in_a_text_shifts_a_row(mark):
    a, _ = in_english(BRACKETS, [SPANISH.replace(" ", mark), "Gato negro"], [ENGLISH] * 2)
    assert a == [f"<{SPANISH}>".encode(), b"<Gato negro>"]


def test_neither_a_text_nor_the_command_meets_a_shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = f"{SPANISH} $(touch a) `touch b`; touch c \"'"
    a, _ = in_english(f"{BRACKETS} > d", [text], [ENGLISH])
    assert a == [f"<{text}>".encode()]
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("google", "takes apertium:spa-eng or command:"),
        ("command:", "takes apertium:spa-eng or command:"),
        ("command:'open", "Cannot split"),
        ("command:no-such-translator", "not a program on the PATH"),
        ("apertium:eng-spa", "is spa-eng"),
        (python("print(input())"), "given 2 lines and gave back 1"),
        (python("print(sys.stdin.read())"), "given 2 lines and gave back 3"),
        (python("sys.exit('no model')"), "status 1: no model"),
    ],
)
def test_a_faulty_translator_gives_a_clear_error(spec, cause):
    with pytest.raises(StsError, match=cause):
        in_english(spec, [SPANISH], ["Gato negro"])


def test_a_translator_that_hangs_is_stopped_and_the_output_kept(tmp_path):
    pairs, output = write_table(tmp_path / "t.csv", [(SPANISH, ENGLISH, 5)]), tmp_path / "out.csv"
    output.write_text("earlier")
    options = ["--translate", python("time.sleep(600)"), "--translate-timeout", 1, "--overwrite"]
    assert "did not finish a batch in 1 s" in refusal("score", pairs, "-o", output, *options)
    assert output.read_text() == "earlier"


def test_the_output_keeps_the_spanish_and_scores_the_english(tmp_path):
    pairs = write_table(tmp_path / "t.csv", [(ENGLISH, SPANISH, 5)])
    printed = sts("score", pairs, "--translate", python(f"print({ENGLISH!r})")).stdout
    (row,) = csv.DictReader(io.StringIO(printed))
    assert (row["sentence2"], row["score"]) == (SPANISH, "5")


def test_another_language_is_counted_as_untranslated_and_still_warned_of(tmp_path):
    german = "Die Regierung hat gestern ein neues Gesetz über erneuerbare Energien beschlossen."
    pairs = write_table(tmp_path / "t.csv", [(german, ENGLISH, 5)] * 9 + [(SPANISH, ENGLISH, 5)])
    told = sts("score", pairs, "--translate", BRACKETS, "-o", tmp_path / "out").stderr
    assert "1 of 20 texts were taken for Spanish" in told
    assert "--translate is for Spanish alone" in told
    assert record(tmp_path / "out")["translated"] == {"texts": 20, "sent": 1}


@needs_apertium
def test_apertium_translates_a_row_as_it_would_alone():
    texts = [
        "Vino con la",
        "casa blanca del Sr.",
        "el [perro] ^come$ \\ <pan> @y /agua",
        "no sé por",
    ]
    translator = Translator.of("apertium:spa-eng")
    alone = [translator.translate([text])[0] for text in texts]
    assert translator.translate(texts) == alone
    assert b"dog" in alone[2]


@needs_apertium
def test_real_scores_do_not_depend_on_their_neighbours(sts_data):
    pairs = joined(read_sets([sts_data / "semeval/2016-cross"]))
    model, translator = sts_lib.load(), Translator.of("apertium:spa-eng")
    rows = random.Random(0).sample(range(len(pairs)), 300)
    drawn = translator.in_english(*([side[row] for row in rows] for side in (pairs.b, pairs.a)))
    in_order = model.score(*translator.in_english(pairs.a, pairs.b))
    assert model.score(*drawn) == pytest.approx(in_order[rows], abs=1e-4)


@needs_apertium
def test_the_default_model_on_2017_track_4a(sts_data):
    track = sts_data / "semeval/2017/STS.input.track4a.es-en.txt"
    found = evaluation(track, "--translate", "apertium:spa-eng", "--resamples", 0)
    assert found["sets"][0]["pearson"]["models"][0]["value"] >= 0.69
