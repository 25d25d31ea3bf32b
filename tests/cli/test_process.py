import subprocess
import sys

from tests.command import EXAMPLES, ROOT, score


def test_the_command_runs_as_a_process_of_its_own():
    command = [sys.executable, "-m", "sts_lib", "score", EXAMPLES]
    assert subprocess.check_output(command, cwd=ROOT, text=True) == score(EXAMPLES).stdout
