"""A report while it is being written."""

from footnoted.models.base import Model
from footnoted.models.verification import Claim

OPENING = "answer"  # the id of the section that opens a report, or is the whole of a short one


class Section(Model):
    """Markdown without its heading. It cites passages as `[@ID]`, numbered only at rendering."""

    id: str
    heading: str
    text: str
    claims: list[Claim] | None = None  # in the order of the text; None until it is checked
