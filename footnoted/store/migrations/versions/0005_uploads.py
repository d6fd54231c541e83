"""Tables for uploaded files, and for the runs that use them."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "uploads",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("body", sa.LargeBinary, nullable=False),
    )
    op.create_index("uploads_by_owner", "uploads", ["owner", "created_at"])
    op.create_table(
        "run_uploads",
        sa.Column(
            "run_key", sa.Text, sa.ForeignKey("runs.key", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column(
            "upload_id", sa.Text, sa.ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True
        ),
    )
    op.create_index("run_uploads_by_upload", "run_uploads", ["upload_id"])
