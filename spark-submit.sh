#!/usr/bin/env bash
# Runs a job on Spark, and sets up whatever that needs. See docs/clusters.md.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

fail() {
  printf 'Error: %s\n' "$1" >&2
  exit 2
}

usage() {
  echo "Usage: $0 [--pack-env] [spark-submit's options] JOB [ARGS...]"
  echo "Jobs: $(cd "$root/jobs" && echo *.py | sed 's/\.py//g'). For a job's options: $0 JOB --help"
}

# The job's name is the first argument that is neither an option nor an option's value.
spark_options=() archives='' pack_env='' deploy_mode=client driver_python='' remote=''
while [[ ${1-} == -* ]]; do
  [[ $1 == --*=* ]] && set -- "${1%%=*}" "${1#*=}" "${@:2}"
  case $1 in
    -h | --help) usage && exit ;;
    --pack-env) pack_env=yes && shift && continue ;;
    -v | --verbose | --supervise | --load-spark-defaults) spark_options+=("$1") && shift && continue ;;
  esac
  (($# > 1)) || fail "$1 needs a value."
  case "$1 $2" in
    "--deploy-mode "* | *" spark.submit.deployMode="*) deploy_mode=${2#*=} ;;
    *" spark.pyspark.driver.python="*) driver_python=${2#*=} ;;
  esac
  case "$1 $2" in
    "--archives "*) archives=$2 ;;
    "--remote "* | "--master sc://"*) remote=$2 ;;
    *) spark_options+=("$1" "$2") ;;
  esac
  shift 2
done
[[ -f $root/jobs/${1-}.py ]] || fail "There is no job '${1-}'. $(usage)"
job=$1
shift

previous='' extra=''
for argument; do
  case ${argument#--*=} in encoder:* | cross-encoder:* | nli:*) extra=transformers ;; esac
  case "$previous $argument" in
    "--master sc://"* | *" --master=sc://"*) remote=${argument#--master=} ;;
    # The driver's folder on the cluster is deleted when the job ends.
    "-o "* | "--output "* | "--rejected "* | *" --output="* | *" --rejected="*)
      output=${argument#--*=}
      [[ $deploy_mode != cluster || $output == /* || $output == *:/* || $output == table:* || $output == - ]] ||
        fail "In cluster mode, $output would be lost with the driver's folder. Name a place that
the cluster shares, such as hdfs:///$output."
      ;;
  esac
  previous=$argument
done
if [[ -n $remote && -n $pack_env$archives${spark_options[0]-} ]]; then
  option=${spark_options[0]-${pack_env:+--pack-env}}
  fail "${option:---archives} has no effect over Spark Connect, whose server is running already.
Leave it out, and start the server with the settings and the libraries that the job needs."
fi

# Python: the site's, if it is named, and otherwise an environment of our own.
[[ $deploy_mode != cluster ]] || driver_python='' # which is then a path on the cluster
python=${driver_python:-${PYSPARK_DRIVER_PYTHON:-${PYSPARK_PYTHON:-}}}
if [[ -z $python ]]; then
  python=$root/.venv/bin/python
  wanted=$(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)
  installed=$root/.venv/installed${extra:+-$extra}
  if [[ $(cat "$installed" 2>/dev/null) != "$wanted" ]]; then
    for base in python3 python3.{14,13,12,11} ''; do
      [[ -n $base ]] || fail "sts needs Python 3.11 or later, and none is on the PATH."
      "$base" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
    done
    echo "Setting up $root/.venv. This happens once, and takes a few minutes." >&2
    {
      { "$python" -m pip --version >/dev/null 2>&1 || "$base" -m venv "$root/.venv"; } &&
        (cd "$root" && "$python" -m pip install --quiet --disable-pip-version-check \
          -c constraints.txt -e ".[spark${extra:+,$extra}]")
    } >&2 </dev/null || fail "Could not set up $root/.venv; the cause is above."
    echo "$wanted" >"$installed"
  fi
  sts=$(printf %q "$root/.venv/bin/sts")
fi
command -v "$python" >/dev/null || fail "There is no Python at $python. Check PYSPARK_PYTHON."

# Spark: the site's, if it is named, and otherwise the pyspark that this Python has.
export PYTHONPATH=$root${PYTHONPATH:+:$PYTHONPATH}
if [[ -n ${SPARK_HOME-} ]]; then
  [[ -x $SPARK_HOME/bin/spark-submit ]] || fail "There is no Spark in $SPARK_HOME. Check SPARK_HOME."
  for library in "$SPARK_HOME"/python/lib/*.zip; do PYTHONPATH+=:$library; done
fi
missing=$("$python" -c 'import sys; from importlib.util import find_spec
print(*(name for name in sys.argv[1:] if not find_spec(name)))' \
  charset_normalizer clevercsv click duckdb filelock jinja2 numba pandas platformdirs pyarrow \
  pyspark python_calamine tqdm)
[[ -z $missing ]] || fail "$python lacks $missing. Install sts there, or unset PYSPARK_PYTHON."
spark_home=${SPARK_HOME:-$("$python" -c 'from importlib.util import find_spec
print(find_spec("pyspark").submodule_search_locations[0])')}

java=${JAVA_HOME:+$JAVA_HOME/bin/}java oldest_java=17
if compgen -G "$spark_home/jars/spark-core_*-3.*.jar" >/dev/null; then oldest_java=8; fi
java_version=$("$java" -version 2>&1 | sed -En 's/.* version "(1\.)?([0-9]+).*/\2/p' || true)
if [[ -z $remote && ${java_version:-0} -lt $oldest_java ]]; then
  fail "This Spark needs Java $oldest_java or later, and '$java' is missing or older.
This does the same job on this machine without Java:
  ${sts:-sts} $job$(printf ' %q' "$@")"
fi

if [[ -n $pack_env ]]; then
  archives=${archives:+$archives,}$("$python" -m sts_lib.spark.packing ${extra:+"$extra"})#sts-env
  packed=./sts-env/bin/python
  spark_options+=(--conf "spark.pyspark.python=$packed")
  [[ $deploy_mode != cluster ]] || spark_options+=(--conf "spark.pyspark.driver.python=$packed")
fi
[[ -z $archives ]] || spark_options+=(--archives "$archives")

if [[ $deploy_mode == cluster ]]; then
  export SPARK_HOME=$spark_home
  exec "$SPARK_HOME/bin/spark-submit" "${spark_options[@]}" "$root/jobs/$job.py" "$@"
fi

# Here pyspark runs spark-submit, and not the other way round, which would close the job's standard
# input, mix its messages into its standard output, and start Java before a typing mistake shows.
PYSPARK_SUBMIT_ARGS=$("$python" -c 'import shlex, sys; print(shlex.join(sys.argv[1:]))' \
  ${spark_options[@]+"${spark_options[@]}"} pyspark-shell)
export PYSPARK_SUBMIT_ARGS
exec "$python" "$root/jobs/$job.py" ${remote:+--master "$remote"} "$@"
