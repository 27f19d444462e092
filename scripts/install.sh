#!/usr/bin/env bash
# Install tts into .venv. With an argument, such as dev, install that extra too.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/venv.sh

echo "Installing tts into $PWD/.venv" >&2
make_venv .venv
.venv/bin/pip install --quiet --editable ".${1:+[$1]}"
.venv/bin/python -m compileall -q tts_cli engines # as pip does for other installs; it speeds every start
