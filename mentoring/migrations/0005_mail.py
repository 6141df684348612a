"""Mail that is out of date, changes of address, and whose fault a refusal was."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"
oldest = "0003"


def upgrade() -> None:
    op.add_column("mail_messages", sa.Column("outdated", sa.Text))
    op.add_column("mail_messages", sa.Column("forward_to", sa.Text))
    for name in ("pinned", "overruled", "urged"):
        op.add_column("mail_messages", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    forwarded = sa.text("forward_to IS NOT NULL")
    op.create_index(
        "mail_messages_forward",
        "mail_messages",
        ["forward_to", "id"],
        sqlite_where=forwarded,
        postgresql_where=forwarded,
    )
    op.add_column("mail_attempts", sa.Column("recipient", sa.Text))
    op.add_column("mail_attempts", sa.Column("theirs", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "mail_moves",
        sa.Column("earlier", sa.Text, primary_key=True),
        sa.Column("present", sa.Text, primary_key=True),
        sa.Index("mail_moves_present", "present"),
    )
    op.execute("UPDATE mail_messages SET pinned = true WHERE template = 'email_changed'")
    _follow_earlier_changes_of_address(op.get_bind())


def _follow_earlier_changes_of_address(connection: sa.Connection) -> None:
    """The key of a mail to a member ends in their id."""
    moves = sa.text(
        """
        SELECT recipient AS earlier, email AS present, max(mail.id) AS last
        FROM (
            SELECT id, recipient, CASE
                WHEN key LIKE template || ':%:%' AND template IN (
                        'request_received', 'request_declined', 'request_expired', 'session_confirmed',
                        'session_moved', 'session_cancelled', 'session_reminder', 'session_unattended',
                        'session_auto_ended'
                    )
                    OR key LIKE topic || ':%'
                        AND template IN ('weekly_report', 'summary', 'upcoming_sessions')
                    OR template = 'email_changed'
                THEN substr(key, length(rtrim(key, '0123456789')) + 1)
            END AS member
            FROM mail_messages
        ) AS mail
        JOIN users ON users.id = CASE WHEN length(member) BETWEEN 1 AND 18 THEN CAST(member AS BIGINT) END
        WHERE recipient != email
        GROUP BY recipient, email
        ORDER BY last
        """
    )
    for move in connection.execute(moves).mappings().all():
        for statement in (
            "INSERT INTO mail_moves (earlier, present) VALUES (:earlier, :present)",
            "UPDATE mail_messages SET forward_to = :present "
            "WHERE recipient = :earlier AND id <= :last AND forward_to IS NULL",
        ):
            connection.execute(sa.text(statement), dict(move))
