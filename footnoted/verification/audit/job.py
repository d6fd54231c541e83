"""Preparing an audit: its job, the files it links, and claims that cite whole documents."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from footnoted.documents.content import Unreadable
from footnoted.errors import UsageError
from footnoted.evidence.passages import split
from footnoted.jobs.options import run_key
from footnoted.jobs.presets import resolve
from footnoted.models.evidence import Document, Passage
from footnoted.models.request import Audited, Job, ResearchRequest
from footnoted.models.verification import CandidateClaim
from footnoted.settings import Settings
from footnoted.sources.folders.files import read_file
from footnoted.text.language import detect
from footnoted.verification.audit.links import LinkedText
from footnoted.verification.claims import find_claims
from footnoted.verification.shortlist import Shortlist

# The report and all of its verdicts must fit one of Temporal's payloads.
MAX_BYTES, MAX_CLAIMS, MAX_LINKS = 300_000, 800, 500
PASSAGES_PER_SOURCE = 3
# Only these types of file are read, because a stranger's report may link any file, and whatever is
# read goes to the model.
_DOCUMENTS = (
    *(".md", ".markdown", ".txt", ".rst", ".html", ".htm", ".pdf", ".csv"),
    *(".docx", ".xlsx", ".pptx", ".odt", ".rtf", ".epub", ".eml", ".ipynb"),
)
# An assistant's report often keeps its remarks on what it will look up next. Such a remark is one
# clause with no figure, so a sentence that goes on to state something is still checked.
_NARRATION = re.compile(
    r"(?:(?:now|next|first),? )?(?:let me|let['’]s|i['’]ll|i will|i need to) (?:(?:now|also) )?"
    r"(?:search|look|check|find|try|fetch|read|verify|research)\b[^\d,;:–—]*"
    r"|(?:现在|接下来|首先)?，?(?:让我|我来|我将|我需要|我再)\w{0,3}?(?:搜索|检索|查)[^\d，；：—]*",
    re.IGNORECASE,
)


def audit_job(path: Path, request: ResearchRequest, settings: Settings, id: str) -> Job:
    """Build the job that audits a report. Raises `UsageError` if the report can't be audited."""
    too_long = "Split it, and audit each part."
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is larger than {MAX_BYTES // 1000} kB. {too_long}")
        document = read_file(path.resolve())
    except OSError as error:
        raise UsageError(f"Can't read {path}: {error.strerror}.") from None
    except Unreadable as error:
        raise UsageError(f"Can't read {path}: {error}.") from None
    report = Audited(url=document.source.url, text=document.text)
    linked = LinkedText(report.text, report.url)
    fence = linked.open_fence and (
        f"The code fence that begins “{linked.open_fence}” is never closed, so all that follows it "
        "is taken for code, and is not checked."
    )
    if fence and not linked.urls:
        raise UsageError(f"{path} has no link outside code. {fence} Close the fence.")
    if not linked.urls:
        raise UsageError(f"{path} links no source, so there is nothing to check it against.")
    if len(linked.urls) > MAX_LINKS or len(find_claims(linked.text)) > MAX_CLAIMS:
        raise UsageError(f"{path} has over {MAX_CLAIMS} claims or {MAX_LINKS} links. {too_long}")
    job = resolve(request, settings, id=id, key=run_key(id))
    one_round = {"min_iterations": 1, "max_iterations": 1}
    about = {"language": detect(linked.text), "warnings": [*job.warnings, *filter(None, [fence])]}
    return job.model_copy(update={"audit": report, **about, **one_round})


def read_linked_file(url: str) -> Document:
    """Read a local document that the report links. Raises `Unreadable` if that fails."""
    path = Path(url2pathname(urlsplit(url).path))
    if "\0" in str(path) or path.resolve().suffix.lower() not in _DOCUMENTS:
        raise Unreadable("not a document")
    document = read_file(path)
    return document.model_copy(update={"source": document.source.model_copy(update={"url": url})})


def claims_and_passages(
    linked: LinkedText, documents: Mapping[str, Document]
) -> tuple[list[CandidateClaim], list[Passage]]:
    """Return the report's claims and the passages of the documents that it links.

    A link names a whole document, so a claim is taken to cite the passages that match it best.
    """
    passages = {
        str(n): split(documents[url]) for n, url in enumerate(linked.urls) if url in documents
    }
    shortlists = {link: Shortlist(cut) for link, cut in passages.items()}

    def nearest(claim: CandidateClaim, links: Sequence[str]) -> list[str]:
        live = [link for link in links if link in passages]
        each = PASSAGES_PER_SOURCE if len(live) < 3 else 1
        query = f"{claim.text} {claim.context}"
        # If no word matches, as across languages, the top of the page is the best guess.
        best = (shortlists[n].bearing_on(query, each) or passages[n][:each] for n in live)
        return list(dict.fromkeys(passage.id for group in best for passage in group))

    claims = [
        claim.model_copy(
            update={"cited": nearest(claim, claim.cited), "nearby": nearest(claim, claim.nearby)}
        )
        for claim in find_claims(linked.text)
        if claim.cited or not _NARRATION.fullmatch(claim.text)
    ]
    return claims, [passage for cut in passages.values() for passage in cut]
