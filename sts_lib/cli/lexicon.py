"""This is the command `sts lexicon`."""

import re
from collections.abc import Iterable
from pathlib import Path

import click

from sts_lib.cli.options import Command, with_options
from sts_lib.errors import StsError
from sts_lib.lexicon.folder import SUFFIX, part_files
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon_builders.concepts import Counts, build_concepts
from sts_lib.lexicon_builders.distillation import distill
from sts_lib.lexicon_builders.downloads import RESOURCES, fetch
from sts_lib.lexicon_builders.ppdb import LEXICAL_RULES, PHRASAL_RULES, build_ppdb
from sts_lib.lexicon_builders.stop_words import build_word_lists
from sts_lib.lexicon_builders.taxonomy import build_taxonomy
from sts_lib.lexicon_builders.teacher import MULTILINGUAL_TEACHER, TEACHERS, Teacher
from sts_lib.lexicon_builders.vector_files import build_vectors
from sts_lib.lexicon_builders.word_pairs import build_word_pairs
from sts_lib.lexicon_builders.wordnet import build_wordnet, open_wordnet

_EXISTING = click.Path(exists=True, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.group()
def lexicon() -> None:
    """Make and inspect lexicons.

    A lexicon is a folder of parts. The shipped ones stand in for any that it lacks.
    """


def _output_options(command: Command) -> Command:
    return with_options(
        command,
        click.option("-o", "--output", required=True, type=_FOLDER, help="The lexicon's folder."),
        click.option("--credit", help="Who made the source, for model cards. Default: its name."),
        click.option("--licence", default="Not recorded", help="Its licence, for model cards."),
        click.option("--overwrite", is_flag=True, help="Replace parts that the folder has."),
    )


@lexicon.command("fetch")
@click.argument("names", nargs=-1, type=click.Choice(list(RESOURCES)))
@click.option("-o", "--output", required=True, type=_FOLDER, help="The folder for the files.")
@click.option("--mirror", metavar="URL", help="A web folder that has files of the same names.")
def fetch_resources(names: tuple[str, ...], output: Path, mirror: str | None) -> None:
    """Download the vectors and paraphrases that Jimenez used, by default all, for `build`.

    \b
    Example:
      sts lexicon fetch glove -o downloads
    """
    for name in names or RESOURCES:
        click.echo(fetch(RESOURCES[name], output, mirror))


@lexicon.command()
@_output_options
@click.option(
    "--vectors",
    type=(str, _FILE),
    multiple=True,
    metavar="NAME FILE",
    help="word2vec's or GloVe's vectors, as the part that recipes call NAME. Repeatable.",
)
@click.option("--ppdb", type=_FILE, multiple=True, help="A pack of PPDB 1.0 or 2.0. Repeatable.")
@click.option(
    "--most-rules",
    type=(click.IntRange(0), click.IntRange(0)),
    default=(LEXICAL_RULES, PHRASAL_RULES),
    show_default=True,
    metavar="LEXICAL PHRASAL",
    help="How many of PPDB's best pairs to take.",
)
@click.option("--wordnet", type=_EXISTING, help="NLTK's wordnet.zip, or the folder inside it.")
@click.option(
    "--information-content",
    type=_FILE,
    help="Counts like ic-brown.dat, for Sagan. Needs --wordnet.",
)
@click.option("--stop-words", type=_FILE, help="A stop list, one word a line.")
@click.option(
    "--word-pairs",
    type=_FILE,
    help="Paraphrases, two a line with a tab between. Needs --wordnet and --frequencies.",
)
@click.option(
    "--frequencies",
    type=_FILE,
    help="Text, one sentence a line. Of a word pair, the side more frequent in it is kept.",
)
def build(
    output: Path,
    credit: str | None,
    licence: str,
    overwrite: bool,
    vectors: tuple[tuple[str, Path], ...],
    ppdb: tuple[Path, ...],
    most_rules: tuple[int, int],
    wordnet: Path | None,
    information_content: Path | None,
    stop_words: Path | None,
    word_pairs: Path | None,
    frequencies: Path | None,
) -> None:
    """Compile resources into parts, one for each source that is named.

    Vectors and PPDB may be gzipped.

    \b
    Example:
      sts lexicon build --vectors glove glove.txt -o my-lexicon
    """
    if word_pairs and not (wordnet and frequencies):
        raise click.UsageError("--word-pairs needs --wordnet, to drop antonyms, and --frequencies.")
    if word_pairs and ppdb:
        raise click.UsageError("--word-pairs and --ppdb make the same part. Name one.")
    if information_content and not wordnet:
        raise click.UsageError("--information-content needs --wordnet.")
    sources = {
        "word_lists": stop_words,
        "paraphrases": word_pairs or ppdb,
        "wordnet": wordnet,
        "concepts": wordnet,
        "taxonomy": wordnet,
    }
    names = [name for name, source in sources.items() if source]
    for name, _ in vectors:
        if name in (*sources, *names) or not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", name):
            raise click.UsageError(f"Give the vectors a plain name of their own, not {name!r}.")
        names.append(name)
    if not names:
        raise click.UsageError("Name a source, such as --vectors or --ppdb.")
    _require_room(output, names, overwrite)

    def credited(*paths: Path) -> Credit:
        return Credit(credit or ", ".join(path.name for path in paths), licence)

    parts = {name: build_vectors(path, credited(path)) for name, path in vectors}
    if ppdb:
        parts["paraphrases"] = build_ppdb(ppdb, credited(*ppdb), *most_rules)
    if stop_words:
        parts["word_lists"] = build_word_lists(_lines(stop_words), credited(stop_words))
    if wordnet:
        counts = None
        if information_content:
            counts = Counts.read(_lines(information_content), credited(information_content))
        with open_wordnet(wordnet) as database:
            if word_pairs and frequencies:
                texts = _lines(word_pairs), _lines(frequencies)
                parts["paraphrases"] = build_word_pairs(*texts, database, credited(word_pairs))
            parts["wordnet"] = build_wordnet(database)
            parts["concepts"] = build_concepts(database, parts["wordnet"], counts)
            parts["taxonomy"] = build_taxonomy(database, parts["wordnet"])
    for name, part in parts.items():  # Only now, so that a bad source changes nothing.
        _save(part, output, name)


@lexicon.command("distill")
@click.argument("texts", nargs=-1, required=True, type=_FILE)
@_output_options
@click.option(
    "--teacher",
    "teachers",
    multiple=True,
    default=TEACHERS,
    show_default=True,
    help="A sentence-transformers name or folder. Repeatable; the first gives the word pieces.",
)
@click.option("--dimensions", type=click.IntRange(1, 1024), default=256, show_default=True)
def distill_vectors(
    texts: tuple[Path, ...],
    output: Path,
    credit: str | None,
    licence: str,
    overwrite: bool,
    teachers: tuple[str, ...],
    dimensions: int,
) -> None:
    """Distil word vectors from sentence encoders, on TEXTS of one sentence a line.

    It needs the `distill` extra. The teachers' embeddings are cached, so a stopped run goes on.

    \b
    Example:
      sts lexicon distill sentences.txt -o my-vectors
    """
    _require_room(output, ["vectors"], overwrite)
    sentences = list(dict.fromkeys(line for path in texts for line in _lines(path) if line.strip()))
    encoders = [Teacher(name) for name in teachers]
    credit = credit or ", ".join(path.name for path in texts)
    source = f"Distilled from {' and '.join(teachers)}, on {len(sentences):,} texts: {credit}"
    part = distill(sentences, encoders, Credit(source, licence), dimensions)
    _save(part, output, "vectors")


@lexicon.command()
@click.argument("inputs", nargs=-1, required=True)
@_output_options
@click.option(
    "--teacher",
    default=MULTILINGUAL_TEACHER,
    show_default=True,
    help="A sentence-transformers name or folder, whose SentencePiece vocabulary is the start.",
)
@click.option(
    "--entries",
    type=click.IntRange(1000),
    default=260_000,
    show_default=True,
    help="The most pieces and words to keep.",
)
def multilingual(
    inputs: tuple[str, ...],
    output: Path,
    credit: str | None,
    licence: str,
    overwrite: bool,
    teacher: str,
    entries: int,
) -> None:
    """Learn vectors, glosses and negation for many languages, from translations.

    INPUTS are tables with the columns `language`, `english` and `text`. It needs the `distill`
    extra to open the teacher, of which it reads only the table of input embeddings.

    \b
    Example:
      sts lexicon multilingual translations.tsv -o my-languages
    """
    from sts_lib.lexicon_builders.multilingual.building import ENGLISH_MODEL, build_multilingual
    from sts_lib.lexicon_builders.multilingual.entries import Pieces
    from sts_lib.lexicon_builders.multilingual.translations import Translations

    _require_room(output, ["multilingual"], overwrite)
    translations = Translations.read(inputs)
    pieces = Pieces.of(*Teacher(teacher).sentence_pieces())
    source = (
        f"The vocabulary and input embeddings of {teacher}, fitted to the vectors of "
        f"{ENGLISH_MODEL} on {translations.pair_count:,} translations: "
        f"{credit or ', '.join(inputs)}"
    )
    part = build_multilingual(translations, pieces, Credit(source, licence), entries)
    _save(part, output, "multilingual")


@lexicon.command()
@click.argument("folder", required=False, type=_EXISTING)
def info(folder: Path | None) -> None:
    """Check every byte of a lexicon, by default the shipped one, and describe its parts.

    \b
    Example:
      sts lexicon info my-lexicon
    """
    for name, path in part_files(folder).items():
        part = Part.open(path, check_all=True)
        place = "" if path.parent == folder else ", shipped"
        facts = f"{part.kind}, format {part.header['version']}, {part.nbytes / 1e6:.1f} MB{place}"
        click.echo(f"{click.style(name, bold=True)}  {part.hash}  ({facts})")
        for text in (f"Source: {part.credit.source}", f"Licence: {part.credit.licence}"):
            click.echo(click.wrap_text(text, 88, "  ", "    "))


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise StsError(f"{path} is not UTF-8 ({error}). Save it as UTF-8.") from error


def _require_room(folder: Path, names: Iterable[str], overwrite: bool) -> None:
    for name in names:
        if (folder / f"{name}{SUFFIX}").exists() and not overwrite:
            raise StsError(
                f"{folder} already has the part {name}, which models may depend on. "
                "Name another folder, or add --overwrite."
            )


def _save(part: Part, folder: Path, name: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        part.write(folder / f"{name}{SUFFIX}")
    except OSError as error:
        raise StsError(f"Cannot write to {folder}: {error.strerror or error}.") from error
    click.echo(f"Built {name} {part.hash} ({part.nbytes / 1e6:.1f} MB) in {folder}.", err=True)
