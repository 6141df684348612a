"""Forms."""

revision = "0007"
down_revision = "0006"
oldest = "0003"


def upgrade() -> None:
    pass
