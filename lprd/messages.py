"""The one JSON form of an event: what `lprd scan --json` prints, outputs send and the store keeps."""

import base64
from datetime import UTC, datetime
from typing import Any, TypeAlias

from lprd.values import Box, Candidate, Hit, PlateEvent, Position, Slots

Message: TypeAlias = dict[str, Any]


def raises_alarm(event: PlateEvent) -> bool:
    """Whether someone must be told: it has a hit that is not held back, or it changes an earlier alert."""
    return event.type in ("correction", "retraction") or any(not hit.repeat for hit in event.hits)


def marked(hit: Hit) -> str:
    """The listed plate with brackets around the characters that were read differently: `A[B]C123`."""
    return "".join(f"[{symbol}]" if index in hit.differing else symbol for index, symbol in enumerate(hit.plate))


def timestamp(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def to_message(event: PlateEvent, *, pictures: bool = False) -> Message:
    message: Message = {
        "id": event.id,
        "revision": event.revision,
        "type": event.type,
        "unit": event.unit,
        "camera": event.camera,
        "text": event.text,
        "confidence": _rounded(event.confidence),
        "candidates": [{"text": text, "confidence": _rounded(confidence)} for text, confidence in event.candidates],
        "corrected_from": event.corrected_from,
        "first_seen": timestamp(event.first_seen),
        "last_seen": timestamp(event.last_seen),
        "clock": event.clock,
        "video_span": event.video_span and [_rounded(seconds) for seconds in event.video_span],
        "frames": int(event.frames),
        "box": [int(side) for side in event.box],
        "frame_size": [int(side) for side in event.frame_size],
        "direction": event.direction,
        "position": event.position and _position_fields(event.position),
        "hits": [hit_fields(hit) for hit in event.hits],
    }
    if pictures:
        message["pictures"] = picture_fields(event.crop_jpeg, event.frame_jpeg)
    return message


def hit_fields(hit: Hit) -> Message:
    return {
        "plate": hit.plate,
        "kind": hit.kind,
        "confidence": _rounded(hit.confidence),
        "differing": [int(index) for index in hit.differing],
        "marked": marked(hit),
        "list": hit.list_name,
        "list_age_seconds": None if hit.list_age_seconds is None else round(hit.list_age_seconds),
        "stale": bool(hit.stale),
        "state": hit.state,
        "check_state": bool(hit.state),
        "out_of_state": bool(hit.out_of_state),
        "reason": hit.reason,
        "vehicle": hit.vehicle,
        "priority": hit.priority,
        "details": dict(hit.details),
        "past": hit.past,
        "repeat": hit.repeat,
    }


def picture_fields(crop: bytes | None, frame: bytes | None) -> Message:
    return {name: jpeg and base64.b64encode(jpeg).decode() for name, jpeg in (("crop", crop), ("frame", frame))}


def from_message(message: Message, slots: Slots) -> PlateEvent:
    """The event without its pictures."""
    return PlateEvent(
        id=message["id"],
        revision=message["revision"],
        type=message["type"],
        unit=message["unit"],
        camera=message["camera"],
        text=message["text"],
        confidence=message["confidence"],
        candidates=tuple(Candidate(**fields) for fields in message["candidates"]),
        slots=slots,
        first_seen=datetime.fromisoformat(message["first_seen"]),
        last_seen=datetime.fromisoformat(message["last_seen"]),
        frames=message["frames"],
        box=Box(*message["box"]),
        frame_size=tuple(message["frame_size"]),
        direction=message["direction"],
        clock=message["clock"],
        position=message["position"] and Position(**message["position"]),
        hits=tuple(map(hit_from_fields, message["hits"])),
        video_span=message["video_span"] and tuple(message["video_span"]),
        corrected_from=message["corrected_from"],
    )


def hit_from_fields(fields: Message) -> Hit:
    renamed: Message = fields | {"list_name": fields["list"], "differing": tuple(fields["differing"])}
    return Hit(**{name: value for name, value in renamed.items() if name in Hit.__dataclass_fields__})


def _position_fields(position: Position) -> Message:
    return {name: getattr(position, name) for name in Position.__dataclass_fields__}


def _rounded(number: float) -> float:
    return round(float(number), 4)
