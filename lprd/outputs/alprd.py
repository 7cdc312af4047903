"""The message of OpenALPR's alprd, for receivers that already take it."""

from collections.abc import Callable
from datetime import datetime

from lprd.messages import Message


def to_alprd(message: Message, camera_id: int, fits_format: Callable[[str], bool]) -> Message:
    """What alprd cannot say (hits, revision, position, pictures) is under `lprd`, as lprd's own message."""
    width, height = message["frame_size"]
    # Such a receiver takes any result for a sighting, and a retraction is the opposite of one.
    sighted = message["text"] and message["type"] != "retraction"
    return {
        "version": 2,
        "data_type": "alpr_results",
        "epoch_time": round(datetime.fromisoformat(message["last_seen"]).timestamp() * 1000),
        "img_width": width,
        "img_height": height,
        "processing_time_ms": 0.0,
        "regions_of_interest": [],
        "uuid": message["id"],
        "camera_id": camera_id,
        "site_id": message["unit"],
        "results": [_result(message, fits_format)] if sighted else [],
        "lprd": message,
    }


def _result(message: Message, fits_format: Callable[[str], bool]) -> Message:
    def guess(read: Message) -> Message:
        return {
            "plate": read["text"],
            "confidence": round(read["confidence"] * 100, 2),
            "matches_template": int(fits_format(read["text"])),
        }

    x, y, width, height = message["box"]
    corners = (x, y), (x + width, y), (x + width, y + height), (x, y + height)
    return guess(message) | {
        "plate_index": 0,
        "region": "",
        "region_confidence": 0,
        "processing_time_ms": 0.0,
        "requested_topn": len(message["candidates"]),
        "coordinates": [{"x": x, "y": y} for x, y in corners],
        "candidates": [guess(candidate) for candidate in message["candidates"]],
    }
