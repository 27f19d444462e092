import ast

import pytest

from tests.support.outside import ROOT

ENGINES = [f"engines.{name}" for name in ("pocket", "qwen3", "piper", "kokoro")]
FORBIDDEN = {
    "engines": ["tts_cli", "click", "soundfile", "sounddevice", "transformers", "tests", "pickle"],
    "engines/nn": ENGINES,
    "tts_cli": [*ENGINES, "engines.nn", "torch", "onnxruntime", "tests", "pickle"],
    **{f"tts_cli/{name}": ["tts_cli.commands", "click"] for name in ("text", "audio", "batch", "server")},
    **{own.replace(".", "/"): [other for other in ENGINES if other != own] for own in ENGINES},
}


def imports(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (f"{getattr(node, 'module', '')}.{alias.name}.".lstrip(".") for alias in node.names)


def breaches(source, forbidden):
    return [name for name in imports(source) if name.startswith(tuple(f"{each}." for each in forbidden))]


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_imports_go_one_way(folder):
    found = {
        path.name: breaches(path.read_text(), FORBIDDEN[folder])
        for path in (ROOT / folder).rglob("*.py")
        if breaches(path.read_text(), FORBIDDEN[folder])
    }
    assert found == ({"doctor.py": ["torch."]} if folder == "tts_cli" else {})


def test_the_check_sees_an_import_inside_a_function():
    assert breaches("def f():\n    from engines import piper", FORBIDDEN["tts_cli"])
