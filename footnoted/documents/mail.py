"""An email: who wrote it and when, its text, and its attachments."""

import mimetypes
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from email import message_from_bytes
from email.message import EmailMessage
from email.policy import EmailPolicy
from email.utils import parseaddr, parsedate_to_datetime
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any, cast

from w3lib.encoding import html_to_unicode

from footnoted.documents import markup
from footnoted.documents.content import Content, Unreadable, check_text_size, one_line
from footnoted.documents.html import to_markdown
from footnoted.documents.symbols import with_boxes_spelled
from footnoted.models.evidence import Unread

MAX_DEPTH = 10  # of messages within messages
MAX_PARTS = 2000
MAX_ATTACHMENTS = 100
_MAX_HEADER_CHARACTERS = 4000
_MAX_QUOTE_LEVELS = 10
_WRAPPED_LINE = 55  # a shorter line was ended by its writer, not by the mail program
_HEADERS = ("From", "To", "Cc", "Date")
_TYPES = {".rst": "text/x-rst", ".ipynb": "application/x-ipynb+json", ".csv": "text/csv"}
_QUOTED = re.compile(r"((?:> ?)*)(.*)")
_COMPARISON = re.compile(r">[=\d]")  # A lone line such as ">5 days" is no quotation.
_ITEM = re.compile(r"( *)([-*•]|\d{1,3}[.)]) +(.*)")
_COLUMNS = re.compile(r"\S(?: {3,}|\t+)\S|\|.*\|")
_TYPED_BOX = re.compile(r"(?<!\S)\[([ xX])\](?=\s)")
# Outlook puts the earlier message under such lines, and does not mark it as a quotation.
_EARLIER = re.compile(
    r"^(?:\\?-{2,} ?(?:Original Message|Forwarded message|Ursprüngliche Nachricht|原始邮件)"
    r"|(?:From|Von|De|发件人) ?[:：].{1,300}"
    r"\s+(?:Sent|Date|Gesendet|Envoyé|Enviado|发送时间) ?[:：])",
    re.MULTILINE | re.IGNORECASE,
)
_FENCE_OR_HEADING = re.compile(r"^(`{3,})[^`\n]*\n.*?(?:^\1`*$|\Z)|^(#{1,6}) ", re.M | re.DOTALL)

Parse = Callable[[bytes, str], Content]


class _Policy(EmailPolicy):
    def header_fetch_parse(self, name: str, value: str) -> Any:
        """Cut a header short, since parsing it takes quadratic time, and survive a broken one."""
        try:
            return super().header_fetch_parse(name, value[:_MAX_HEADER_CHARACTERS])
        except (IndexError, AttributeError, ValueError, TypeError, RecursionError):
            return super().header_fetch_parse("X-Unstructured", value[:_MAX_HEADER_CHARACTERS])


def read_mail(data: bytes, parse: Parse) -> Content:
    """Read a message. `parse(data, content_type)` reads each attachment."""
    return _Reader(parse).read(_message(data), depth=0)


def _message(data: bytes) -> EmailMessage:
    if len(re.findall(rb"(?im)^content-type:", data)) > MAX_PARTS:
        raise Unreadable(f"an email of more than {MAX_PARTS:,} parts")
    if data.startswith((b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf")):
        data = html_to_unicode(None, data)[1].encode()
    try:
        return message_from_bytes(
            data.lstrip(), policy=cast("EmailPolicy[EmailMessage]", _Policy())
        )
    except RecursionError:
        raise Unreadable("the email's parts are nested too deeply") from None


class _Reader:
    def __init__(self, parse: Parse) -> None:
        self._parse = parse
        self._attachments = self._characters = 0

    def read(self, message: EmailMessage, depth: int) -> Content:
        if depth > MAX_DEPTH:
            raise Unreadable(f"messages are nested more than {MAX_DEPTH} deep")
        subject = _header(message, "Subject")
        fields = {name: value for name in _HEADERS if (value := _header(message, name))}
        body: list[str] = []
        attached: list[str] = []
        unread: list[Unread] = []
        for part in _parts(message):
            is_text = part.get_content_type() in (
                "text/plain",
                "text/html",
                "multipart/alternative",
            )
            is_body = is_text and not part.is_attachment() and not part.get_filename()
            name = "the message's text" if is_body else _name(part)
            try:
                if is_body:
                    body.append(_body(part))
                elif not _is_decoration(part):
                    content = self._attachment(part, depth)
                    attached += _section(part, content)
                    unread += [
                        Unread(part=f"{u.part} of {name}", reason=u.reason) for u in content.unread
                    ]
            except Unreadable as error:
                unread.append(Unread(part=name, reason=str(error)))
        lines = [markup.paragraph(f"{name}: {value}") for name, value in fields.items()]
        text = markup.joined([markup.heading(1, subject), *lines, *body, *attached])
        if not text:
            raise Unreadable(unread[0].reason if unread else "it is empty")
        sender = next(filter(None, parseaddr(fields.get("From", ""))), "")
        return Content(
            text,
            title=subject,
            authors=[sender] if sender else [],
            published=_date(fields.get("Date", "")),
            properties={name: value for name, value in fields.items() if name != "Date"},
            unread=unread,
        )

    def _attachment(self, part: EmailMessage, depth: int) -> Content:
        self._attachments += 1
        if self._attachments > MAX_ATTACHMENTS:
            raise Unreadable(f"only the first {MAX_ATTACHMENTS} attachments are read")
        check_text_size(self._characters)
        kind, filename = part.get_content_type(), part.get_filename() or ""
        suffix = PurePosixPath(filename).suffix.lower()
        if "encrypted" in kind or "pkcs7-mime" in kind:
            raise Unreadable("it is encrypted")
        if part.get_content_maintype() in ("image", "audio", "video"):
            raise Unreadable("pictures, sound and video are not read")
        if part.is_multipart():
            return self.read(cast(EmailMessage, part.get_payload(0)), depth + 1)
        if suffix == ".eml":
            return self.read(_message(_bytes(part)), depth + 1)
        # Mail programs often call a file only "application/octet-stream".
        kind = _TYPES.get(suffix) or mimetypes.types_map.get(suffix, kind)
        # Any other message is given as text, so that none can escape the limit on nesting.
        kind = "text/plain" if "rfc822" in kind else kind
        charset = re.sub(r"[^\w-]", "", part.get_content_charset(""))[:30]
        content = self._parse(_bytes(part), f"{kind}; charset={charset}" if charset else kind)
        self._characters += len(content.text)
        check_text_size(self._characters)
        return content


def _header(message: EmailMessage, name: str) -> str:
    return one_line(", ".join(map(str, message.get_all(name, [])[:20])))


def _date(text: str) -> date | None:
    """Return the day on the sender's clock."""
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(text).date()
    return None


def _parts(message: EmailMessage) -> Iterator[EmailMessage]:
    """Yield the texts and attachments. The alternative forms of one text are one part."""
    kind = message.get_content_type()
    if not kind.startswith("multipart/") or kind == "multipart/encrypted":
        yield message
    elif not message.is_multipart():
        # Its boundary is missing, but its text can still be read.
        message.replace_header("Content-Type", "text/plain")
        yield message
    elif kind == "multipart/alternative":
        yield message
        # Apple Mail puts attachments inside the HTML alternative.
        yield from (part for part in _leaves(message) if not _is_alternative(part))
    else:
        for part in message.iter_parts():
            yield from _parts(cast(EmailMessage, part))


def _leaves(message: EmailMessage) -> Iterator[EmailMessage]:
    if message.get_content_maintype() != "multipart":
        yield message
    else:
        for part in message.iter_parts():
            yield from _leaves(cast(EmailMessage, part))


def _is_alternative(part: EmailMessage) -> bool:
    is_text = part.get_content_maintype() == "text" and part.get_content_subtype() != "calendar"
    return is_text and not part.get_filename()


def _is_decoration(part: EmailMessage) -> bool:
    is_embedded = part.get_content_maintype() == "image" and "Content-ID" in part
    # A large embedded picture is a screenshot or a scan, and no logo.
    is_logo = is_embedded and not part.is_attachment() and len(_bytes(part)) < 30_000
    return is_logo or part.get_content_type().endswith("-signature")


def _name(part: EmailMessage) -> str:
    if filename := one_line(part.get_filename() or ""):
        return f"the attachment {filename}"
    kind = part.get_content_type()
    return "the forwarded message" if kind == "message/rfc822" else f"a part of type {kind}"


def _section(part: EmailMessage, content: Content) -> list[str]:
    is_message = part.get_content_type() == "message/rfc822"
    title = "Forwarded message" if is_message else f"Attachment: {part.get_filename() or 'unnamed'}"
    lowered = _FENCE_OR_HEADING.sub(
        lambda found: f"{'#' * min(len(found[2]) + 2, 6)} " if found[2] else found[0], content.text
    )
    scanned = " (read by OCR)" if content.ocr_pages else ""
    stated = {"Status": content.status, "Version": content.version}
    stated |= {} if is_message else content.properties
    card = [f"{name}: {value}" for name, value in stated.items() if value and value not in lowered]
    return [markup.heading(2, title + scanned), *map(markup.paragraph, card), lowered]


def _bytes(part: EmailMessage) -> bytes:
    return cast(bytes, part.get_payload(decode=True) or b"")


def _decoded(part: EmailMessage) -> str:
    text = html_to_unicode(
        f"text/plain; charset={part.get_content_charset('utf-8')}", _bytes(part)
    )[1]
    check_text_size(len(text))
    return text


def _body(message: EmailMessage) -> str:
    """Prefer the HTML form, since only it has tables and struck text, unless it is a stub."""
    forms = [part for part in _leaves(message) if _is_alternative(part)]
    plain = markup.joined(_plain(p) for p in forms if p.get_content_subtype() == "plain")
    try:
        pages = (_decoded(part) for part in forms if part.get_content_subtype() == "html")
        rich = markup.joined(map(to_markdown, pages))
    except Unreadable:
        if not plain:
            raise
        rich = ""
    text = rich if len(rich) * 4 > len(plain) else plain
    if earlier := _EARLIER.search(text):
        return text[: earlier.start()] + _quoted(text[earlier.start() :], 1)
    return text


def _quoted(text: str, level: int) -> str:
    marks = "> " * min(level, _MAX_QUOTE_LEVELS)
    return "\n".join((marks + line).rstrip() for line in text.split("\n")) if text else ""


def _plain(part: EmailMessage) -> str:
    is_flowed = str(part.get_param("format")).lower() == "flowed"
    gap = "" if str(part.get_param("delsp")).lower() == "yes" else " "
    text = _TYPED_BOX.sub(lambda box: "☐" if box[1] == " " else "☒", _decoded(part))
    lines = filter(None, map(_QUOTED.match, with_boxes_spelled(text).splitlines()))
    blocks = []
    for level, run in groupby(lines, key=lambda line: line[1].count(">")):
        quoted = list(run)
        if len(quoted) == 1 and _COMPARISON.match(quoted[0][0]):
            blocks.append(markup.paragraph(quoted[0][0]))
            continue
        groups = groupby((line[2] for line in quoted), key=lambda line: bool(line.strip()))
        texts = (_block(list(group), is_flowed, gap) for has_text, group in groups if has_text)
        blocks.append(_quoted(markup.joined(texts), level))
    return markup.joined(blocks)


def _block(lines: list[str], is_flowed: bool, gap: str) -> str:
    """Undo the wrapping of some lines. Columns that are aligned by spaces stay as they are."""
    if sum(bool(_COLUMNS.search(line)) for line in lines) > 1:
        return markup.code("\n".join(lines))
    joined: list[list[str]] = []
    is_wrapped = False
    for line in lines:
        is_new = not is_flowed and (_ITEM.match(line) or re.match(r"[\w-]+: ", line))
        if is_wrapped and not is_new:
            joined[-1].append(line.removesuffix(" "))
        else:
            joined.append([line.removesuffix(" ")])
        is_wrapped = (
            line.endswith(" ") and line != "-- " if is_flowed else len(line) >= _WRAPPED_LINE
        )
    return markup.joined(
        ("\n" if is_list else "\n\n").join(map(_item if is_list else markup.paragraph, texts))
        for is_list, texts in groupby(map(gap.join, joined), lambda text: bool(_ITEM.match(text)))
    )


def _item(text: str) -> str:
    indent, marker, words = _ITEM.findall(text)[0]
    return markup.item(words, marker if marker[0].isdigit() else "-", min(len(indent) // 4, 6))
