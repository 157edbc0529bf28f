"""Rate limits. An address is counted under a keyed hash, and never stored as it is."""

import ipaddress
import logging
import math
import time
from collections.abc import Mapping
from typing import Any

from flask import current_app, request
from limits import parse_many
from limits.errors import ConfigurationError, StorageError
from limits.storage import storage_from_string
from limits.strategies import FixedWindowRateLimiter
from werkzeug.exceptions import TooManyRequests

from facemash.errors import Invalid
from facemash.services.site import site

log = logging.getLogger(__name__)

_KINDS = ("SIGN_IN", "VOTES", "ADDRESS_VOTES", "NEW_VOTERS", "WRONG_CODES", "REPORTS")
_OUTAGE_SECONDS = 10


class Throttle:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._enabled = settings["RATELIMIT_ENABLED"]
        self._paused_until = 0.0
        self._limits = {}
        for kind in _KINDS:
            try:
                self._limits[kind] = parse_many(settings[f"RATELIMIT_{kind}"])
            except ValueError:
                raise Invalid(f"FACEMASH_RATELIMIT_{kind} must look like 10/minute.") from None
        url = settings["RATELIMIT_STORAGE_URL"]
        timeouts = {"socket_timeout": 1, "socket_connect_timeout": 1} if "redis" in url else {}
        try:
            storage: Any = storage_from_string(url, wrap_exceptions=True, **timeouts)
        except ConfigurationError:
            raise Invalid(
                "FACEMASH_RATELIMIT_STORAGE_URL must be memory:// or redis://host:port, and "
                "Redis needs the redis extra: pip install '.[redis]'."
            ) from None
        self._limiter = FixedWindowRateLimiter(storage)

    def spend(self, kind: str, who: str | None = None) -> None:
        """Counts one use by `who`, or by the sender's address. Answers 429 past the limit."""
        self._apply(kind, who, spend=True)

    def check(self, kind: str) -> None:
        """Answers 429 if the address has used the limit up, and counts nothing."""
        self._apply(kind, None, spend=False)

    def _apply(self, kind: str, who: str | None, spend: bool) -> None:
        if not self._enabled or time.monotonic() < self._paused_until:
            return
        key = who or site().sign("address", _network())
        allows = self._limiter.hit if spend else self._limiter.test
        try:
            for limit in self._limits[kind]:
                if not allows(limit, kind, key):
                    reset = self._limiter.get_window_stats(limit, kind, key).reset_time
                    raise TooManyRequests(retry_after=max(1, math.ceil(reset - time.time())))
        except StorageError:
            # Losing the limits for a while is better than losing votes.
            self._paused_until = time.monotonic() + _OUTAGE_SECONDS
            log.warning("The rate limit store does not answer; limits are off until it does")


def throttle() -> Throttle:
    found: Throttle = current_app.extensions["throttle"]
    return found


def _network() -> str:
    """The sender's address; for IPv6 its /64, all of which one household holds."""
    address = request.remote_addr or ""
    if ":" not in address or "." in address:
        return address
    try:
        return str(ipaddress.ip_network(f"{address}/64", strict=False))
    except ValueError:
        return address
