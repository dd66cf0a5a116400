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
