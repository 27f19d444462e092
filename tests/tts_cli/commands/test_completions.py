"""Each shell is given a line and a tab, and asked what the line became."""

import os
import re
import select
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.outside import ROOT
from tests.support.processes import PROGRAM, until
from tests.support.programs import require

LINES = {
    "tts syn": "tts synth",
    "tts models pu": "tts models pull",
    "tts synth --subt": "tts synth --subtitles",
    "tts speak 'Hi there' -e kok": "tts speak 'Hi there' -e kokoro",
    "tts synth -m 1.7b-v": "tts synth -m 1.7b-voicedesign",
    "tts synth -e kokoro --lang h": "tts synth -e kokoro --lang hi",
    "tts synth --voice=af_he": "tts synth --voice=af_heart",
    "tts synth -v pocket:jav": "tts synth -v pocket:javert",
    "tts synth -v zz": "tts synth -v zzmine",
    "tts synth -e kokoro --set pa": "tts synth -e kokoro --set pace=",
    "tts synth --cast HOST=af_he": "tts synth --cast HOST=af_heart",
    "tts synth -o prom": "tts synth -o prompts.csv",
    "tts batch prom": "tts batch prompts.csv",
    "tts sound rain -m moss-s": "tts sound rain -m moss-soundeffect",
}
RELEASED = ROOT / "tests/formats/completions-v1"  # users keep copies of the scripts, so these never change
# Ctrl-T prints the line, and clears it.
BASH_SHOW = """show() { echo "<<$READLINE_LINE>>"; READLINE_LINE=; }; bind -x '"\\C-t": show'"""
ZSH_SHOW = 'show() { echo "<<$BUFFER>>"; BUFFER=; }; zle -N show; bindkey ^T show'


@pytest.fixture(autouse=True)
def setting(home, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(PROGRAM).parent), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(home))
    Path("prompts.csv").touch()
    from tts_cli.voices import saved

    (path := saved.path_for("zzmine")).parent.mkdir(parents=True)
    path.write_bytes((ROOT / "tests/formats/voice-v1.ttsvoice").read_bytes())


@contextmanager
def terminal(command):
    near, far = os.openpty()
    seen = bytearray()

    def type_in(keys, answer):
        def found():
            while select.select([near], [], [], 0)[0]:
                seen.extend(os.read(near, 4096))
            return re.search(answer, seen.decode(errors="replace"))

        seen.clear()
        os.write(near, keys.encode())
        return until(found, 30)

    options = {"stdin": far, "stdout": far, "stderr": far, "env": os.environ | {"TERM": "dumb"}}
    with subprocess.Popen(["setsid", "--ctty", *command.split()], **options) as process:
        try:
            yield type_in
        finally:
            process.kill()
            os.close(near)
            os.close(far)


@pytest.mark.parametrize(
    ("command", "setup"),
    [
        (
            "bash --norc",
            'eval "$(tts completions bash)"; ' + BASH_SHOW,
        ),
        (
            "zsh -f",
            'autoload compinit; compinit -u; eval "$(tts completions zsh)"; ' + ZSH_SHOW,
        ),
        (
            "zsh -f",
            "mkdir f; tts completions zsh >f/_tts; fpath+=$PWD/f; autoload compinit; compinit -u; "
            + ZSH_SHOW,
        ),
        ("bash --norc", f"source '{RELEASED}/tts.bash'; " + BASH_SHOW),
        ("zsh -f", f"fpath+='{RELEASED}'; autoload compinit; compinit -u; " + ZSH_SHOW),
    ],
    ids=["bash", "zsh", "zsh from fpath", "released bash", "released zsh"],
)
@pytest.mark.slow
def test_a_tab_completes(command, setup):
    require(command.split()[0])
    with terminal(command) as type_in:
        type_in(f"{setup}; echo $((6 * 7))-ready\n", r"42-ready[\s\S]*[#$%] ")
        assert {line: type_in(f"{line}\t\x14", "<<(tts .*?)>>")[1].strip() for line in LINES} == LINES


@pytest.mark.slow
@pytest.mark.needs("fish")
@pytest.mark.parametrize(
    "setup", ["tts completions fish | source", f"source '{RELEASED}/tts.fish'"], ids=["fish", "released fish"]
)
def test_fish_completes(setup):
    for line, completed in LINES.items():
        offered = subprocess.check_output(["fish", "-Nc", f"{setup}; complete -C $argv[1]", line], text=True)
        assert [each.split("\t")[0] for each in offered.splitlines()] == completed.split()[-1:]


@pytest.mark.needs("bash")
def test_the_released_script_still_gets_its_answers():
    """Bash replaces only what follows the last = or colon."""
    code = 'source "$1"; COMP_LINE=$2 COMP_POINT=${#2}; _tts tts jav; echo "${COMPREPLY[@]}"'
    command = ["bash", "-c", code, "-", RELEASED / "tts.bash", "tts synth --voice=pocket:jav"]
    assert subprocess.check_output(command, text=True) == "javert\n"


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("SYN", ["synth"]),
        ("sinth sy", ["synth"]),
        ("models P", ["pull"]),
        ("synth --SUB", ["--subtitles"]),
        ("serve --back", []),
        ("synth --format=MP", ["--format=mp3"]),
        ("synth -e tone -v ", ["hum", "javert", "shrill", "piping"]),
        ("synth --model=hum -v JA", ["javert"]),
        ("synth -e tone -l ", ["en", "de", "eo"]),
        ("synth -e tone --set ", ["rtf="]),
        ("synth -e nope -v ", []),
        ("synth -e tone --cast Host=AF_HE", ["Host=af_heart"]),
        ("synth --cast=A=tone:h", ["--cast=A=tone:hum"]),
        ("models -e tone pull ", ["hum", "whistle"]),
        ("voices remove ", ["zzmine"]),
        ("completions z", ["zsh"]),
        ("synth -m ./", [":files"]),
        ("speak -o ", [":files"]),
        ("synth --lexicon ", [":files"]),
        ("batch a.csv ", [":files"]),
        ("batch a.csv --join ", [":files"]),
    ],
)
def test_what_is_offered_follows_from_the_line(tts, line, offered):
    result = tts("completions", "--complete", "--", *line.split(" "))
    assert (result.status, result.err) == (0, "")
    assert [answer.split("\t")[0] for answer in result.out.splitlines()] == offered


def test_a_command_is_offered_with_its_whole_summary(tts):
    answer = tts("completions", "--complete", "--", "doc").out
    assert answer == "doctor\tCheck this install, and say how to mend what is lacking.\n"


def test_other_commands_do_not_import_the_completers():
    code = "import sys; import tts_cli.main, tts_cli.commands.synth; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"click.shell_completion", "tts_cli.commands.completers"} & set(modules)


@pytest.mark.parametrize(
    "command",
    [
        "completions --complete -- synth -v a",
        "batch prompts.txt -o out --join a.mp3 --dry-run",
        "models",
        "serve -h",
    ],
)
def test_nothing_heavy_is_imported(command):
    Path("prompts.txt").write_text("Hi.")
    code = "import sys; from tts_cli.main import run; assert run(sys.argv[1:]) == 0; print(*sys.modules)"
    modules = subprocess.check_output(
        [sys.executable, "-c", code, *command.split()], errors="replace"
    ).split()
    assert not {"torch", "onnxruntime", "numpy", "engines.storage.download"} & set(modules)
