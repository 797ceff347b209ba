#!/usr/bin/env bash
# Tests every integration against the real library. Needs .venv, as `make install` builds it.
set -euo pipefail
cd "$(dirname "$0")/../.."
here=tests/integrations
heavy=.venv-integrations  # apart, because RLlib pins an older Gymnasium

export OMP_NUM_THREADS=1
unset PYTHONDONTWRITEBYTECODE  # compiling just what gets imported beats compiling at install

wanted=$(cat pyproject.toml $here/constraints.txt | cksum)
if [ "$(cat $heavy/installed 2>/dev/null)" != "$wanted" ]; then
    .venv/bin/python -m venv --clear $heavy
    $heavy/bin/pip install --quiet --no-compile --constraint $here/constraints.txt \
        --editable ".[train,sweep,openspiel,rllib,tianshou,torchrl]" hypothesis psutil pytest &
    installing=$!
fi

status=0
.venv/bin/python -m pytest -q $here/test_examples.py $here/test_manual.py || status=1

if [ -n "${installing:-}" ]; then
    wait "$installing"
    echo "$wanted" > $heavy/installed
fi

$heavy/bin/python -m pytest -q $here/test_sweep.py &
sweeping=$!
$heavy/bin/python -m pytest -q tests/adapters $here/test_openspiel.py $here/test_libraries.py ||
    status=1
wait "$sweeping" || status=1
exit $status
