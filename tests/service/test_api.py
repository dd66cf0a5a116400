import httpx
import pytest

from wec import InputError
from wec.service.server import check_exposure

SURE = "I was charged twice, please refund the payment"
TOKEN = "0123456789abcdef"
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def client(serving, model_path):
    with (
        serving(model_path, "--max-bytes", 20_000) as address,
        httpx.Client(base_url=address, timeout=60, trust_env=False) as client,
    ):
        yield client


def test_one_text(client, classifier):
    assert client.post("/predict", json={"text": SURE}).json() == {
        "prediction": "billing",
        "confidence": classifier.label([SURE])["confidence"][0],
        "note": None,
        "model": client.get("/model").json()["model"],
    }
    assert client.post("/predict", json={"text": ""}).json()["note"] == "empty text"


def test_a_batch_with_abstention_and_runners_up(client, classifier):
    texts, options = [SURE, "", "Привет", "please help"], {"min_precision": 0.85, "top_k": 2}
    answer = client.post("/predict", json={"texts": texts, **options}).json()
    rows, expected = answer["predictions"], classifier.label(texts, **options)
    assert [row["prediction"] for row in rows] == ["billing", None, None, None]
    assert [row["note"] for row in rows] == [None, "empty text", "no known words", "unfamiliar"]
    assert [row["top"][0]["label"] for row in rows] == expected["prediction_1"]
    assert [row["top"][1]["confidence"] for row in rows] == expected["confidence_2"]
    assert 0 < answer["abstention"]["expected_coverage"] < 1
    assert list(answer["abstention"]["class_precision"]) == classifier.classes_.tolist()
    assert client.post("/predict", json={"texts": []}).json()["predictions"] == []


def test_scores_have_the_familiarity(client, classifier):
    rows = client.post("/predict", json={"texts": [SURE, "my"], "scores": True}).json()
    expected = classifier.label([SURE, "my"], scores=True)["familiarity"]
    assert [row["familiarity"] for row in rows["predictions"]] == expected


def test_health_model_explanation_and_openapi(client, classifier):
    assert client.get("/health").json() == {"status": "ok"}
    model = client.get("/model").json()
    assert model["classes"] == classifier.classes_.tolist()
    assert model["held_out"]["accuracy"] == classifier.scores_["accuracy"]
    best = {"text": SURE, "min_precision": model["best_precision"]}
    assert client.post("/predict", json=best).status_code == 200
    [word] = client.post("/explain", json={"text": SURE, "top": 1}).json()["words_for"]
    assert word["word"] == classifier.explain(SURE).words_for[0].word
    paths = client.get("/openapi.json").json()["paths"]
    assert set(paths) == {"/predict", "/explain", "/model", "/health"}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{}", "either `text` or `texts`"),
        (b'{"text": "a", "texts": []}', "either `text` or `texts`"),
        (b'{"text": 5}', "text: Input should be a valid string"),
        (b'{"texts": ["a", null]}', "texts.1: "),
        (b'{"text": "\\ud800"}', "text: "),
        (b'{"text": "a", "topk": 2}', "topk: "),
        (b'{"text": "a", "top_k": 0}', "top_k: "),
        (b'{"text": "a", "min_precision": NaN}', "above 0 and below 1"),
        (b'{"text": "a", "min_precision": 0.9999}', "cannot reach a precision of 0.9999"),
        (b'{"texts": [' + b'"a",' * 1000 + b'"a"]}', "at most 1000"),
        (b'{"text": ', "Send a JSON object"),
        (b"[]", "Send a JSON object"),
        (b"", "Send a JSON object"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_request_gets_one_line(client, body, cause):
    response = client.post("/predict", content=body, headers=JSON)
    assert response.status_code == 422
    assert cause in response.json()["detail"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_request_is_refused(client, chunked):
    parts = [b'{"text": "', *[b"word " * 1000] * 5, b'"}']
    body = iter(parts) if chunked else b"".join(parts)
    response = client.post("/predict", content=body, headers=JSON)
    assert response.status_code == 413
    assert "20,000 bytes" in response.json()["detail"]


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:80", 200), ("[::1]:80", 200), ("127.0.0.1.example.test", 403), ("[", 403)],
)
def test_without_a_token_only_loopback_names_are_answered(client, host, status):
    assert client.get("/model", headers={"Host": host}).status_code == status


def test_a_token_guards_everything_about_the_model(serving, model_path):
    with (
        serving(model_path, "--token", TOKEN) as address,
        httpx.Client(base_url=address, timeout=60, trust_env=False) as client,
    ):
        for given, status in [("", 401), (f"Bearer {TOKEN}é", 401), (f"Bearer {TOKEN}", 200)]:
            headers = {"Authorization": given.encode(), "Host": "wec.example.test"}
            assert client.get("/model", headers=headers).status_code == status
            for path in ("/predict", "/explain"):
                assert client.post(path, json={"text": "a"}, headers=headers).status_code == status
        assert client.get("/health").status_code == 200


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "wec.example.test"])
def test_other_addresses_need_a_good_token(host):
    with pytest.raises(InputError, match="a token is required"):
        check_exposure(host, None)
    with pytest.raises(InputError, match="at least 16"):
        check_exposure(host, "secret")
    check_exposure(host, TOKEN)


def test_a_busy_port_gets_one_line(client, wec, model_path):
    done = wec("serve", model_path, "--port", client.base_url.port)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert "Address already in use" in line
