"""Mail."""

revision = "0005"
down_revision = "0004"
oldest = "0003"


def upgrade() -> None:
    pass
