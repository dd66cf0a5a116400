import os

import httpx
import pytest
from botocore.utils import get_environ_proxies
from websockets.proxy import get_proxy
from websockets.uri import parse_uri

from wec.store.proxies import bypass_proxy_for_loopback
from wec.store.store import Store


@pytest.fixture
def environment(monkeypatch):
    plain = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    monkeypatch.setattr(os, "environ", plain)
    return plain


@pytest.mark.parametrize("name", ["HTTP_PROXY", "http_proxy", "Http_Proxy", "ALL_PROXY"])
def test_only_loopback_passes_the_proxy_by(name, environment, new_listener):
    proxy, server = new_listener(), new_listener()
    environment[name] = proxy.url
    bypass_proxy_for_loopback()
    httpx.get(f"{server.url}/near")
    httpx.get("http://far.invalid/")
    assert (server.heard, proxy.heard) == (["/near"], ["http://far.invalid/"])


def test_websockets_and_s3_see_the_exemptions_and_the_users_own_stay(environment):
    environment |= {"HTTP_PROXY": "http://proxy.invalid", "NO_PROXY": "own.invalid"}
    environment["AWS_ENDPOINT_URL"] = "http://127.0.0.2:9000"
    bypass_proxy_for_loopback("http://far.invalid/api")
    for host in ("127.0.0.1", "localhost", "127.0.0.2", "own.invalid", "far.invalid"):
        assert bool(get_proxy(parse_uri(f"ws://{host}:1"))) == (host == "far.invalid")
        assert bool(get_environ_proxies(f"http://{host}:1")) == (host == "far.invalid")


@pytest.mark.parametrize("given", [{}, {"HTTP_PROXY": "http://proxy.invalid", "NO_PROXY": "*"}])
def test_nothing_changes_where_no_proxy_is_used(given, environment):
    environment |= given
    before = dict(environment)
    bypass_proxy_for_loopback()
    assert environment == before


@pytest.mark.storage
def test_a_store_on_loopback_is_reached_directly(s3_store, environment, new_listener):
    proxy = new_listener()
    environment["HTTP_PROXY"] = proxy.url
    Store.at(s3_store).write_bytes("note", b"near")
    assert (Store.at(s3_store).read_bytes("note"), proxy.heard) == (b"near", [])
