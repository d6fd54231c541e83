"""What the operator has set up, which is all that a request may choose from."""

from footnoted.errors import UsageError
from footnoted.models.request import SearchScope
from footnoted.settings import Settings
from footnoted.sources.choice import DOCS, choose
from footnoted.sources.uploads import EXTENSIONS


def models_offered(settings: Settings) -> list[str]:
    named = (settings.llm_model, settings.llm_small_model, *settings.llm_allowed_models)
    return list(dict.fromkeys(filter(None, named)))


def check_model(model: str | None, settings: Settings) -> None:
    if model and model not in (models := models_offered(settings)):
        raise UsageError(f"Invalid model (allowed: {', '.join(models) or 'none'})")


def uploads_offered(settings: Settings) -> dict[str, object]:
    """A file with none of the extensions is accepted too, if its content is of such a kind."""
    return {
        "max_file_bytes": settings.upload_max_bytes,
        "max_files": settings.uploads_per_key,
        "max_total_bytes": settings.upload_bytes_per_key,
        "unused_seconds": settings.upload_seconds,
        "extensions": EXTENSIONS,
    }


def search_offered(settings: Settings, scope: SearchScope | None = None) -> list[str]:
    """Return the back ends that a scope would use, or with no scope, all that any scope would."""
    choice = choose(scope or SearchScope(search_type="academic"), settings)
    return [*choice.web, *([DOCS] if choice.docs or (settings.docs and not scope) else [])]
