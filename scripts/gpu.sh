#!/usr/bin/env bash
# Run the GPU's tests and benchmark on seeded checkpoints. Arguments go to the benchmark. PYTHON names the Python.
# Nothing is downloaded, and tts need not be installed. Besides torch and numpy it needs these wheels:
#   anyascii filelock platformdirs pytest safetensors sentencepiece soundfile soxr tokenizers
# and, for Chatterbox, resemble-perth without its dependencies. With no card, the tests use a stand-in.
set -uo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}

# Ours are the CPU's side of the comparison. Without a compiler, that is torch's.
[ -e engines/native/_kernels.so ] || cc -std=gnu11 -O3 -fwrapv -fno-trapping-math -fno-math-errno -fPIC -pthread \
  -shared engines/native/csrc/*.c -lm -o engines/native/_kernels.so

TTS_HOME=$(mktemp -d)
export TTS_HOME
trap 'rm -rf "$TTS_HOME"' EXIT

# The tests have tiny models, on which more threads only wait for each other.
OMP_NUM_THREADS=1 "$python" -m pytest -q --noconftest -o addopts= -p no:cacheprovider \
  tests/engines/nn/generation/test_static_batch.py
tests=$?
"$python" -m benchmarks.gpu "$@" && exit $tests
