"""History, the outbox and the audit log, in SQLite."""
