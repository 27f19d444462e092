#!/usr/bin/env bash
# Install tts into .venv. With an argument, such as dev, install that extra too.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/venv.sh

echo "Installing tts into $PWD/.venv" >&2
make_venv .venv
.venv/bin/pip install --quiet --editable ".${1:+[$1]}"
