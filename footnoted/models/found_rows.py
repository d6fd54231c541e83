"""The rows that research finds for a table, and the steps in which it finds them."""

from footnoted.models.base import Model
from footnoted.models.caveat import Caveat
from footnoted.models.columns import Row
from footnoted.models.evidence import Skipped
from footnoted.models.steps import Step


class FoundRows(Model):
    """The list as it stands after a turn. It is kept in the store."""

    rows: list[Row] = []
    heading: str = ""  # what the rows are
    wanted: int = 0  # how many the topic asks for, if it says
    is_cut: bool = False  # There are more than the table, or the last reply, had room for.
    each_file: bool = False  # Every file of the run's folders is a row, and `rows` is empty.
    by_rules: bool = False  # No model chose them.
    list_title: str = ""  # the document whose list or table the rules took


class ListRowsStep(Step):
    reading: str | None = None  # None if the search found nothing
    found: str | None = None  # the `FoundRows` of the turn before
    tried: list[str] = []  # queries
    turns_left: int = 0


class ListedRows(Model):
    found: str
    count: int
    notebook: str  # It tells the next search what has been read.
    queries: list[str] = []
    is_cut: bool = False
    is_settled: bool = False  # No further reading can change the list.


class KeepRowsStep(Step):
    found: str | None = None


class KeptRows(Model):
    count: int
    heading: str = ""
    skipped: list[Skipped] = []
    caveats: list[Caveat] = []
