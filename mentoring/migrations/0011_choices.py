"""Names as searches read them, an unsubscribe apart from a pause, and what a form was answered with."""

import sqlalchemy as sa
from alembic import op

from mentoring.domain.spelling import folded

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column(
        "report_schedules", sa.Column("subscribed", sa.Boolean, nullable=False, server_default=sa.true())
    )
    op.add_column("forms", sa.Column("notice", sa.Text, nullable=False, server_default=""))
    op.add_column("users", sa.Column("folded_name", sa.Text, nullable=False, server_default=""))
    connection = op.get_bind()
    if names := connection.execute(sa.text("SELECT id, name FROM users")).all():
        connection.execute(
            sa.text("UPDATE users SET folded_name = :folded WHERE id = :id"),
            [{"id": id, "folded": folded(name)} for id, name in names],
        )
    # The first bill of imported history was entered as a correction. A closed month's figures never change.
    op.execute(
        "UPDATE entries SET kind = 'bill' WHERE kind = 'correction' "
        "AND id IN (SELECT min(id) FROM entries GROUP BY session_id) "
        "AND month NOT IN (SELECT month FROM closed_months)"
    )
