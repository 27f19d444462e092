"""Choose the model that --enhance and --denoise use."""

from engines.enhancement import Enhancer
from engines.registry import ENHANCERS
from tts_cli.planning.auxiliary import Auxiliary


class EnhancerChoice(Auxiliary[Enhancer]):
    registry = ENHANCERS
    remedy = "Give {}, or a folder laid out as its repo."


listed = EnhancerChoice.listed
choose_enhancer = EnhancerChoice.choose
find = EnhancerChoice.find
