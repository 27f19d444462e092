"""`python -m tests.support.wine_suite [ARGUMENTS]` runs the everyday suite under Wine. The arguments go to pytest."""

import os
import subprocess
import sys

from tests.support import foreign, kokoro

# A test that hangs can be ended only with its process, which xdist then replaces.
PYTEST = (
    "-X",
    "utf8",
    "-m",
    "pytest",
    "-q",
    "-n",
    "1",
    "--dist=load",
    "--max-worker-restart=99",
    "--timeout=120",
)


def main(arguments):
    windows = foreign.windows(is_whole=True)
    folders = {"TTS_TEST_KOKORO": kokoro.folder(), "TTS_TEST_PUBLISHED": os.environ.get("TTS_TEST_PUBLISHED")}
    variables = os.environ | windows.variables
    variables |= {name: foreign.windows_path(path) for name, path in folders.items() if path}
    variables.pop("TTS_TEST_STRICT", None)  # Linux's programs are not there
    command = [*windows.python, *PYTEST, *arguments]
    return subprocess.run(command, cwd=windows.checkout, env=variables, stdin=subprocess.DEVNULL).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
