"""lprd reads licence plates."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lprd.recognition.recognizer import Recognizer

__all__ = ["Recognizer"]

# onnxruntime reads this when it is loaded. Its own switch comes too late to stop it from storing a device id.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def __getattr__(name: str) -> object:
    # Imported on first use, so that `lprd --help` does not wait for numpy and onnxruntime.
    if name == "Recognizer":
        from lprd.recognition.recognizer import Recognizer

        return Recognizer
    raise AttributeError(f"module 'lprd' has no attribute {name!r}")
