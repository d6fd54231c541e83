"""The best judge that needs no provider."""

from functools import partial
from importlib.util import find_spec

from footnoted.errors import UsageError
from footnoted.settings import Settings
from footnoted.settings.verification import DEFAULT_NLI_MODEL
from footnoted.verification.entailment import score
from footnoted.verification.judge import Judge
from footnoted.verification.nli import NliJudge
from footnoted.verification.rules import RulesJudge


def local_judge(settings: Settings) -> Judge:
    if settings.nli_model.lower() == "off" and settings.judge == "nli":
        raise UsageError("The nli judge needs a model, but FOOTNOTED_NLI_MODEL is off.")
    if settings.judge == "rules" or settings.nli_model.lower() == "off":
        return RulesJudge()
    if find_spec("sentence_transformers"):
        return NliJudge(partial(score, settings.nli_model, settings.nli_dtype))
    if settings.judge == "nli" or settings.nli_model != DEFAULT_NLI_MODEL:
        raise UsageError(
            'The nli judge needs the `models` extra. In the checkout: pip install ".[models]"'
        )
    return RulesJudge()
