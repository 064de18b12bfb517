"""Only the pure check is called, with a made-up resolver: nothing here can open a connection."""

import pytest

from parity.services.webhooks.destinations import BadDestination, check

URL = "https://hooks.example/T1/secret"
PUBLIC = "93.184.215.14"
INTERNAL = """
    127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 169.254.1.1 192.0.0.192
    168.63.129.16 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1
    ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1
"""


@pytest.mark.parametrize("address", INTERNAL.split())
def test_a_name_with_any_internal_address_is_refused(address):
    with pytest.raises(BadDestination, match="private address") as refusal:
        check(URL, lambda _: [PUBLIC, address], allow_private=False)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800:21f::1", f"64:ff9b::{PUBLIC}"])
def test_a_public_address_is_the_one_to_connect_to(address):
    assert check(URL, lambda _: [address], allow_private=False).addresses == (address,)


def test_the_operator_can_allow_private_addresses():
    assert check(URL, lambda _: ["10.1.2.3"], allow_private=True).addresses == ("10.1.2.3",)


def test_an_international_name_is_looked_up_as_dns_spells_it():
    resolver = {"xn--bcher-kva.example": [PUBLIC]}.__getitem__
    assert check("https://Bücher.example/", resolver, allow_private=False).addresses == (PUBLIC,)


@pytest.mark.parametrize(
    "url",
    [
        "hooks.example/a",
        "ftp://hooks.example/",
        "https:///a",
        "https://user:word@hooks.example/",
        "https://hooks.example:99999/",
        "https://hooks.example/a\r\nb",
        "https://hooks..example/",
        "https://[broken/",
    ],
)
def test_a_malformed_url_is_refused(url):
    with pytest.raises(BadDestination, match="URL"):
        check(url, lambda _: [PUBLIC], allow_private=True)
