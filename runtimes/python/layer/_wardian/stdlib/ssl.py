"""The module `ssl`, as far as an HTTP client needs it. The host makes the connection, and always verifies it."""

import enum
from typing import Any, NoReturn

from ..core.errors import UnsupportedError
from ..modules import hooks
from .http import HttpSocket

_OWN_CERTIFICATES = "add the authority to the system's roots, or fetch the data with a provider or a granted command"


class SSLError(OSError):
    pass


class SSLCertVerificationError(SSLError, ValueError):
    pass


class SSLContext:
    def __init__(self, protocol: int = 0) -> None:
        self.protocol = protocol
        self.options = self.verify_flags = 0
        self.verify_mode = 2
        self.check_hostname = True
        self.post_handshake_auth = None

    def load_verify_locations(self, cafile: Any = None, capath: Any = None, cadata: Any = None) -> None:
        # That file is the bundle of public roots which `certifi` and `botocore` carry.
        if capath or cadata or not str(cafile).endswith("/cacert.pem"):
            raise UnsupportedError("a request's own certificate authority", _OWN_CERTIFICATES)

    def load_cert_chain(self, *_args: object, **_kwargs: object) -> NoReturn:
        raise UnsupportedError("a client certificate", "fetch the data with a provider or a granted command")

    def wrap_socket(self, sock: object, *_args: object, **_kwargs: object) -> HttpSocket:
        if not isinstance(sock, HttpSocket):
            raise UnsupportedError("TLS on a socket", "send HTTP requests with `urllib` or `requests`")
        sock.scheme = "https"
        return sock

    def _ignore(self, *_args: object) -> None:
        pass

    load_default_certs = set_alpn_protocols = set_ciphers = set_default_verify_paths = _ignore


def _create_default_context(_purpose: object = None, **locations: Any) -> SSLContext:
    context = SSLContext()
    if any(locations.values()):
        context.load_verify_locations(**locations)
    return context


def fill(ssl: hooks.Module) -> None:
    names = ssl.__dict__
    names.update(SSLContext=SSLContext, SSLError=SSLError, SSLCertVerificationError=SSLCertVerificationError)
    names.update(CertificateError=SSLCertVerificationError, CERT_NONE=0, CERT_OPTIONAL=1, CERT_REQUIRED=2)
    for name in ("create_default_context", "_create_default_https_context", "_create_unverified_context"):
        names[name] = _create_default_context
    for name in ("SSLEOFError", "SSLWantReadError", "SSLWantWriteError", "SSLZeroReturnError"):
        names[name] = type(name, (SSLError,), {})
    for name in ("MemoryBIO", "SSLObject", "SSLSession", "SSLSocket"):
        names[name] = type(name, (), {})
    flags = "OP_ALL OP_NO_COMPRESSION OP_NO_SSLv2 OP_NO_SSLv3 OP_NO_TICKET OP_NO_TLSv1 OP_NO_TLSv1_1 VERIFY_X509_STRICT"
    names.update(dict.fromkeys([*flags.split(), "VERIFY_X509_PARTIAL_CHAIN"], 0))
    names.update(PROTOCOL_TLS=2, PROTOCOL_SSLv23=2, PROTOCOL_TLS_CLIENT=16, PROTOCOL_TLSv1_2=5)
    names["TLSVersion"] = enum.IntEnum(
        "TLSVersion", "MINIMUM_SUPPORTED TLSv1 TLSv1_1 TLSv1_2 TLSv1_3 MAXIMUM_SUPPORTED"
    )
    names["Purpose"] = enum.Enum("Purpose", "SERVER_AUTH CLIENT_AUTH")
    names["VerifyMode"] = enum.IntEnum("VerifyMode", "CERT_NONE CERT_OPTIONAL CERT_REQUIRED", start=0)
    # urllib3 refuses any other library, and any version before 1.1.1.
    names.update(
        OPENSSL_VERSION="OpenSSL 3.5.0", OPENSSL_VERSION_INFO=(3, 5, 0, 0, 0), OPENSSL_VERSION_NUMBER=0x30500000
    )
    names.update(HAS_NEVER_CHECK_COMMON_NAME=True, HAS_SNI=True)
