"""This is the command `sts filter`."""

import logging
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import click

from sts_lib.cli import options
from sts_lib.engine.protocol import Engine
from sts_lib.english.translation import Translator
from sts_lib.errors import StsError
from sts_lib.jobs.filter.job import run_filter
from sts_lib.jobs.filter.row_checks import Filter
from sts_lib.jobs.filter.rules import Rules
from sts_lib.jobs.scoring.annotating import Annotator
from sts_lib.jobs.scoring.baseline import warn_of_high_baseline
from sts_lib.jobs.scoring.choosing import ModelChooser, resumed_signature, scored_signature
from sts_lib.models import PairModel
from sts_lib.models.naming import shown_options
from sts_lib.outputs.destination import Destination, full_address
from sts_lib.outputs.job import Job
from sts_lib.outputs.record import describe_job
from sts_lib.storage.paths import AnyPath
from sts_lib.tables.files import reading
from sts_lib.tables.inputs import open_pairs
from sts_lib.tables.layout import Overrides

if TYPE_CHECKING:
    from sts_lib.evaluation.calibration import Calibration

log = logging.getLogger(__name__)

_SHARE, _COUNT = click.FloatRange(0, 1), click.IntRange(1, 2**62)


def _rule_options(command: options.Command) -> options.Command:
    """Add options that pass `rules`."""
    return options.with_options(
        options.gathered(command, "rules", Rules),
        click.option("--min-score", type=float, metavar="X", help="Keep scores of X or more."),
        click.option("--max-score", type=float, metavar="X", help="Keep scores of X or less."),
        click.option(
            "--max-overlap", type=_SHARE, metavar="X", help="The largest share of words in common."
        ),
        click.option("--min-words", type=_COUNT, metavar="N", help="The fewest words on a side."),
        click.option("--max-words", type=_COUNT, metavar="N", help="The most words on a side."),
        click.option(
            "--min-coverage", type=_SHARE, metavar="X", help="The least share of known words."
        ),
        click.option(
            "--no-conflicts",
            is_flag=True,
            help="Drop pairs with any conflict flag, as for a negation or a number.",
        ),
        click.option(
            "--min-a-in-b",
            type=_SHARE,
            metavar="X",
            help="The least share of the first text that the second says. Drops omissions.",
        ),
        click.option(
            "--min-b-in-a",
            type=_SHARE,
            metavar="X",
            help="The least share of the second text that the first says. Drops additions.",
        ),
        click.option(
            "--drop-duplicates",
            is_flag=True,
            help="Keep the first of pairs that differ only in order, case or punctuation.",
        ),
        click.option("--best", type=_COUNT, metavar="N", help="Last, keep the N highest scores."),
    )


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@options.output_options
@click.option("--rejected", metavar="OUT", help="Also write the other rows, each with its reason.")
@_rule_options
@click.option("--calibration", metavar="FILE", help="Take --min-score from `sts calibrate -o`.")
@options.score_column_option
@options.model_options
@options.details_option
@options.prefix_option
@options.translation_options
@options.reading_options
@options.engine_options
def filter(
    inputs: tuple[str, ...],
    destination: Destination,
    rejected: str | None,
    rules: Rules,
    calibration: str | None,
    score_column: str | None,
    chooser: ModelChooser,
    details: bool,
    prefix: str | None,
    translator: Translator | None,
    columns: tuple[str, ...],
    limit: int | None,
    overrides: Overrides,
    engine: Engine,
) -> None:
    """Keep the pairs that pass every rule, and count the rest by reason.

    INPUTS are as for `sts score`. Scores that it made are reused, unless --model or the
    calibration names another model.

    \b
    Example:
      sts filter pairs.csv --columns question1 question2 --min-score 4 \\
        --no-conflicts -o kept.csv --rejected dropped.csv
    """
    if destination.address is None or rejected in ("", "-"):
        raise StsError("The kept rows need a folder or a file (-o), and so do rejected ones.")
    found = None
    if calibration is not None:
        if rules.min_score is not None or score_column is not None:
            raise StsError(
                "--calibration sets --min-score, on the model's own scores. Give it alone."
            )
        found = _read_calibration(engine.locate(calibration))
        rules = replace(rules, min_score=found.threshold)
    rules.require_some(are_users_scores=score_column is not None)

    pairs = open_pairs(inputs, columns, overrides, limit=limit, places=engine)
    pairs = destination.prepare(pairs, engine, rejected)
    model = chooser.choose(
        calibrated=found.model if found else None,
        resumed=resumed_signature(engine, destination),
        scored=scored_signature([pairs]),
        needs_scores=score_column is None,
    )
    if found:
        _check_calibration(str(calibration), found, model, translator, rules)
    rules.require_details_of(model)
    details |= rules.need_details
    annotator = Annotator.of(pairs, model, translator, score_column, details=details)
    if score_column is None:
        warn_of_high_baseline(model, pairs, rules.min_score)
    spec = Filter.of(rules, annotator, pairs, prefix, writes_rejected=rejected is not None)
    settings = {
        **asdict(rules),
        "reused": dict(annotator.given),
        "rejected": rejected and full_address(rejected, engine),
        "details": details,
        "prefix": spec.prefix,
        "translate": translator and translator.spec,
    }
    description = describe_job("filter", model.signature, engine.name, pairs, settings)
    description["annotations"] = annotator.recorded(spec.computed)
    job = Job(engine, pairs, description, destination, also_reads=[*annotator.given.values()])
    addresses = [destination.address, *([rejected] if rejected else [])]
    log.info("%s", run_filter(job, spec, annotator.needed(model), addresses))


def _read_calibration(path: AnyPath) -> "Calibration":
    from sts_lib.evaluation.calibration import Calibration  # SciPy is slow to import.

    with reading(str(path)), path.open("rb") as file:
        content = file.read(1 << 16)
    return Calibration.from_json(str(path), content)


def _check_calibration(
    path: str, found: "Calibration", model: PairModel, translator: Translator | None, rules: Rules
) -> None:
    from sts_lib.evaluation.calibration import percent

    if found.model != model.signature:
        raise StsError(
            f"{path} was made for {found.model}, and the model is {model.signature}. "
            f"Name that model with {shown_options(found.model)}, or calibrate again."
        )
    if found.translate != (translator and translator.spec):
        raise StsError(f"{path} was made with --translate {found.translate}. Use the same.")
    log.info(
        "Keeping scores from %.2f, for %s precision.", found.threshold, percent(found.precision)
    )
    if rules != Rules(min_score=found.threshold):
        log.warning(
            "That precision is for pairs like the labelled ones, and other rules can change it. "
            "It holds if the sample was drawn from pairs that had passed the same rules."
        )
