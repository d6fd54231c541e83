"""What a provider's error means, judged by its status and body and never by the model's name."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from footnoted.llm.faults import (
    FieldRefused,
    ModelFault,
    Moderated,
    Overflow,
    RateLimited,
    SettingsFault,
    Unexplained,
)
from footnoted.network import retry_after

_OVERFLOW = (
    r"context[ _](length|size|window)|request too large|prompt is too long|too many tokens"
    r"|input (length|token count|is too long)|maximum (model|prompt) length|reduce the length"
)
_CONTEXT = r"(?:n_ctx|maximum context length is|context size|tokens >)\W{0,4}(\d{3,8})"
_MODERATED = (
    r"data_?inspection_?failed|content[ _](filter|policy|management)|content exists risk"
    r"|moderation|flagged|inappropriate content|prohibited_content"
)
_NO_CREDIT = (
    r"insufficient[ _](quota|balance|credits)|arrearage|credit[ _]balance|(spend|usage)_limit"
    r"|billing_hard_limit|perday"
)
# DashScope reports its tokens-per-minute throttle as `insufficient_quota`, which is also OpenAI's
# code for an account with no credit.
_ONLY_A_THROTTLE = r"aliyun|alibabacloud|allocated quota|throttling"
_BAD_KEY = r"api[ _-]?key.{0,20}(invalid|not valid|expired)|(invalid|incorrect)[ _]api[ _-]?key"
_NO_MODEL = (
    r"model_not_found|(unknown|invalid|no such|not a valid) model"
    r"|model\b.{0,80}\b(not found|not exist)"
)
_DELAY = r"(?:retrydelay|(?:try again|retry) in)\W{0,4}(\d+(?:\.\d+)?)(ms|s)\b"
# Providers' error messages may refer to a field by these other words.
_ALIASES = {
    "response_format": r"|json_schema|json_object|json mode|structured outputs?|response_?schema"
    r"|output_config\.format|output_format",
    "stream_options": r"|include_usage",
    "system": r"(?=['\"]| role| message| prompt| instruction)|developer instruction|roles",
}
_TOO_LARGE = r"too large|at most|range of|less than|exceed|maximum (value|allowed)|<="
_ADVICE = {
    "key_refused": "The provider refused the key. Set FOOTNOTED_LLM_API_KEY, or the header that it "
    "wants in FOOTNOTED_LLM_EXTRA_HEADERS.",
    "no_credit": "The account has no credit left. Top it up, or change FOOTNOTED_LLM_API_KEY.",
    "no_model": 'The provider has no model "{model}". Change {setting}.',
    "no_endpoint": '"{model}" was not found. Check FOOTNOTED_LLM_BASE_URL and {setting}.',
    "model_forbidden": 'The key may not use "{model}". Check FOOTNOTED_LLM_API_KEY and {setting}.',
    "proxy_refused": "The proxy refused the call. Check HTTPS_PROXY.",
}


@dataclass(frozen=True)
class Refusal:
    status: int
    body: Any  # JSON of any shape, or text, with the API key removed
    headers: Mapping[str, str]
    host: str

    def fault(self, model: str, setting: str, fields: Iterable[str]) -> ModelFault:
        """Return the fault that this refusal stands for.

        `setting` is the name of the setting that chose `model`. `fields` are the request's optional
        fields, which can be dropped if the provider refuses them.
        """
        status, said = self.status, f"The model answered HTTP {self.status}: {self._message}"
        # Some gateways pass an overflow on with one of these statuses.
        if status in (200, 500) and self._says(_OVERFLOW):
            return self._overflow(said)
        if status >= 500 or status in (408, 409):
            return ModelFault(said, transient=True, seconds=self._delay())
        if code := self._wrong_setting():
            advice = _ADVICE[code].format(model=model, setting=setting)
            return SettingsFault(f"{advice} {said}", code=code, model=model, setting=setting)
        if status == 413 or self._says("request too large" if status == 429 else _OVERFLOW):
            return self._overflow(said)
        if status == 429:
            return RateLimited(said, self._delay())
        if self.is_moderation:
            return Moderated(said, code="moderated")
        if status < 300:
            return ModelFault(f"{said} Check FOOTNOTED_LLM_BASE_URL.", transient=True)
        if field := self._named(fields):
            return FieldRefused(said, field, too_large=bool(self._says(_TOO_LARGE)))
        return Unexplained(said)

    @property
    def is_moderation(self) -> bool:
        return bool(self._says(_MODERATED))

    def _wrong_setting(self) -> str | None:
        """Return the code of the advice to give, if only a person can end this refusal."""
        status = self.status
        throttle = status == 429 and re.search(_ONLY_A_THROTTLE, self.host + self._text)
        if status == 401 or self._says(_BAD_KEY):
            return "key_refused"
        if status == 402 or (self._says(_NO_CREDIT) and not throttle):
            return "no_credit"
        if status >= 400 and status != 429 and self._says(_NO_MODEL):
            return "no_model"
        if status in (404, 405) or 300 <= status < 400:
            return "no_endpoint"
        if status == 403 and not self.is_moderation:
            return "model_forbidden"
        return "proxy_refused" if status == 407 else None

    def _overflow(self, said: str) -> Overflow:
        context = self._says(_CONTEXT)
        return Overflow(said, int(context[1]) if context else None)

    def _named(self, fields: Iterable[str]) -> str | None:
        """Return the field that the error's `param` names, or else the first one in its message."""
        text = f"{error_in(self.body).get('param') or ''} {self._text}"
        places = {
            found.start(): field
            for field in fields
            if (found := re.search(rf"\b({re.escape(field)}{_ALIASES.get(field, '')})\b", text))
        }
        return places[min(places)] if places else None

    def _delay(self) -> float | None:
        with suppress(KeyError, ValueError):
            return float(self.headers["retry-after-ms"]) / 1000
        if (seconds := retry_after(self.headers)) is not None:
            return seconds
        found = self._says(_DELAY)
        return float(found[1]) / (1000 if found[2] == "ms" else 1) if found else None

    def _says(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self._text)

    @property
    def _text(self) -> str:
        return str(self.body)[:4000].lower()

    @property
    def _message(self) -> str:
        message = str(error_in(self.body).get("message") or self.body)
        return "".join(filter(str.isprintable, " ".join(message[:300].split())))


def error_in(body: Any) -> dict[str, Any]:
    """Return the error's fields, which may be in an array, under `error`, or at the top."""
    body = body[0] if isinstance(body, list) and body else body
    body = body.get("error") or body if isinstance(body, dict) else body
    return body if isinstance(body, dict) else {"message": body}
