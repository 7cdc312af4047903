"""Home Assistant's MQTT discovery."""

import re
from typing import get_args

from lprd.messages import Message
from lprd.values import EventType


def discovery(unit: str, base_topic: str, reads_too: bool) -> dict[str, Message | None]:
    """The retained message for each topic. None takes away an entity that an earlier config announced."""
    # Escaped, not dropped, so that two units never share an id.
    device = "lprd_" + re.sub(r"[^A-Za-z0-9-]", lambda found: f"_{ord(found[0]):x}_", unit)
    return {
        f"homeassistant/event/{device}_{stream}/config": {
            "name": stream.capitalize(),
            "unique_id": f"{device}_{stream}",
            "state_topic": f"{base_topic}/{stream}",
            "event_types": list(get_args(EventType)),
            "qos": 1,
            "availability_topic": f"{base_topic}/status",
            "device": {"identifiers": [device], "name": f"lprd {unit}", "model": "lprd"},
        }
        if wanted
        else None
        for stream, wanted in (("alerts", True), ("reads", reads_too))
    }
