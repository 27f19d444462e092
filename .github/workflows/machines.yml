# tts on the machines that its authors lack. This workflow has never run; see docs/installing.md.
name: Real machines

on:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  PYTHONUTF8: "1"

jobs:
  wheels:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: |
          python -m pip install build
          PYTHON=python scripts/wheels.sh
      - uses: actions/upload-artifact@v4
        with:
          name: wheels
          path: dist/

  readme:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install from the checkout
        if: runner.os != 'Windows'
        run: |
          scripts/install.sh
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - name: Install from the checkout, on Windows
        if: runner.os == 'Windows'
        run: python -m pip install .
      - name: Speak to a file
        run: tts synth "Hello from my own machine." -o hello.wav
      - name: Speak aloud, or say that there is no sound card
        run: tts "Dinner is ready." 2> said.txt || grep "needs neither" said.txt || { cat said.txt; exit 1; }
      - name: Time ten sentences in each quick engine, and have Whisper listen
        run: |
          printf 'The kettle is boiling in kitchen number %s.\n' {1..10} > ten.txt
          for engine in piper kokoro pocket; do
            tts synth "This fetches and prepares the model." -e "$engine" -o "$engine.wav"
            tts synth -f ten.txt -e "$engine" -o - --json --quiet 2>&1 > "$engine.wav" | tee -a speed.jsonl
          done
          tts doctor --listen --json | tee doctor.jsonl
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: speech-${{ matrix.os }}
          path: |
            *.wav
            *.jsonl

  trained:
    needs: wheels
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025, ubuntu-24.04-arm]
        modes: # each job's models fit a runner's disk
          - pocket
          - piper or supertonic or soprano or moss
          - qwen3 and preset and not style and not fp32
          - qwen3 and clone
          - chatterbox and nano
          - audio8 and air
          - parler and not indic
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          sparse-checkout: tests # without the source, so that they import the wheel
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v5
        with:
          name: wheels
          path: dist
      - name: Install this machine's wheel
        run: |
          python -m pip download --no-deps --no-index --only-binary :all: --find-links dist --dest own tts-cli
          python -m pip install own/*.whl jiwer pytest pytest-xdist transformers
          python -c "from engines import native; assert native.kernels()"
      - name: Have Whisper listen to the trained weights
        env:
          MODES: ${{ matrix.modes }}
        run: |
          python -m pytest tests/test_trained.py -m trained -k "$MODES" | tee results.txt
          grep -q " passed" results.txt # a model that cannot be fetched is only skipped
