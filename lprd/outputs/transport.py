"""What every kind of output offers its courier."""

from abc import ABC, abstractmethod

from lprd.messages import Message


class DeliveryError(Exception):
    """The receiver was reached but did not take this message. The text holds no secret and no plate."""


class UnreachableError(DeliveryError):
    """No message could have got through."""


class CutOffError(DeliveryError):
    """No answer came: the receiver hangs, the link is too slow for this message, or it was dropped for its size."""


class RejectedError(DeliveryError):
    """The receiver says that the fault is in the message."""


class TooLargeError(RejectedError):
    """The receiver might take it without its pictures."""


class Transport(ABC):
    """Used by one thread at a time."""

    def connect(self) -> bool:
        """Called every few seconds, for a transport that stays connected. True if that shows it to be up."""
        return False

    @abstractmethod
    def send(self, message: Message, urgent: bool) -> None:
        """Returns only once the receiver has the message."""

    @abstractmethod
    def close(self) -> None: ...
