#!/usr/bin/env bash
# Runs one benchmark in an environment that has the peers: benchmarks/run.sh speed DATA
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
environment=${STS_BENCHMARK_VENV:-$root/.venv-benchmarks}
if [ $# -eq 0 ] || [ ! -f "$root/benchmarks/$1.py" ]; then
    echo "usage: benchmarks/run.sh BENCHMARK [ARGS...], such as: benchmarks/run.sh speed DATA" >&2
    exit 2
fi
if ! cmp -s "$root/benchmarks/requirements.txt" "$environment/installed"; then
    "${PYTHON:-python3}" -m venv "$environment"
    "$environment/bin/pip" install --quiet -r "$root/benchmarks/requirements.txt" -e "${root}[spark]"
    cp "$root/benchmarks/requirements.txt" "$environment/installed"
fi
# Every library reads its thread count when it is imported.
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 RAYON_NUM_THREADS=1 TOKENIZERS_PARALLELISM=false
PYTHONPATH=$root exec "$environment/bin/python" -m "benchmarks.$1" "${@:2}"
