# Sourced by the other scripts. make_venv DIR creates a virtual environment that has torch in it.

make_venv() {
  local python=${PYTHON:-python3}
  if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "tts needs Python 3.11 or newer. Name one with PYTHON=python3.12." >&2
    return 1
  fi
  [ -x "$1/bin/pip" ] || "$python" -m venv "$1"
  # On Linux the usual torch brings gigabytes of CUDA, which only a machine with a GPU can use.
  if [ "$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then
    "$1/bin/pip" install --quiet "torch==2.13.0+cpu" 2>/dev/null ||
      "$1/bin/pip" install --quiet --retries 1 torch --index-url https://download.pytorch.org/whl/cpu 2>/dev/null ||
      echo "torch's CPU build could not be fetched, so the usual, larger one will be installed." >&2
  fi
}
