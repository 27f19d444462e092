"""What the tests take from outside the repository: published files, and the makers' packages."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from safetensors import safe_open

ROOT = Path(__file__).parents[2]
GOLDEN = ROOT / "tests" / "golden"
STRIDE = 13  # a golden waveform keeps every 13th sample
NO_ORACLE = "the makers' packages are not installed: run scripts/install-oracle.sh"


def skip(reason):
    import pytest  # which the oracle's environment lacks

    pytest.skip(reason)


def seeded_cases(cases, usual):
    """Each over the usual values, with the seed that `--seed 1` gives its text."""
    from tts_cli.pipeline.stages.tries import segment_seed

    return {name: usual | case | {"seed": segment_seed(1, case["text"])} for name, case in cases.items()}


def published(*parts):
    if not (folder := os.environ.get("TTS_TEST_PUBLISHED")):
        skip("TTS_TEST_PUBLISHED does not name a folder of the published configs and tensor lists")
    return Path(folder, *parts)


def makers(*parts):
    """Within a folder of checkouts of the makers' repositories, for code that is in no package."""
    path = Path(os.environ.get("TTS_TEST_MAKERS", "unset"), *parts)
    return path if path.exists() else skip(f"TTS_TEST_MAKERS does not name a folder that holds {parts[0]}")


def find_oracle():
    """The Python that has the makers' packages, if there is one."""
    python = Path(os.environ.get("TTS_TEST_ORACLE") or ROOT / ".venv-oracle" / "bin" / "python")
    return python if python.exists() else None


def oracle_python():
    return find_oracle() or skip(NO_ORACLE)


def read_answer(path):
    """The arrays in a file from the oracle, and its JSON under "json"."""
    with safe_open(path, "np") as file:
        return {name: file.get_tensor(name) for name in list(file.keys())} | {
            "json": json.loads(file.metadata()["json"])
        }


def ask(engine, task, keep=None, python=None, **job):
    """Run one task of tests/oracle/<engine>.py under the makers' packages, or under another `python`."""
    with tempfile.TemporaryDirectory() as scratch:
        answer = keep or Path(scratch, "answer.safetensors")
        command = [python or oracle_python(), "-m", f"tests.oracle.{engine}", task, answer]
        done = subprocess.run(
            command, input=json.dumps(job, default=str), text=True, cwd=ROOT, capture_output=True
        )
        assert done.returncode == 0, done.stderr[-3000:]
        return read_answer(answer)
