"""What `sts leaks` finds, and its speed beside a look-up of 13-grams in plain Python.

The first half of GSM8K's test questions and of the web pages was for development, and the second
half is for the figures.
"""

import gzip
import html
import json
import random
import re
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click
import pyarrow.parquet as pq

import sts_lib
from benchmarks.child import STS
from benchmarks.data import data_argument
from benchmarks.markdown import print_table
from sts_lib.leaks.judge import OTHER_NUMBERS, usual_score

NGRAM = 13
ROUNDS = 3
MB = 1_000_000
COPIES: dict[str, Callable[[str], str]] = {
    "As it is": str,
    "In capitals": str.upper,
    "Wrapped, with no punctuation": lambda x: textwrap.fill(re.sub(r"[^\w\s]", "", x), 40),
    "With spaces round its punctuation": lambda x: re.sub(r"([^\w\s])", r" \1 ", x),
    "In HTML": lambda x: re.sub(
        r"(\d+|\w{8,})(?!;)", r'<b class="x">\1</b>', html.escape(x, False)
    ),
    "In Markdown": lambda x: "> " + re.sub(r"(\w{8,})", r"[**\1**](https://example.org/\1)", x),
    "In a prompt, as JSON": lambda x: json.dumps({"prompt": f"Solve this.\nQ: {x}\nA:"}),
    "Less its last quarter": lambda x: " ".join(x.split()[: -(len(x.split()) // 4)]),
    "Less its first quarter": lambda x: " ".join(x.split()[len(x.split()) // 4 :]),
}


class Sets(NamedTuple):
    questions: list[str]
    reworded: list[str]
    pages: list[str]
    training: list[str]

    @classmethod
    def read(cls, data: Path, half: str) -> "Sets":
        def texts(name: str, key: str) -> list[str]:
            with gzip.open(data / "leaks" / f"{name}.jsonl.gz") as lines:
                found = [json.loads(line)[key] for line in lines]
            middle = (len(found) + 1) // 2
            return {"first": found[:middle], "second": found[middle:], "both": found}[half]

        reworded = texts("gsm8k-test-reworded", "text")
        return cls(
            texts("gsm8k-test", "question"),
            [re.sub(r"(?s)^Question: |\s*Answer:.*", "", text) for text in reworded],
            texts("web-pages", "text"),
            texts("gsm8k-train", "question"),
        )


def ngrams(text: str) -> Iterable[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return zip(*(words[start:] for start in range(NGRAM)), strict=False)


def sentences_of(texts: Iterable[str]) -> list[str]:
    return [sentence for text in texts for sentence in re.split(r"(?<=[.?!])\s+", text)]


def planted(texts: Sequence[str], pages: Sequence[str]) -> list[str]:
    """Put each text between two sentences of a page, in its line or in one of its own."""
    draw, documents = random.Random(0), []
    for text in texts:
        page = draw.choice(pages)
        cut = draw.choice([0, *(found.end() for found in re.finditer(r"[.?!]\s", page))])
        documents.append(page[:cut] + text + draw.choice(" \n") + page[cut:])
    return documents


def many_items(data: Path, sets: Sets, count: int) -> list[str]:
    """Give the test questions, and then short questions, and recombined problems and stories."""
    draw, pairs = random.Random(1), pq.read_table(data / "pairs.parquet").to_pylist()
    short = sorted({row["sentence1"] for row in pairs if row["source"] == "quora"})
    problems = sentences_of(sets.training)
    stories = pq.read_table(data / "tatoeba.parquet")["text"].to_pylist()
    others = draw.sample(short, 20_000)
    others += [" ".join(draw.choices(problems, k=3)) for _ in range(50_000)]
    others += [" ".join(draw.choices(stories, k=5)) for _ in range(30_000)]
    return [*sets.questions, *draw.sample(others, len(others))][:count]


@click.group()
def main() -> None:
    """Measure `sts leaks`."""


@main.command()
@data_argument
@click.option("--half", type=click.Choice(["first", "second"]), default="second")
@click.option("--model", "name")
@click.option("--min-score", type=float)
@click.option("--show", is_flag=True, help="Print the matches in clean texts, to be read.")
def found(data: Path, half: str, name: str | None, min_score: float | None, show: bool) -> None:
    """Count what is found, and what is matched wrongly."""
    sets, model, draw = Sets.read(data, half), sts_lib.load(name), random.Random(2)
    questions, known = sets.questions, {x for text in sets.questions for x in ngrams(text)}

    def row(label: str, documents: list[str], is_planted: bool = True, **options: Any) -> list[str]:
        options = {"items": questions, "min_score": min_score} | options
        matches = model.leaks(documents, **options).to_pylist()
        hits = {x["document"] for x in matches if x["item"] == x["document"] or not is_planted}
        for x in matches if show and "," not in label and not is_planted else ():
            passage = documents[x["document"]][x["start"] : x["end"]]
            print(
                f"{x['score']:.2f} {passage}\n     {options['items'][x['item']]}", file=sys.stderr
            )
        by_ngrams = sum(not known.isdisjoint(ngrams(text)) for text in documents)
        count = len(documents)
        return [label, f"{count:,}", f"{len(hits) / count:.1%}", f"{by_ngrams / count:.1%}"]

    def other_numbers(text: str) -> str:
        changed = re.sub(r"\d+", lambda x: str(int(x[0]) + draw.randint(1, 9)), text)
        return changed if changed != text else ""

    rows = [
        row(label, planted(list(map(copy, questions)), sets.pages), verbatim=True, min_score=None)
        for label, copy in COPIES.items()
    ]
    reworded, variants = planted(sets.reworded, sets.pages), list(map(other_numbers, questions))
    lower = usual_score(model) - OTHER_NUMBERS
    chats = [f"User: Hi! Can you help me with my homework? {x} Thanks!" for x in sets.reworded]
    rows += [
        row("Reworded, in a page", reworded),
        row("Reworded, in a chat's turn", chats),
        row("Reworded, among 100,000 items", reworded, items=many_items(data, sets, 100_000)),
        row("With other numbers", variants),
        row(f"With other numbers, at {lower:g}", variants, min_score=lower),
        row("Training questions", sets.training, False),
        row(f"Training questions, at {lower:g}", sets.training, False, min_score=lower),
        row("Clean pages", sets.pages, False),
    ]
    print(f"{model.signature}, on the {half} half\n")
    print_table(["Texts", "Count", "`sts leaks`", "13-grams"], rows)

    judged = pq.read_table(data / "judged/quora.parquet").to_pylist()
    rows, part = [], "choose" if half == "first" else "report"
    for label, good in (("Duplicates", True), ("Not duplicates", False)):
        pairs = [x for x in judged if x["half"] == part and x["good"] == good]
        sides = ([x[side] for x in pairs] for side in ("sentence1", "sentence2"))
        matches = model.leaks(*sides, min_score=min_score).to_pylist()
        hits = sum(x["item"] == x["document"] for x in matches)
        rows.append([label, f"{len(pairs):,}", f"{hits / len(pairs):.1%}"])
    print_table(["Quora's pairs that look alike", "Count", "Matched"], rows)


@main.command(hidden=True)
@click.argument("paths", nargs=2, type=Path)
def baseline(paths: tuple[Path, Path]) -> None:
    """Count the documents that share a 13-gram with an item."""
    corpus, items = ((json.loads(line)["text"] for line in path.open("rb")) for path in paths)
    known = {ngram for item in items for ngram in ngrams(item)}
    print(sum(not known.isdisjoint(ngrams(text)) for text in corpus))


def cost(*command: object) -> tuple[float, float]:
    """Give a command's CPU seconds and its peak megabytes, in the fastest of some rounds."""
    # A child starts with its parent's peak, so a small process stands between.
    program = (
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)\n"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN)\n"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1000)"
    )
    line = [sys.executable, "-c", program, *map(str, command)]
    rounds = (subprocess.check_output(line).split() for _ in range(ROUNDS))
    return min((float(seconds), float(peak)) for seconds, peak in rounds)


def write_texts(path: Path, texts: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)
    return path


def write_inputs(data: Path, folder: Path, megabytes: int) -> None:
    """No two documents are alike. One in a thousand holds a copy, and another a rewording."""
    sets, draw = Sets.read(data, "both"), random.Random(3)
    pairs = pq.read_table(data / "pairs.parquet").to_pylist()
    pool = [x[side] for x in pairs if x["source"] != "quora" for side in ("sentence1", "sentence2")]
    pool += sentences_of(sets.pages) * 10

    def documents(size: int) -> Iterable[str]:
        while size > 0:
            sentences, kind = draw.choices(pool, k=draw.randint(5, 50)), draw.randrange(1000)
            if kind < 2:
                sentences.insert(2, draw.choice((sets.questions, sets.reworded)[kind][:1000]))
            yield (text := " ".join(sentences))
            size -= len(text.encode())

    write_texts(folder / "corpus.jsonl", documents(megabytes * MB))
    write_texts(folder / "tenth.jsonl", documents(megabytes * MB // 10))
    write_texts(folder / "one.jsonl", ["\n".join(documents(20 * MB))])
    write_texts(folder / "tiny.jsonl", sets.reworded[:10])
    for count in (1000, 100_000):
        write_texts(folder / f"{count}.jsonl", many_items(data, sets, count))


@main.command()
@data_argument
@click.option("--megabytes", default=200)
@click.option("--model", "name")
def speed(data: Path, megabytes: int, name: str | None) -> None:
    """Time whole commands on one thread, in CPU seconds, from JSON Lines."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_inputs(data, folder, megabytes)

        def run(corpus: str, items: int) -> list[tuple[float, float]]:
            job = [*STS, "leaks", folder / f"{corpus}.jsonl", "--threads", 1, "--overwrite"]
            job += ["--benchmark", folder / f"{items}.jsonl", "-o", folder / "out"]
            return [cost(*job, "--verbatim"), cost(*job, *(["--model", name] if name else []))]

        run("tiny", 1000)  # This compiles the kernels.
        inputs = (folder / "corpus.jsonl", folder / "1000.jsonl")
        plain, _ = cost(sys.executable, "-m", "benchmarks.leaks", "baseline", *inputs)
        cases = {
            f"{megabytes} MB, 1,000 items": run("corpus", 1000),
            f"{megabytes} MB, 100,000 items": run("corpus", 100_000),
            f"{megabytes // 10} MB, 1,000 items": run("tenth", 1000),
            "One document of 20 MB, 1,000 items": run("one", 1000),
            "Ten rows, 1,000 items": run("tiny", 1000),
        }
    rows = [[x, *(f"{s:.1f} s, {peak:,.0f} MB" for s, peak in costs)] for x, costs in cases.items()]
    print_table(["Input", "`--verbatim`", "With rewordings"], rows)
    ratios = " and ".join(f"{plain / s:.1f}" for s, _ in next(iter(cases.values())))
    print(f"The 13-grams take {plain:.1f} s on the first, which is {ratios} times as long.")


if __name__ == "__main__":
    main()
