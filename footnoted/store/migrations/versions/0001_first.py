"""Runs, events, evidence, cache, sessions and profiles."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _runs()
    _evidence()
    _owned()
    op.create_table(
        "limits",
        sa.Column("provider", sa.Text, primary_key=True),
        sa.Column("closed_until", sa.Double, nullable=False),
        sa.Column("starts", sa.Text, nullable=False),
    )


def _run_key() -> sa.Column[str]:
    owning_run = sa.ForeignKey("runs.key", ondelete="CASCADE")
    return sa.Column("run_key", sa.Text, owning_run, primary_key=True)


def _runs() -> None:
    op.create_table(
        "runs",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("session_id", sa.Text),
        sa.Column("task_queue", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("step", sa.Text),
        sa.Column("progress", sa.Double, nullable=False),
        sa.Column("last_seq", sa.Integer, nullable=False),
        sa.Column("outcome", sa.Text),
        sa.Column("usage", sa.Text),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.Column("updated_at", _MOMENT, nullable=False),
        sa.Column("question", sa.Text),
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("report", sa.Text),
        sa.Column("dossier", sa.Text),
        sa.UniqueConstraint("key", name="runs_key"),
        sa.Index("runs_by_id", "id", "owner", "number"),
        sa.Index("runs_by_owner", "owner", "number"),
        sa.Index("runs_by_status", "owner", "status", "number"),
        sa.Index("runs_by_session", "owner", "session_id", "number"),
    )
    op.create_table(
        "events",
        _run_key(),
        sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("key_digest", sa.Text, nullable=False),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.UniqueConstraint("run_key", "key_digest", name="events_key"),
    )
    op.create_table(
        "transcripts",
        _run_key(),
        sa.Column("call_digest", sa.Text, primary_key=True),
        sa.Column("attempt", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("body", sa.LargeBinary, nullable=False),
    )


def _evidence() -> None:
    op.create_table(
        "snapshots",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("text", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "sources",
        _run_key(),
        sa.Column("url_digest", sa.Text, primary_key=True),
        sa.Column("snapshot", sa.Text, sa.ForeignKey("snapshots.name"), primary_key=True),
        sa.Column("is_current", sa.Boolean, nullable=False),
        sa.Column("relevance", sa.Double, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("page_starts", sa.Text, nullable=False),
        sa.Index("sources_by_snapshot", "snapshot", "run_key"),
    )


def _owned() -> None:
    op.create_table(
        "cache",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("name_digest", sa.Text, primary_key=True),
        sa.Column("expires_at", _MOMENT, nullable=False),
        sa.Column("used_at", _MOMENT, nullable=False),
        sa.Column("value", sa.LargeBinary, nullable=False),
        sa.Index("cache_by_expiry", "expires_at"),
        sa.Index("cache_by_use", "owner", "kind", "used_at"),
    )
    op.create_table(
        "sessions",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("title", sa.Text),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.Column("updated_at", _MOMENT, nullable=False),
        sa.Index("sessions_by_activity", "owner", "updated_at"),
    )
    op.create_table(
        "profiles",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("preferences", sa.Text, nullable=False),
        sa.Column("updated_at", _MOMENT, nullable=False),
    )
