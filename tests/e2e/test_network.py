"""TLS, proxies, redirects, retries and the settings files, seen through `pkgbuild list` and `upload`."""

import ssl
import time
import urllib.parse

import pytest
from anaconda_stand_in import TOKEN
from channel_servers import S3_KEYS
from harness import PEERS, run, write_files
from loopback import NOWHERE, Server, fetch
from made_packages import conda_package, wheel

pytest_plugins = ["channel_servers", "destinations"]


@pytest.fixture
def tls_server(tmp_path, publisher):
    """An API without packages, and the file of its self-signed certificate."""
    certificate, key = tmp_path / "my cert.pem", tmp_path / "key.pem"
    request = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=test"]
    run(PEERS / "openssl", *request, "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with Server(lambda request: (200, []), tls=context) as server:
        publisher.env = {name: value for name, value in publisher.env.items() if "CA_BUNDLE" not in name}
        publisher.env |= {"ANACONDA_API_URL": server.url, "ANACONDA_API_TOKEN": TOKEN}
        yield server, certificate


def test_an_unknown_certificate_gets_no_token(publisher, tls_server):
    assert "ssl_verify" in publisher("list", "--user", "me", status=1).stderr
    assert tls_server[0].requests == []


def test_a_channels_unknown_certificate_is_named(publisher, tls_server, tmp_path):
    write_files(tmp_path, {"meta.yaml": "package: {name: demo, version: 1}\nrequirements: {host: [base]}"})
    done = publisher("--override-channels", "-c", tls_server[0].url, ".", env={"CONDA_SSL_VERIFY": "true"}, status=1)
    assert "private CA" in done.stderr


def test_a_bucket_in_another_region_is_named(publisher):
    reply = 400, b"<Error><Code>AuthorizationHeaderMalformed</Code></Error>", {"x-amz-bucket-region": "eu-west-1"}
    with Server(lambda request: reply) as server:
        done = publisher("list", "--to", "s3://bucket", env=S3_KEYS | {"AWS_ENDPOINT_URL": server.url}, status=1)
    assert "set AWS_REGION to eu-west-1" in done.stderr


@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "CONDA_SSL_VERIFY"])
def test_a_ca_from_a_variable_is_trusted(publisher, tls_server, variable):
    assert publisher.json("list", "--user", "me", env={variable: str(tls_server[1])}) == []


def test_condarc_names_the_ca_or_turns_checking_off(publisher, tls_server, tmp_path):
    condarc = tmp_path / "home/.condarc"
    for value in (tls_server[1], "false"):
        condarc.write_text(f"channels: [ours]\r\nssl_verify: {value}\r\n", encoding="utf-8-sig")
        assert publisher.json("list", "--user", "me") == []
    condarc.write_text("\nssl_verify: /no/such.pem\n")
    assert ".condarc:2" in publisher("list", "--user", "me", status=2).stderr


def test_proxies_are_used_unless_the_host_is_exempt(to_anaconda, tmp_path):
    with Server(lambda request: fetch(request.target, request.method, request.body, request.headers)) as proxy:
        to_anaconda("list", env={"http_proxy": proxy.url, "no_proxy": "127.0.0.1"})
        assert proxy.requests == []
        to_anaconda("list", env={"http_proxy": proxy.url})
        assert len(proxy.requests) == 1
        write_files(tmp_path, {"home/.condarc": f"proxy_servers:\n  http: {proxy.url}\n"})
        to_anaconda("list", env={"http_proxy": NOWHERE})
        assert len(proxy.requests) == 2


def test_a_redirect_takes_no_credentials_to_another_origin(publisher, tmp_path):
    env = {"ANACONDA_API_TOKEN": TOKEN, "QUETZ_API_KEY": TOKEN, "TWINE_PASSWORD": TOKEN}
    with Server(lambda request: (200, [])) as other:
        with Server(lambda request: (307, b"", {"Location": other.url + request.target})) as first:
            publisher("list", "--user", "me", env=env | {"ANACONDA_API_URL": first.url})
            publisher("list", "--to", f"quetz+{first.url}/ours", env=env)
            refused = publisher("upload", "--to", f"pypi+{first.url}", wheel(tmp_path), env=env, status=1)
    assert "redirects to" in refused.stderr
    assert all("Authorization" in request.headers or "X-API-Key" in request.headers for request in first.requests)
    assert [request.method for request in other.requests] == ["GET", "GET"]
    assert not any("Authorization" in request.headers or "X-API-Key" in request.headers for request in other.requests)


def test_a_redirect_within_the_origin_keeps_the_token(to_anaconda):
    def answer(request):
        return to_anaconda.site.api(request) if "?" in request.target else (302, b"", {"Location": "?moved"})

    to_anaconda.api.answer = answer
    assert to_anaconda.json("list") == []


def test_retry_after_is_waited_for_and_tries_are_limited(to_anaconda):
    times = []

    def answer(request):
        times.append(time.monotonic())
        return 429, {"error": "slow down"}, {"Retry-After": "1"} if len(times) == 1 else {}

    to_anaconda.api.answer = answer
    assert "slow down" in to_anaconda("list", status=1).stderr
    assert len(times) == 3 and times[1] - times[0] >= 1


def test_a_password_in_the_url_is_used_and_never_shown(to_pypi, publisher, tmp_path):
    del publisher.env["TWINE_PASSWORD"]
    host = urllib.parse.urlsplit(to_pypi.url).netloc
    refused = publisher("upload", "--to", f"pypi+http://__token__:a-wrong-secret@{host}", wheel(tmp_path), status=1)
    done = publisher("upload", "--to", f"pypi+http://__token__:a-pypi-secret@{host}", wheel(tmp_path))
    assert "-secret" not in refused.stdout + refused.stderr + done.stdout + done.stderr
    assert len(to_pypi.files()) == 1


def test_named_destinations_bring_their_own_address_and_credentials(to_anaconda, to_s3, publisher, tmp_path):
    settings = f"""
        destinations:
          site: {{to: "{to_anaconda.to}", api_url: "{to_anaconda.api.url}", token_variable: OUR_TOKEN, private: true}}
          bucket: {{to: "{to_s3.to}", endpoint_url: "{to_s3.server}", profile: ours}}
          shelf: ~/shelf
    """
    keys = "[ours]\naws_access_key_id = tester\naws_secret_access_key = an-s3-secret\n"
    write_files(tmp_path, {"pkgbuild-config/settings.yaml": settings, "home/.aws/credentials": keys})
    env = dict.fromkeys(["ANACONDA_API_TOKEN", "AWS_SECRET_ACCESS_KEY"], "wrong") | {"OUR_TOKEN": TOKEN}
    env |= dict.fromkeys(["ANACONDA_API_URL", "AWS_ENDPOINT_URL"], NOWHERE)
    file = conda_package(tmp_path)
    for name in ("site", "bucket", "shelf"):
        publisher("upload", "--to", name, file, env=env)
    assert to_anaconda.names() == to_s3.names() == [file.name]
    assert to_anaconda.site.packages["demo"]["public"] is False
    assert (tmp_path / "home/shelf/linux-64" / file.name).exists()


def test_wrong_s3_keys_are_refused_at_once(to_s3):
    assert "AWS_ACCESS_KEY_ID" in to_s3("list", env={"AWS_SECRET_ACCESS_KEY": "wrong"}, status=1).stderr
    assert len(to_s3.proxy.requests) == 1
