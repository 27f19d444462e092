"""`python -m tests.support.wine_suite [ARGUMENTS]` runs the everyday suite under Wine. The arguments go to pytest."""

import os
import subprocess
import sys

from tests.support import foreign, kokoro

# A test that hangs can be ended only with its process, which xdist then replaces.
PYTEST = "-m pytest -q -n 1 --dist=load --max-worker-restart=99 --timeout=300".split()


def main(arguments):
    windows = foreign.windows(is_whole=True)
    folders = {"TTS_TEST_KOKORO": kokoro.folder(), "TTS_TEST_PUBLISHED": os.environ.get("TTS_TEST_PUBLISHED")}
    variables = os.environ | windows.variables | {"PYTHONUTF8": "1"}
    variables |= {name: foreign.windows_path(path) for name, path in folders.items() if path}
    variables.pop("TTS_TEST_STRICT", None)  # Linux's programs are not there
    variables.pop("HF_HUB_ETAG_TIMEOUT", None)  # a socket there takes no very long one
    command = [*windows.python, *PYTEST, *arguments]
    # Under Wine, Python does not start if its output is a Linux file.
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=windows.checkout, env=variables, **streams) as run:
        while output := run.stdout.read1():
            os.write(1, output)
    return run.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
