from playwright.sync_api import expect

TOKEN = "0123456789abcdef"
TEXT = "😡 <b>My card was</b> **charged** twice &amp;\n  <img src=x> on the invoice for one payment"


def test_a_text_is_tried_in_a_browser(page, serving, marked_up, markup_label, tmp_path):
    marked_up.save(tmp_path / "m.wec")
    faults, requested = [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: requested.append(request.url))
    with serving(tmp_path / "m.wec", "--token", TOKEN) as address:
        page.goto(address)
        expect(page.get_by_role("alert")).to_have_text("This service needs its token.")
        page.get_by_label("Token").fill(TOKEN)
        page.get_by_label("Text").fill(TEXT)
        page.get_by_role("button", name="Classify").click()

        expect(page.locator("#prediction")).to_have_text(markup_label)
        found = marked_up.explain(TEXT)
        assert page.locator("#marked").inner_text() == TEXT
        marked = page.locator("#marked mark.for").all_inner_texts()
        assert set(marked) == {word.word for word in found.words_for}
        assert "charged" in marked
        votes = page.locator("#members td:nth-child(2)").all_inner_texts()
        assert votes == [vote.vote for vote in found.members]
        assert page.locator("img, b").count() == 0

        page.get_by_label("Text").fill("Привет")
        page.get_by_label("Text").press("Control+Enter")
        expect(page.locator("#note")).to_contain_text("no known words")
    assert not faults
    assert all(url.startswith(address) for url in requested)


def test_the_page_says_what_it_knows_and_fits_a_phone(page, serving, marked_up, tickets, tmp_path):
    name = "a_long_name_" * 6
    marked_up.save(tmp_path / f"{name}.wec")
    mixed = [f"{one} {two}" for one, two in zip(tickets[0][:40], tickets[0][40:80], strict=True)]
    doubtful = mixed[marked_up.predict_proba(mixed).max(axis=1).argmin()]
    page.set_viewport_size({"width": 320, "height": 640})

    def classify(text):
        page.get_by_label("Text").fill(text)
        page.get_by_role("button", name="Classify").click()

    with serving(tmp_path / f"{name}.wec", "--token", TOKEN) as address:
        page.goto(address)
        alert, verdict = page.get_by_role("alert"), page.locator("#verdict")
        page.get_by_label("Token").fill("пароль")
        classify("my")
        expect(alert).to_contain_text("That token is wrong.")
        page.get_by_label("Token").fill(TOKEN)
        classify("my")
        expect(verdict).to_have_text("None of these")
        expect(page.locator("#note")).to_contain_text("unfamiliar")
        expect(page.locator("h1")).to_contain_text(name)
        classify(doubtful)
        expect(verdict).to_have_text("Unsure")

        held = []
        page.route("**/predict", lambda route: held.append(route), times=1)
        with page.expect_request("**/predict"):
            classify(f"{TEXT} {'x' * 90}")
        expect(page.get_by_role("status")).to_have_text("Classifying…")
        expect(page.locator("#result")).to_be_hidden()
        held[0].continue_()
        expect(page.locator("#result")).to_be_visible()
        expect(verdict).to_be_hidden()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320

        classify(" \n\u200b")
        expect(alert).to_have_text("Type a text first.")
        expect(page.locator("#result")).to_be_hidden()
    classify("my")
    expect(alert).to_contain_text("does not answer")
