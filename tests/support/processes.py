"""Running the installed program beside a test."""

import json
import os
import re
import subprocess
import sysconfig
import time
from contextlib import contextmanager
from pathlib import Path

PROGRAM = str(Path(sysconfig.get_path("scripts"), "tts" + sysconfig.get_config_var("EXE")))


def until(condition, seconds=60):
    """Wait for something that must happen. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def kill(process):
    """With no time to tidy up. On Windows, any signal does that."""
    os.kill(process, 9)


def memory(process, field="VmRSS"):
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[1]) * 1024


def limit_file_size(size):
    """As a full disk would. It is for `preexec_fn`."""
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@contextmanager
def serving(*arguments, program=PROGRAM, **options):
    """`tts serve` on a free port. Yields the process, with its `url` and all that it says `about` itself."""
    command = [program, "serve", "--port", "0", "--json", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
        try:
            process.about = json.loads(process.stdout.readline())
            process.url = process.about["url"]
            yield process
        finally:
            process.kill()
