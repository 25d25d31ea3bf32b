"""Rerun both papers' experiments on the public data in DATA, and write docs/papers.md."""

import tempfile
from pathlib import Path

import click
from joblib import Memory

from benchmarks.data import data_argument
from benchmarks.papers import jimenez, sagan
from benchmarks.papers.bench import Bench
from sts_lib.cli import main as sts

TEMPLATE = Path(__file__).with_name("page.md")
PAGE = Path(__file__).parents[2] / "docs" / "papers.md"
_FILE = click.Path(exists=True, dir_okay=False)


@click.command(help=__doc__)
@data_argument
@click.option("--word2vec", type=_FILE, required=True, help="GoogleNews, or NLTK's sample of it.")
@click.option("--glove", type=_FILE, help="Default: the first 50 dimensions of --word2vec.")
@click.option("--ppdb", type=_FILE, multiple=True, help="Default: the shipped word pairs.")
@click.option("--cache", help="A folder that keeps the slow results. Empty it if the code changes.")
def main(
    data: Path, word2vec: str, glove: str | None, ppdb: tuple[str, ...], cache: str | None
) -> None:
    sources = ["--vectors", "word2vec", word2vec, *(["--vectors", "glove", glove] if glove else [])]
    sources += [word for pack in ppdb for word in ("--ppdb", pack)]
    bench = Bench(data, Memory(cache, verbose=0))
    with tempfile.TemporaryDirectory() as lexicon:
        sts.main(["lexicon", "build", *sources, "-o", lexicon], standalone_mode=False)
        tables = sagan.tables(bench) | jimenez.tables(bench, Path(lexicon))
    PAGE.write_text(TEMPLATE.read_text("utf-8").format(**tables), "utf-8")


if __name__ == "__main__":
    main()
