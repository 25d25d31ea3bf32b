#!/usr/bin/env bash
# Sets up .venv if need be, and runs the tests. Arguments go to pytest: -n 0 uses one process,
# and -m '' adds the slow tests.
set -euo pipefail
cd "$(dirname "$0")"

wanted=$(cat pyproject.toml constraints.txt | cksum)
if [[ $(cat .venv/installed-for-tests 2>/dev/null) != "$wanted" ]]; then
  for python in python3 python3.{14,13,12,11} ''; do
    [[ -n $python ]] || { echo "Error: sts needs Python 3.11 or later on the PATH." >&2 && exit 2; }
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
  done
  echo "Setting up .venv. This happens once, and takes a few minutes." >&2
  .venv/bin/python -m pip --version >/dev/null 2>&1 || "$python" -m venv .venv
  .venv/bin/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e ".[spark,dev]"
  echo "$wanted" >.venv/installed-for-tests
fi
exec .venv/bin/python -m pytest -n auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder \
  -m "not slow" "$@"
