"""The best judge that needs no provider."""

from footnoted.settings import Settings
from footnoted.verification.judge import Judge
from footnoted.verification.rules import RulesJudge


def local_judge(settings: Settings) -> Judge:
    return RulesJudge()
