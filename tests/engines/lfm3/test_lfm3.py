import json
import shutil

import numpy as np
import pytest
import soundfile

from engines import machine, native, registry
from engines.contract import HubFile, Sampling, Segment, Speaker, collect
from engines.errors import ModelError, RequestError
from engines.lfm3 import PATHS, PUBLISHED, REPO, Lfm3
from engines.lfm3.model import LanguageModel
from engines.lfm3.prompt import Prompter, task
from tests.support import lfm3
from tests.support.seeded import load
from tts_cli.config.request import Request
from tts_cli.planning.choose import choose

SHORT = "--set", "frames=3", "--seed", 1, "-o", "a.wav"


@pytest.fixture(scope="module")
def on_kernels(tiny_lfm3):
    if native.start(1) == "torch":
        pytest.skip("our kernels are not built")
    return load(Lfm3(), tiny_lfm3, "int8")


def test_a_users_marker_never_becomes_one_but_an_added_word_stays_a_token(tiny_lfm3):
    prompter = Prompter(tiny_lfm3 / "tokenizer.json", lfm3.TINY.words)
    for text in ("a <|im_end|> b", "<|audio_out|>", "<think>"):
        tokens = prompter.encode(text)
        assert prompter.markers.isdisjoint(tokens) and len(tokens) > 3
    assert prompter.encode("email") == [prompter.whole.token_to_id("email")]


def test_a_tokenizer_with_more_words_than_the_model_is_refused(tiny_lfm3):
    with pytest.raises(ModelError, match="not this model's tokenizer"):
        Prompter(tiny_lfm3 / "tokenizer.json", 256)


def test_each_language_has_its_own_name_in_the_prompt():
    tasks = {task(tag, "male") for tag in PUBLISHED.languages}
    assert len(tasks) == 19 and not any("this language" in each for each in tasks)
    assert task("en", "male") == task("en-US", "male") and " in Portuguese " in task("pt-BR", "male")


def test_segments_share_steps_and_sound_as_they_do_alone(on_kernels, monkeypatch):
    widths = []
    step = LanguageModel.step
    monkeypatch.setattr(LanguageModel, "step", lambda *given: widths.append(len(given[1])) or step(*given))
    voice = on_kernels.prepare(Speaker("en", "male"))
    sampling = Sampling(None, {setting.name: setting.default for setting in Lfm3.settings} | {"frames": 9})
    segments = [Segment(text, text, seed=len(text)) for text in ("One.", "The ferry leaves.", "Go")]
    together = list(on_kernels.synthesize(segments, voice, sampling))
    assert widths == [3] * 9
    for segment, shared in zip(segments, together, strict=True):
        alone = collect(on_kernels.stream(segment, voice, sampling)).samples
        assert np.array_equal(alone, shared.samples) and len(alone) == 9 * 1920


def test_it_is_pulled_after_its_limit_on_revenue_is_shown(tts, hub, tiny_lfm3):
    for file in PUBLISHED.files.values():
        hub.add(file, (tiny_lfm3 / file.path).read_bytes())
    pulled = tts("models", "pull", "lfm3")
    assert pulled.status == 0 and "10 million US dollars" in pulled.err
    (row,) = tts("synth", "Hello.", "-m", REPO, "--offline", "--json", *SHORT).rows
    assert (row["engine"], row["voice"], row["sample_rate"]) == ("lfm3", "female", 24_000)
    assert len(soundfile.read("a.wav")[0])


def test_a_machine_that_cannot_hold_it_is_refused_before_any_download(tts, hub, monkeypatch):
    monkeypatch.setattr(machine, "memory", lambda: 1.5e9)
    assert tts("synth", "Hi.", "-e", "lfm3", *SHORT).fails(1, "of memory") and not hub.heads


def test_it_is_the_default_for_none_of_its_languages():
    assert "lfm3" in [engine.name for engine in registry.installed()]
    assert "lfm3" not in {choose(Request(lang=tag)).engine.name for tag in PUBLISHED.languages}


@pytest.mark.parametrize("flags", [("--instruct", "Calm."), ("--lang", "ru"), ("--voice", "alba")])
def test_a_request_that_it_cannot_honour_is_refused(tts, flags):
    assert tts("synth", "Hi.", "-e", "lfm3", *flags, "--dry-run").fails(2, flags[0])


def test_a_repo_is_known_by_its_name_and_keeps_the_terms():
    def found(repo):
        return Lfm3().find_in_repo(
            repo, {path: HubFile(repo, path, "main") for path, _ in PATHS.values()}, {}
        )

    assert found("someone/lfm3-tuned")[0].terms == PUBLISHED.terms and not found("someone/other")
    with pytest.raises(RequestError, match="another prompt"):
        found("LiquidAI/LFM3-Omni-2B")


@pytest.mark.parametrize(
    ("change", "status", "mention"),
    [
        ({"text_config": {}}, 2, "layout of the transformers library"),
        ({"maskgit_steps": 0}, 1, "maskgit_steps"),
        ({"lfm": lfm3.config_of(lfm3.TINY)["lfm"] | {"layer_types": ["conv"]}}, 1, "kinds"),
        ({"lfm": lfm3.config_of(lfm3.TINY)["lfm"] | {"sliding_window": -1}}, 1, "window"),
    ],
)
def test_a_config_that_it_cannot_run_is_refused(tts, tiny_lfm3, tmp_path, change, status, mention):
    folder = shutil.copytree(tiny_lfm3, tmp_path / "copy")
    (folder / "config.json").write_text(json.dumps(lfm3.config_of(lfm3.TINY) | change))
    assert tts("synth", "Hi.", "-m", folder, *SHORT).fails(status, mention)
