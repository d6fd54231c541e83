"""A table for the calls that runs send to models."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "calls",
        sa.Column(
            "run_key", sa.Text, sa.ForeignKey("runs.key", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("step_digest", sa.Text, nullable=False),
        sa.Column("call", sa.Text, nullable=False),
        sa.Column("result", sa.LargeBinary),
    )
