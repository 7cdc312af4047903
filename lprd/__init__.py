"""lprd reads licence plates."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lprd.recognition.recognizer import Recognizer

__all__ = ["Recognizer"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `lprd --help` does not wait for numpy and onnxruntime.
    if name == "Recognizer":
        from lprd.recognition.recognizer import Recognizer

        return Recognizer
    raise AttributeError(f"module 'lprd' has no attribute {name!r}")
