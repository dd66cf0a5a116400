"""Keeps loopback traffic, and the passwords in it, away from the user's proxy."""

import os
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit
lazy from urllib.request import getproxies

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_ENDPOINTS = ("PREFECT_API_URL", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3")


def bypass_proxy_for_loopback(*urls: str) -> None:
    """Extend `no_proxy`, which every HTTP library reads and child processes inherit.

    It cannot name a range, so other addresses of 127.0.0.0/8 are taken from the `urls` in use.
    """
    proxies = getproxies()
    exempt = [host.strip() for host in proxies.pop("no", "").split(",") if host.strip()]
    if not proxies or exempt == ["*"]:
        return
    for url in (*urls, *(os.environ.get(name, "") for name in _ENDPOINTS)):
        with suppress(ValueError):
            if ip_address(host := urlsplit(url).hostname or "").is_loopback:
                exempt.append(host)
    # On macOS and Windows, any such variable would hide the system's own proxy settings.
    for scheme, proxy in proxies.items():
        os.environ.setdefault(f"{scheme}_proxy", proxy)
    os.environ["no_proxy"] = ",".join(dict.fromkeys([*exempt, *LOOPBACK]))
