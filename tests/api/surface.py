"""Everything that users may rely on, as a list of facts, one to a line.

A fact is worded so that an addition leaves it true: each parameter, option and field has a line of
its own. What a caller must supply is one line for the whole, so a new requirement changes it.

At a release, save the facts with: python -m tests.api.surface > tests/api/released/VERSION.txt
"""

import asyncio
import inspect
import tempfile
from enum import Enum
from pathlib import Path

from pydantic import BaseModel, TypeAdapter
from temporalio import activity, workflow
from typer.main import get_command

import footnoted
import footnoted.workflow
import worker
from footnoted.cli import app, terminal
from footnoted.client.backend import ClientBackend
from footnoted.gateway.app import create_app
from footnoted.gateway.keys import Keys
from footnoted.gateway.mcp import Tools
from footnoted.models.control import PlanDecision, PlanReview
from footnoted.models.evidence import Passage
from footnoted.models.profile import Asked, Profile
from footnoted.sources import backend_names
from footnoted.sources.backends import base
from footnoted.store import RunRecord
from footnoted.store.sessions import SessionRecord
from footnoted.temporal.embedded.program import ProgramSettings
from footnoted.temporal.replay.timeline import Span
from tests.support.research import job_for
from workflows.sandbox import WORKFLOWS

FOR_BACK_ENDS = "Backend Hit Query Results SearchFailed Busy Throttled Unavailable Unreadable"
RETURNED = (PlanDecision, PlanReview, Passage, Profile, Asked, RunRecord, SessionRecord, Span)


def facts():
    return sorted(asyncio.run(_facts()))


async def _facts():
    with tempfile.TemporaryDirectory() as home:
        async with ClientBackend.open(footnoted.Settings(home=Path(home))) as backend:
            client = footnoted.ResearchClient(backend)
            return {
                *python(client),
                *command("footnoted", get_command(app)),
                *settings(),
                *routes(create_app(backend, Keys(None))),
                *members("mcp", Tools),
                *temporal(),
            }


def python(client):
    for name in footnoted.__all__:
        yield from exported(f"footnoted.{name}", getattr(footnoted, name))
    for name in footnoted.workflow.__all__:
        yield from exported(f"footnoted.workflow.{name}", getattr(footnoted.workflow, name))
    for name in FOR_BACK_ENDS.split():
        yield from exported(f"{base.__name__}.{name}", getattr(base, name))
    for name in ("inert", "one_line"):  # client.py, the example program, imports them.
        yield from exported(f"{terminal.__name__}.{name}", getattr(terminal, name))
    record = client.backend.store.runs.admit(job_for(), "queue", once=False, limit=None)
    for name, value in {"client": client, "run": footnoted.Run(client.backend, record)}.items():
        yield from (f"{name}.{key}" for key in vars(value) if not key.startswith("_"))
    yield from members("client.profile", type(client.profile))
    yield from members("client.sessions", type(client.sessions))
    for model in RETURNED:
        yield from exported(model.__name__, model)


def exported(name, value):
    yield name
    if inspect.isfunction(value):
        yield from signature(name, value)
    elif issubclass(value, Exception):
        yield from (f"{name} is a {parent.__name__}" for parent in value.__mro__[1:-2])
    elif issubclass(value, Enum):
        yield from (f"{name}.{member.name} = {member.value}" for member in value)
    elif value is footnoted.Settings:
        yield from signature(f"{name}.load", value.load)
    elif issubclass(value, BaseModel):
        schema = TypeAdapter(value).json_schema(mode="serialization")
        yield from fields(name, schema, schema.get("$defs", {}))
        required = [key for key, field in value.model_fields.items() if field.is_required()]
        yield f"{name} requires {required}"
    else:
        yield from signature(name, value)
        yield from members(name, value)


def members(name, owner):
    for key, member in inspect.getmembers(owner):
        if not key.startswith("_"):
            yield f"{name}.{key}"
            if callable(member):
                yield from signature(f"{name}.{key}", member)


def signature(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(parameters):
        shown = parameter.replace(annotation=parameter.empty)
        positional = parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        # Defaults that list an enum's members grow with it.
        text = shown.name if isinstance(shown.default, tuple) else str(shown)
        yield f"{name} takes {text}" + f" at {place}" * positional
    single = (p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL))
    yield f"{name} requires {[p.name for p in single if p.default is p.empty]}"
    if inspect.iscoroutinefunction(function):
        yield f"{name} is a coroutine"


def fields(path, schema, definitions, seen=()):
    """The path and type of each field of a JSON Schema, whatever its classes are called."""
    if reference := schema.get("$ref"):
        if reference not in seen:
            target = definitions[reference.rpartition("/")[2]]
            yield from fields(path, target, definitions, (*seen, reference))
        return
    if "type" in schema:
        yield f"{path} may be {schema['type']}"
    yield from (f"{path} may be {value!r}" for value in schema.get("enum", ()))
    for option in schema.get("anyOf", ()):
        yield from fields(path, option, definitions, seen)
    if "items" in schema:
        yield from fields(f"{path}[]", schema["items"], definitions, seen)
    for key, field in schema.get("properties", {}).items():
        yield from fields(f"{path}.{key}", field, definitions, seen)


def command(path, typed):
    yield f"$ {path} requires {[p.name for p in typed.params if p.required]}"
    for parameter in typed.params:
        flag = getattr(parameter, "is_flag", False)
        form = " VALUE" * (not flag) + "..." * parameter.multiple
        for option in (*parameter.opts, *parameter.secondary_opts):
            yield f"$ {path} {option}{form}" if option.startswith("-") else f"$ {path} <{option}>"
    for name, inner in getattr(typed, "commands", {}).items():
        yield from command(f"{path} {name}", inner)


def settings():
    for name, field in (footnoted.Settings.model_fields | ProgramSettings.model_fields).items():
        aliases = field.validation_alias.choices if field.validation_alias else []
        yield from (f"setting {alias}" for alias in [f"FOOTNOTED_{name.upper()}", *aliases])
    yield from (f"back end {name}" for name in backend_names())


def routes(http):
    document = http.openapi()
    definitions = document["components"]["schemas"]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            parameters = operation.get("parameters", ())
            yield from (f"{route} takes {p['name']} in the {p['in']}" for p in parameters)
            yield f"{route} requires {sorted(p['name'] for p in parameters if p['required'])}"
            yield from (f"{route} gives {s}" for s in operation["responses"] if s.startswith("2"))
            if body := operation.get("requestBody"):
                schema = next(iter(body["content"].values()))["schema"]
                yield from fields(f"{route} body", schema, definitions)
    # The OpenAPI document leaves these out.
    for name in ("metrics", "stream_over_websocket"):
        yield f"route {http.url_path_for(name)}"


def temporal():
    for definition in map(workflow._Definition.must_from_class, WORKFLOWS):
        yield f"workflow {definition.name}"
        for kind in ("signals", "updates", "queries"):
            yield from (f"workflow {definition.name} {kind} {n}" for n in getattr(definition, kind))
    for group in worker.GROUPS:
        defined = filter(None, map(activity._Definition.from_callable, vars(group).values()))
        yield from (f"activity {definition.name}" for definition in defined)


if __name__ == "__main__":
    print("\n".join(facts()))
