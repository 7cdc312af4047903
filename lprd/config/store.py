"""How much history is kept, and for how long."""

from pydantic import Field

from lprd.config.section import ByteSize, Duration, Section

DAY = 86400


class StoreSettings(Section):
    keep_reads: Duration = Field(
        7 * DAY, description="How long a read without a hit is kept. With 0 it is never written to disk."
    )
    keep_hits: Duration = Field(365 * DAY, ge=60, description="How long a hit is kept, delivered or not.")
    keep_audit: Duration = Field(2 * 365 * DAY, ge=60, description="How long the log of searches is kept.")
    quota: ByteSize = Field(
        5_000_000_000,
        ge=1_000_000,
        description="The most that history, the outbox and JSON-lines files may take. The oldest plain reads go first.",
    )
    reserve: ByteSize = Field(
        64_000_000, description="Disk space held back for hits, beyond the quota; at most a quarter of the disk."
    )
