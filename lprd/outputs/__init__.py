"""Webhooks, MQTT, JSON-lines files and the terminal."""
