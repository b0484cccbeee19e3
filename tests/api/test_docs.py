from playwright.sync_api import expect


def test_the_api_docs_load_from_this_server_alone(db, live_server, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{live_server.url}/api/v1/docs")

    expect(page.get_by_text("/api/v1/recall", exact=True)).to_be_visible()
    assert [url for url in requested if not url.startswith((live_server.url, "data:"))] == []
