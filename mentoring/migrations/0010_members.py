"""A mentor may have no rate yet."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    # SQLite cannot make a column optional, and other tables refer to this one, so the column is replaced.
    op.add_column("users", sa.Column("rate", sa.BigInteger))
    op.execute("UPDATE users SET rate = hourly_rate")
    op.execute("ALTER TABLE users DROP COLUMN hourly_rate")
    op.execute("ALTER TABLE users RENAME COLUMN rate TO hourly_rate")
