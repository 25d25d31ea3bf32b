import subprocess
import sys

from tests.command import EXAMPLES, ROOT, score


def test_the_command_runs_as_a_process_that_imports_no_library_of_training():
    command = [sys.executable, "-X", "importtime", "-m", "sts_lib", "score", EXAMPLES]
    expected = score(EXAMPLES).stdout  # This also compiles, which imports more.
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert done.stdout == expected
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported.isdisjoint({"nltk", "pyspark", "scipy.linalg", "sklearn"})
