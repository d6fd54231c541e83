"""Tables for the rows of research tables, for watches and their checks, and for webhooks."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def _run() -> sa.ForeignKey:
    return sa.ForeignKey("runs.key", ondelete="CASCADE")


def _watch() -> sa.ForeignKey:
    return sa.ForeignKey("watches.key", ondelete="CASCADE")


def upgrade() -> None:
    op.create_index("calls_by_step", "calls", ["run_key", "step_digest"])
    op.create_index("events_by_type", "events", ["run_key", "type", "seq"])
    op.create_table(
        "table_rows",
        sa.Column("run_key", sa.Text, _run(), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("body", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "watches",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("seen", sa.LargeBinary),
        sa.UniqueConstraint("owner", "id", name="watches_id"),
    )
    op.create_table(
        "watch_uploads",
        sa.Column("watch_key", sa.Text, _watch(), primary_key=True),
        sa.Column(
            "upload_id", sa.Text, sa.ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True
        ),
    )
    op.create_index("watch_uploads_by_upload", "watch_uploads", ["upload_id"])
    op.create_table(
        "watch_checks",
        sa.Column("run_key", sa.Text, _run(), primary_key=True),
        sa.Column("watch_key", sa.Text, _watch(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.create_index("watch_checks_by_watch", "watch_checks", ["watch_key", "created_at"])
    op.create_table(
        "deliveries",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("run_key", sa.Text, _run(), nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True)),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("signer", sa.Text, nullable=False),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.create_index("deliveries_by_run", "deliveries", ["run_key"])
    op.create_index("deliveries_by_time", "deliveries", ["due_at"])
    op.create_table(
        "signing_keys",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.LargeBinary, nullable=False),
    )
