"""The base of every model, and one way to word a validation error."""

from pydantic import BaseModel, ConfigDict, ValidationError


class Model(BaseModel):
    model_config = ConfigDict(frozen=True)


def explain(error: ValidationError) -> str:
    """Name each wrong field and its fault, on one line."""
    return "; ".join(
        f"{'.'.join(map(str, e['loc'])) or 'input'}: {e['msg'].removeprefix('Value error, ')}"
        for e in error.errors()
    )
