"""This is the command `sts calibrate`."""

import logging
import shlex

import click
import numpy as np

from sts_lib.cli import options
from sts_lib.cli.repeating import typed_words
from sts_lib.cli.training_options import labelled_options
from sts_lib.counts import counted
from sts_lib.engine.protocol import Engine
from sts_lib.english.translation import Translator
from sts_lib.errors import StsError
from sts_lib.evaluation import sampling
from sts_lib.evaluation.calibration import MOST_LABELS, THRESHOLDS, Calibration, KeptByThreshold
from sts_lib.evaluation.datasets import MalformedLines, SetReader
from sts_lib.evaluation.labels import Labelling, are_good
from sts_lib.evaluation.measured import MeasuredSet
from sts_lib.evaluation.measuring import measure, scores_by
from sts_lib.evaluation.overlap import Fingerprints
from sts_lib.evaluation.sample_file import SampleFile, on_drawn_texts
from sts_lib.evaluation.shortfall import describe_shortfall
from sts_lib.jobs.scoring.choosing import ModelChooser, scored_signature
from sts_lib.jobs.scoring.language import warn_of_language
from sts_lib.models.model import DEFAULT_MODEL
from sts_lib.models.naming import shown_options
from sts_lib.outputs.output import refuse_inputs
from sts_lib.pair_model import PairModel
from sts_lib.storage.paths import AnyPath, require_room_for_file, resolved, write_whole

log = logging.getLogger(__name__)

_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)


@click.command()
@click.argument("inputs", nargs=-1, required=True)
@click.option(
    "--draw",
    type=click.IntRange(1, MOST_LABELS),
    metavar="N",
    help="Write N random pairs of a corpus, for you to label.",
)
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, help="For --draw. Default: 0.")
@click.option("--precision", type=_SHARE, metavar="P", help="The share of kept pairs to be good.")
@click.option("--confidence", type=_SHARE, metavar="C", default=0.95, help="Default: 0.95.")
@click.option(
    "--good",
    type=float,
    metavar="LABEL",
    help="With graded labels, the one from which a pair is good. Default: 4 out of 5.",
)
@click.option("-o", "--output", metavar="FILE", help="The sample, or JSON for `sts filter`.")
@click.option("--overwrite", is_flag=True, help="Replace that file.")
@options.model_options
@options.translation_options
@labelled_options
@options.engine_options
def calibrate(
    inputs: tuple[str, ...],
    draw: int | None,
    seed: int,
    precision: float | None,
    confidence: float,
    good: float | None,
    output: str | None,
    overwrite: bool,
    chooser: ModelChooser,
    translator: Translator | None,
    reader: SetReader,
    engine: Engine,
) -> None:
    """Find the threshold that gives the precision you need.

    Draw a sample, fill in its `label` column with yes or no, and run the command again on it.
    Pairs that the model was trained on are left out. If no threshold gives that precision, the
    exit status is 1.

    \b
    Example:
      sts calibrate pairs.csv --draw 400 -o sample.csv
      sts calibrate sample.csv --precision 0.9 -o calibration.json
      sts filter pairs.csv --calibration calibration.json -o kept.csv
    """
    if (draw is None) == (precision is None):
        raise StsError("Give --draw N for a sample to label, or --precision P once it is labelled.")
    path = None if output is None else engine.locate(output)
    if path:
        require_room_for_file(path, overwrite)
    if precision is None:
        _write_sample(engine, inputs, reader, chooser, draw or 0, seed, path)
        return
    if np.isnan([precision, confidence]).any():
        raise StsError("--precision and --confidence take numbers between 0 and 1.")

    sources = reader.open(inputs)
    if path:
        for source in sources:
            refuse_inputs(str(path), [resolved(path)], source.pairs)
    scored = scored_signature(source.pairs for source in sources)
    model = chooser.choose(scored=scored)
    if scored not in (None, model.signature):
        log.warning(
            "The input's scores are from %s, and the threshold is for %s (see --model).",
            scored,
            model.signature,
        )
    for source in sources:
        warn_of_language(model, source.pairs, translator)
    score = scores_by([model])
    sets = [measure(engine, x, on_drawn_texts(score, x.pairs), 1, translator) for x in sources]
    sample = _unseen(_usable(sets), model)
    is_good = _good_pairs(sample.labels, good, reader.labelling or Labelling())
    counts = KeptByThreshold(sample.values[:, 0], is_good)
    if (index := counts.lowest_passing(precision, confidence)) is None:
        click.echo(describe_shortfall(counts, precision, confidence))
        raise click.exceptions.Exit(1)
    found = Calibration(
        model.signature,
        translator.spec if translator else None,
        float(THRESHOLDS[index] / 100),
        precision,
        confidence,
        pairs=len(sample),
        good=int(is_good.sum()),
        kept=int(counts.kept[index]),
        good_kept=int(counts.good_kept[index]),
    )
    click.echo(found)
    if found.threshold + 0.01 < (lowest := sample.values.min()) and found.kept == found.pairs:
        log.warning(
            "No pair of the sample scores under %.2f. The promise holds only for the corpus that "
            "it was drawn from.",
            np.floor(100 * lowest) / 100,
        )
    if path:
        write_whole(path, found.to_json().encode())
        log.info("Use it with: sts filter --calibration %s%s", shlex.quote(str(output)), _again())


def _write_sample(
    engine: Engine,
    inputs: tuple[str, ...],
    reader: SetReader,
    chooser: ModelChooser,
    size: int,
    seed: int,
    path: AnyPath | None,
) -> None:
    """Write it without scores, which would sway whoever labels it."""
    file, pairs = SampleFile.at(path), reader.corpus(inputs)
    if path:
        refuse_inputs(str(path), [resolved(path)], pairs)
    malformed = MalformedLines()
    a, b = sampling.draw(engine, pairs, size, seed, malformed)
    malformed.tell("the draw")
    content, guarded = file.content(a, b)
    if path:
        write_whole(path, content)
    else:
        click.echo(content, nl=False)
    if guarded:
        log.info(
            "Put ' before %s that a spreadsheet would run or change.", counted(guarded, "cell")
        )
    # The sample has no record, so the next command must name the corpus's model.
    scored = None if chooser.named or chooser.second else scored_signature([pairs])
    recorded = f" {shown_options(scored)}" if scored else ""
    if recorded == f" --model {DEFAULT_MODEL}":
        recorded = ""
    log.info(
        "Drew %s pairs. Label them yes or no, from the top down, and then run "
        "`sts calibrate %s --precision P%s`.",
        f"{len(a):,}" if len(a) == size else f"all {len(a):,}",
        shlex.quote(str(path or "FILE")),
        recorded + _again(),
    )


def _again() -> str:
    """Repeat the options that decide the scores, which the next command needs too."""
    words = typed_words(("--model", "--lexicon", "--second-opinion", "--doubt", "--translate"))
    return "".join(f" {shlex.quote(word)}" for word in words)


def _usable(sets: list[MeasuredSet]) -> MeasuredSet:
    whole = MeasuredSet.joined(sets)
    sample = whole.where(whole.has_label & whole.has_values)
    if not len(sample):
        raise StsError("No pair has both a label and a score. Fill in the labels with yes or no.")
    if left_out := len(whole) - len(sample):
        log.warning("Left out: %s with no label or no score.", counted(left_out, "pair"))
    return sample


def _unseen(sample: MeasuredSet, model: PairModel) -> MeasuredSet:
    """A model is surer of the pairs that it was trained on than of the rest of the corpus."""
    unseen = sample.where(~Fingerprints.of_model(model).has_pair(sample.hashes))
    if not len(unseen):
        raise StsError(
            f"{model.signature} was trained on all {len(sample):,} of these pairs, so they cannot "
            "vouch for it. Label a new sample (--draw N with another --seed), or train with "
            "--hold-out."
        )
    if seen := len(sample) - len(unseen):
        log.info(
            "Using the %s that the model has not seen. %s was trained on the other %s.",
            counted(len(unseen), "pair"),
            model.signature,
            f"{seen:,}",
        )
    return unseen


def _good_pairs(labels: np.ndarray, good: float | None, labelling: Labelling) -> np.ndarray:
    """The labels are on the scale of 0 to 5 by now, and `good` is on the user's."""
    if good is None:
        if not np.isin(labels, (0, 5)).all():
            log.info("A pair is good from 4 out of 5 (--good sets another label).")
        return are_good(labels)
    if labelling.scale is None and good <= 1:
        raise StsError(f"--good {good:g} could be out of 1 or out of 5. Add --scale LOW HIGH.")
    low, high = labelling.scale or (0, 5)
    if not 0 < (level := 5 * (good - low) / (high - low)) <= 5:
        raise StsError(f"--good takes a label past {low:g} and up to {high:g}, not {good:g}.")
    return are_good(labels, level)
