"""What the operator has set up, which is all that a request may choose from."""

from footnoted.models.request import SearchScope
from footnoted.settings import Settings
from footnoted.sources.choice import DOCS, choose


def models_offered(settings: Settings) -> list[str]:
    named = (settings.llm_model, settings.llm_small_model, *settings.llm_allowed_models)
    return list(dict.fromkeys(filter(None, named)))


def search_offered(settings: Settings, scope: SearchScope | None = None) -> list[str]:
    """Return the back ends that a scope would use, or with no scope, all that any scope would."""
    choice = choose(scope or SearchScope(search_type="academic"), settings)
    return [*choice.web, *([DOCS] if choice.docs or (settings.docs and not scope) else [])]
