"""Operators' verdicts as a labelled set for `lprd eval` and `lprd train`."""

import io
import json
from collections.abc import Iterator
from dataclasses import replace

from PIL import Image

from lprd.store.audit import Access
from lprd.store.export import picture_name
from lprd.store.history import History
from lprd.store.query import Query
from lprd.store.records import Record


def labelled_files(history: History, access: Access, query: Query | None = None) -> Iterator[tuple[str, bytes]]:
    """Names and contents: the frames, then labels.jsonl. Only the judged plate in each frame is labelled."""
    records = history.export(replace(query or Query(), judged_only=True), access, "export verdicts")
    return _files(history, records)


def true_text(record: Record) -> str | None:
    """What the verdict says that the plate reads, if it says."""
    if record.verdict is None or record.verdict.kind == "dismissed":
        return None
    if record.verdict.text or record.verdict.kind == "misread":
        return record.verdict.text
    # Confirming a possible or retracted match confirms the listed plate, which is not what was read.
    return None if record.subject == "possible" or record.retracted else record.event.text


def _files(history: History, records: Iterator[Record]) -> Iterator[tuple[str, bytes]]:
    lines = []
    for record in records:
        event = record.event
        text = true_text(record)
        if text and (frame := history.picture(event.id, "frame")):
            name = picture_name(event, "frame")
            scale = Image.open(io.BytesIO(frame)).width / event.frame_size[0]
            plate = {"box": [round(side * scale, 1) for side in event.box], "text": text, "box_by": "model"}
            lines.append(json.dumps({"image": name, "plates": [plate], "source": "verdicts", "event": event.id}) + "\n")
            yield name, frame
    yield "labels.jsonl", "".join(lines).encode()
