"""What was read of a run's folders, what was not, and which of that the report must name."""

from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from footnoted.documents.content import one_line
from footnoted.evidence.unread import not_read, partly_read
from footnoted.models.caveat import Caveat
from footnoted.models.evidence import FileCounts, Gathered, Skipped
from footnoted.sources.folders.files import Listing, name_within
from footnoted.text.tokens import tokens

# The lists of files are capped because they are sent in events and in the result.
_MAX_SKIPPED, _MAX_NAMED, _MAX_AT_HEAD = 100, 10, 5
_OTHER_KIND = "pictures, programs and data files are not read"


def coverage(listing: Listing, roots: list[Path], question: str) -> Gathered:
    """Describe the folders, in a `Gathered` that has no documents yet."""
    others = [one_line(name_within(roots, path)) for path in listing.other_kinds]
    warnings = []
    if listing.skipped:
        warnings.append(f"{_files(len(listing.skipped))} could not be read.")
    if len(listing.skipped) > _MAX_SKIPPED:
        warnings.append(f"Only the first {_MAX_SKIPPED} unreadable files are listed.")
    if others:
        named = ", ".join(others[:_MAX_NAMED] + ["…"] * (len(others) > _MAX_NAMED))
        warnings.append(f"Left out {_files(len(others))} ({named}): {_OTHER_KIND}.")
    warnings += [partly_read(source).text for source in listing.partly_read[:_MAX_SKIPPED]]
    if not listing.files:
        warnings.append(f"There is no readable document in {one_line(', '.join(map(str, roots)))}.")
    return Gathered(
        skipped=listing.skipped[:_MAX_SKIPPED],
        warnings=warnings,
        caveats=_at_head(listing, roots, others, question),
        files=FileCounts(indexed=len(listing.files), unreadable=len(listing.skipped)),
        answered=any(root.exists() for root in roots),
    )


def _at_head(listing: Listing, roots: list[Path], others: list[str], question: str) -> list[Caveat]:
    """Name the unread files that could bear on the answer, the likeliest first.

    Nothing is known of an unread document, so each one could. A picture, a program or a partly read
    file is named if its name shares a word with the question. So is a partly read file among very
    few, and the search adds those that it finds.
    """
    asked = set(tokens(question))

    def shared(name: str) -> int:
        return len(asked.intersection(tokens(name.rpartition(".")[0] or name)))

    found = []
    for skipped in listing.skipped:
        name = one_line(name_within(roots, Path(url2pathname(urlsplit(skipped.url).path))))
        found.append((shared(name), not_read(name, skipped)))
    for path, name in zip(listing.other_kinds, others, strict=True):
        if count := shared(name):
            found.append((count, not_read(name, Skipped(url=path.as_uri(), reason=_OTHER_KIND))))
    for source in listing.partly_read:
        if (count := shared(source.file_name)) or len(listing.files) <= _MAX_AT_HEAD:
            found.append((count, partly_read(source)))
    likeliest = [caveat for _, caveat in sorted(found, key=lambda pair: -pair[0])]
    if (more := len(likeliest) - _MAX_AT_HEAD) > 0:
        text = f"The report names only {_MAX_AT_HEAD} of the files that were not read."
        return [*likeliest[:_MAX_AT_HEAD], Caveat(text=text, kind="unread", subject=f"… (+{more})")]
    return likeliest


def _files(count: int) -> str:
    return "1 file" if count == 1 else f"{count:,} files"
