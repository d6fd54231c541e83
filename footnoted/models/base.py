"""The base of every model, and what their validation shares."""

from pydantic import BaseModel, ConfigDict, ValidationError


class Model(BaseModel):
    model_config = ConfigDict(frozen=True)


def folded(value: object) -> object:
    """Take a name in any case, and with spaces around it."""
    return value.strip().lower() if isinstance(value, str) else value


def explain(error: ValidationError) -> str:
    """Name each wrong field and its fault, on one line."""
    return "; ".join(
        f"{'.'.join(map(str, e['loc'])) or 'input'}: {e['msg'].removeprefix('Value error, ')}"
        for e in error.errors()
    )
