"""The web console: live view, alerts and history, served by the daemon."""
