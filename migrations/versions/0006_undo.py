"""What each load changed, so that it can be taken back."""

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    pass
