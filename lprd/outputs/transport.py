"""What every kind of output offers its courier."""

import ssl
from abc import ABC, abstractmethod

from lprd.config.outputs import MqttSettings, WebhookSettings
from lprd.errors import LprdError
from lprd.messages import Message


class DeliveryError(Exception):
    """The receiver was reached but did not take this message. The text holds no secret and no plate."""


class UnreachableError(DeliveryError):
    """No message could have got through."""


class TooLargeError(DeliveryError):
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


def tls_context(settings: WebhookSettings | MqttSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
    except OSError as error:
        raise LprdError(f"{settings.ca_file}: {_file_fault(error, 'PEM certificates')}") from error
    if settings.cert_file:
        try:
            # Without a password, OpenSSL would ask for one on the terminal.
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")
        except OSError as error:
            files = " and ".join(str(path) for path in (settings.cert_file, settings.key_file) if path)
            raise LprdError(f"{files}: {_file_fault(error, 'a PEM certificate and its unencrypted key')}") from error
    return context


def network_fault(error: BaseException) -> str:
    """From the system's own error underneath, since a library's text can quote the URL."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return f"the certificate was not accepted: {cause.verify_message}"
        if isinstance(cause, TimeoutError):
            return "no answer in time"
        if isinstance(cause, OSError) and cause.strerror:
            return cause.strerror
        cause = cause.__cause__ or cause.__context__
    return f"the connection failed ({type(error).__name__})"


def _file_fault(error: OSError, expected: str) -> str:
    return f"expected {expected}" if isinstance(error, ssl.SSLError) else str(error.strerror)
