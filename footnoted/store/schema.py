"""The tables as they are now. A change here needs a file in `migrations/versions/`.

Text from outside is kept as JSON or bytes, and indexed by its digest, because PostgreSQL refuses
a NUL in text and a long value in an index.
"""

import hashlib
from datetime import UTC, datetime

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)

REVISION = "0006"  # the newest migration


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite stores no time zone, so the zone is restored when a value is read."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value and not value.tzinfo else value


def now() -> datetime:
    return datetime.now(UTC)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


metadata = MetaData()

runs = Table(
    "runs",
    metadata,
    # This number orders runs by arrival, even if the writing machines' clocks disagree.
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("key", Text, nullable=False),
    Column("id", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("session_id", Text),
    Column("task_queue", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("step", Text),
    Column("progress", Double, nullable=False),
    Column("last_seq", Integer, nullable=False),
    Column("outcome", Text),
    Column("usage", Text),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Column("question", Text),  # case-folded for searching
    Column("job", Text, nullable=False),
    Column("report", Text),
    # This column holds the run's state (`RunState`), which a follow-up or a fork starts from.
    Column("dossier", Text),
    UniqueConstraint("key", name="runs_key"),
    Index("runs_by_id", "id", "owner", "number"),
    Index("runs_by_owner", "owner", "number"),
    Index("runs_by_status", "owner", "status", "number"),
    Index("runs_of_all_by_status", "status"),
    Index("runs_by_session", "owner", "session_id", "number"),
)

events = Table(
    "events",
    metadata,
    Column("run_key", Text, ForeignKey("runs.key", ondelete="CASCADE"), primary_key=True),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("key_digest", Text, nullable=False),
    Column("type", Text, nullable=False),
    Column("body", Text, nullable=False),
    UniqueConstraint("run_key", "key_digest", name="events_key"),
    Index("events_by_type", "run_key", "type", "seq"),
)

snapshots = Table(
    "snapshots",
    metadata,
    Column("name", Text, primary_key=True),
    Column("text", LargeBinary, nullable=False),
)

# There is one row for each text that a run has read at an address. Among a run's rows for one
# address, exactly one has `is_current` set.
sources = Table(
    "sources",
    metadata,
    Column("run_key", Text, ForeignKey("runs.key", ondelete="CASCADE"), primary_key=True),
    Column("url_digest", Text, primary_key=True),
    Column("snapshot", Text, ForeignKey("snapshots.name"), primary_key=True),
    Column("is_current", Boolean, nullable=False),
    Column("relevance", Double, nullable=False),
    Column("source", Text, nullable=False),
    Column("page_starts", Text, nullable=False),
    Index("sources_by_snapshot", "snapshot", "run_key"),
)

# Prompts and replies, as they were sent and received.
transcripts = Table(
    "transcripts",
    metadata,
    Column("run_key", Text, ForeignKey("runs.key", ondelete="CASCADE"), primary_key=True),
    Column("call_digest", Text, primary_key=True),
    Column("attempt", Integer, primary_key=True, autoincrement=False),
    Column("body", LargeBinary, nullable=False),
)

# A run's working papers, such as its notes and drafts, which would outgrow a workflow's history.
artifacts = Table(
    "artifacts",
    metadata,
    Column("run_key", Text, ForeignKey("runs.key", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("body", LargeBinary, nullable=False),
)

# There is one row for each request to a model that may have been paid for.
calls = Table(
    "calls",
    metadata,
    Column("run_key", Text, ForeignKey("runs.key", ondelete="CASCADE"), primary_key=True),
    Column("id", Text, primary_key=True),
    Column("step_digest", Text, nullable=False),
    Column("call", Text, nullable=False),
    Column("result", LargeBinary),  # It is empty until the step has made use of the reply.
    Index("calls_by_step", "run_key", "step_digest"),
)

table_rows = Table(
    "table_rows",
    metadata,
    Column("run_key", Text, ForeignKey("runs.key", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("status", Text, nullable=False),
    Column("seq", Integer, nullable=False),  # that of the run's event which told of its last change
    Column("body", LargeBinary, nullable=False),
)

watches = Table(
    "watches",
    metadata,
    Column("key", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("id", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("body", Text, nullable=False),
    Column("seen", LargeBinary),  # hashes of the sentences that its checks have read
    UniqueConstraint("owner", "id", name="watches_id"),
)

watch_uploads = Table(
    "watch_uploads",
    metadata,
    Column("watch_key", Text, ForeignKey("watches.key", ondelete="CASCADE"), primary_key=True),
    Column("upload_id", Text, ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True),
    Index("watch_uploads_by_upload", "upload_id"),
)

# There is one row for each check that found a change.
watch_checks = Table(
    "watch_checks",
    metadata,
    Column("run_key", Text, ForeignKey("runs.key", ondelete="CASCADE"), primary_key=True),
    Column("watch_key", Text, ForeignKey("watches.key", ondelete="CASCADE"), nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("body", Text, nullable=False),
    Index("watch_checks_by_watch", "watch_key", "created_at"),
)

# There is one row for each message that a webhook is to be sent, or has been sent.
deliveries = Table(
    "deliveries",
    metadata,
    Column("id", Text, primary_key=True),
    Column("run_key", Text, ForeignKey("runs.key", ondelete="CASCADE"), nullable=False),
    Column("state", Text, nullable=False),
    Column("due_at", Moment),
    Column("attempts", Integer, nullable=False),
    Column("signer", Text, nullable=False),  # the owner whose secret signs it
    Column("host", Text, nullable=False),
    Column("body", Text, nullable=False),
    Index("deliveries_by_run", "run_key"),
    Index("deliveries_by_time", "due_at"),
)

signing_keys = Table(
    "signing_keys",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", LargeBinary, nullable=False),
)

uploads = Table(
    "uploads",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment, nullable=False),  # It counts only while no run uses the upload.
    # This comes last, so that SQLite reads the other columns without passing through it.
    Column("body", LargeBinary, nullable=False),
    Index("uploads_by_owner", "owner", "created_at"),
)

run_uploads = Table(
    "run_uploads",
    metadata,
    Column("run_key", Text, ForeignKey("runs.key", ondelete="CASCADE"), primary_key=True),
    Column("upload_id", Text, ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True),
    Index("run_uploads_by_upload", "upload_id"),
)

cache = Table(
    "cache",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("name_digest", Text, primary_key=True),
    Column("expires_at", Moment, nullable=False),
    Column("used_at", Moment, nullable=False),
    Column("value", LargeBinary, nullable=False),
    Index("cache_by_expiry", "expires_at"),
    Index("cache_by_use", "owner", "kind", "used_at"),
)

sessions = Table(
    "sessions",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("title", Text),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Index("sessions_by_activity", "owner", "updated_at"),
)

profiles = Table(
    "profiles",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("preferences", Text, nullable=False),
    Column("updated_at", Moment, nullable=False),
)

# Workers share a provider's rate limit through this table. Times are seconds since the epoch.
limits = Table(
    "limits",
    metadata,
    Column("provider", Text, primary_key=True),
    Column("closed_until", Double, nullable=False),
    # This is a JSON list of [second, calls started in that second] pairs for the last minute.
    Column("starts", Text, nullable=False),
)

counters = Table(
    "counters",
    metadata,
    Column("name", Text, primary_key=True),
    Column("labels", Text, primary_key=True),  # JSON, with sorted keys
    Column("value", Double, nullable=False),
)
