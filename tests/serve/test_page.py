"""The page, in headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import serving

import pysim

HOSTILE = '<img src=x onerror="document.title=1"><script>document.title=1</script>&amp;'
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium")
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 127.0.0.2"
        yield playwright.chromium.launch(executable_path=path, args=[only_loopback, "--no-proxy-server"])


@pytest.fixture
def visit(browser):
    """Fails if a page has an error, or wants anything from elsewhere."""
    faults = []

    def visit(server, path="/", locale="en-US", width=1100):
        page = browser.new_page(locale=locale, viewport={"width": width, "height": 700})
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda asked: asked.url.startswith((server.url, "data:")) or faults.append(asked.url))
        page.goto(server.url + path)
        return page

    yield visit
    for context in browser.contexts:
        context.close()
    assert not faults


def submit(page, form, **fields):
    page.click(f"nav button[value={form}]")
    for name, value in fields.items():
        page.fill(f"#{form} [name={name}]", value)
    page.click(f"#{form} .go")
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")


def test_two_texts_in_both_languages(visit, server, index):
    page, a, b = visit(server), "😀𠮷这张券可以退款", "😀这张优惠券不可以退款"
    submit(page, "compare", a=a, b=b)
    expect(page.locator(".score")).to_contain_text(f"{index.model.similarity(a, b):.3f}")
    expect(page.locator("#results .text")).to_have_text([a, b])
    expect(page.locator("#results .conflict")).to_have_text(["不可以退款"])
    expect(page.locator("#results .near")).to_have_text(["券", "优惠券"])
    expect(page.locator(".named").first).to_contain_text("Conflict: negation")
    page.click("#language")
    expect(page.locator(".named").first).to_contain_text("冲突：否定")
    expect(visit(server, locale="zh-CN").locator("nav button")).to_have_text(["比较", "重排", "搜索"])


def test_passages(visit, server):
    page = visit(server)
    submit(page, "rerank", query="如何关闭自动续费", passages="可以开启自动续费。\n\n可以关掉自动续费。")
    expect(page.locator("#results .text")).to_have_text(["可以关掉自动续费。", "可以开启自动续费。"])
    expect(page.locator("#results .near")).to_have_text(["关掉"])
    expect(page.locator(".named")).to_contain_text("antonym")
    submit(page, "rerank", passages="自动续费" * 20_000)
    expect(page.locator("#results .note")).to_contain_text("characters to explain")
    submit(page, "rerank", passages="长" * 100_001)
    expect(page.locator("#status.error")).to_contain_text("100,000")


def test_texts_stay_text_and_fit_a_phone(visit, server):
    page = visit(server, width=360)
    submit(page, "search", query="邮费怎么算")
    expect(page.locator("article").first).to_contain_text(f"运费怎么计算id: {2**60 + 1}")
    expect(page.locator("article").first).to_contain_text("answer: <img src=x onerror=alert(1)>按重量")
    assert page.locator("main img").count() == 0
    submit(page, "compare", a=HOSTILE + "w" * 200, b=HOSTILE)
    expect(page.locator("#results .text").last).to_have_text(HOSTILE)
    assert page.locator("main img, main script").count() == 0 and page.title() == "pysim"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_key_is_asked_for(visit, locked):
    page = visit(locked)
    for key, said in (("钥匙", "That is not the key."), ("s3cret-key", "")):
        page.fill("#unlock input", key)
        page.press("#unlock input", "Enter")
        expect(page.locator("#status")).to_have_text(said)
    expect(page.locator("article")).to_have_count(1)
    expect(page.locator("#unlock")).to_be_hidden()
    submit(page, "search")
    expect(page.locator("#status")).to_contain_text("--index")


def test_the_api_reference_needs_no_network(visit, server):
    page = visit(server, "/docs")
    page.get_by_text("/v1/similarity").click()
    page.click("text=Try it out")
    page.click("text=Execute")
    expect(page.locator(".live-responses-table")).to_contain_text('"scores"')


def test_the_server_and_its_page_search_by_the_indexs_score(visit, model, tmp_path):
    index = pysim.Index(model, by="relevance")
    index.add(["邮费按包裹的重量计算，满九十九元包邮。"])
    index.save(tmp_path)
    (hit,) = index.search("邮费怎么算")
    with serving("--index", tmp_path) as server:
        assert server.client.post("/v1/search", json={"query": "邮费怎么算"}).json() == {"hits": [vars(hit)]}
        page = visit(server)
        submit(page, "search", query="邮费怎么算")
        expect(page.locator(".score")).to_contain_text(f"{hit.score:.3f}")
        page.select_option("#search select", "similarity")
        submit(page, "search")
        expect(page.locator(".score")).to_contain_text(f"{model.similarity('邮费怎么算', hit.text):.3f}")
