"""What a plug-in's `rank` and `yields` win it."""

import pytest

from engines import registry
from engines.contract import Engine, Model, Voice
from engines.errors import RequestError
from tts_cli.config.request import Request
from tts_cli.planning.choose import choose


class PlugIn(Engine):
    name = "plug"

    def __init__(self, rank, yields):
        self.rank = rank
        self.yields = yields

    def models(self):
        return [Model("plug", ("en", "pl"), "MIT", {}, (Voice("alba", "en"),), frozenset({"instruct"}))]

    def load(self, model, files, runtime):
        raise NotImplementedError


def winner(plug_in, **flags):
    engines = sorted([*registry.installed(), plug_in], key=lambda engine: engine.rank)
    return choose(Request(**flags), engines=engines).engine.name


def test_the_lowest_rank_that_can_serve_wins():
    assert winner(PlugIn(5, False)) == "plug" and winner(PlugIn(15, False)) == "pocket"
    assert winner(PlugIn(15, False), lang="pl") == "plug"


def test_after_the_engine_that_a_flag_means_come_only_those_that_yield():
    assert winner(PlugIn(5, True), instruct="Calm") == "qwen3"
    assert winner(PlugIn(5, True), instruct="Calm", lang="pl") == "plug"
    with pytest.raises(RequestError, match="qwen3 does not speak"):
        winner(PlugIn(5, False), instruct="Calm", lang="pl")


def test_one_that_yields_leaves_a_shared_name_to_the_other():
    assert winner(PlugIn(5, True), voice="alba") == "pocket"
    with pytest.raises(RequestError, match="plug:alba or pocket:alba"):
        winner(PlugIn(5, False), voice="alba")
