"""The whole link's traffic by day, and what it was for. The link's total begins as the sum of its users'."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for table, keys in (
        ("link_traffic", ["side"]),
        ("traffic_by_kind", ["owner", "kind"]),
        ("traffic_by_site", ["site"]),
    ):
        op.create_table(
            table,
            sa.Column("day", sa.Date, primary_key=True),
            *(sa.Column(key, sa.String, primary_key=True) for key in keys),
            sa.Column("size", sa.BigInteger, nullable=False),
        )
    op.execute("INSERT INTO link_traffic SELECT day, side, SUM(size) FROM traffic GROUP BY day, side")
