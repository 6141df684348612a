"""Money."""

revision = "0006"
down_revision = "0005"
oldest = "0003"


def upgrade() -> None:
    pass
