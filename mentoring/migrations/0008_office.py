"""Office."""

revision = "0008"
down_revision = "0007"
oldest = "0003"


def upgrade() -> None:
    pass
