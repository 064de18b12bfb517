"""A lead with no API key, in Chromium, on a real `serve` and its worker."""

from playwright.sync_api import expect

from tests.support.browser import sign_in

PATIENCE = 240_000


def test_launch_watch_open_a_failed_trial_and_see_the_cause(install, page):
    installation = install()
    installation.token("atlas")
    server = installation.serve()
    sign_in(page, f"{server.url}/projects/atlas/")

    page.get_by_role("link", name="Run", exact=True).first.click()
    page.get_by_label("Release", exact=True).fill("1.0")
    page.get_by_label("Candidate").fill("scripted/staller")
    page.get_by_label("Baseline").fill("scripted/diligent")
    page.get_by_role("button", name="Run").click()

    # The matrix fills without a reload: the bar is there only while the launch is in progress.
    live = page.locator("#live")
    expect(live.locator("progress[value='30']")).to_be_visible(timeout=PATIENCE)
    expect(live).to_contain_text("selfcheck finished", timeout=PATIENCE)

    live.get_by_role("link", name="3 failed").first.click()
    expect(page.locator("#candidate")).to_contain_text("plan_only")
    expect(page.locator("#baseline")).to_contain_text("Pass")
    expect(page.locator(".first-difference")).to_contain_text("steer")
    expect(page.locator(".transcript").last).to_contain_text("The model kept planning")

    page.get_by_role("link", name="1.0").click()
    expect(page.locator("#status")).to_contain_text("Blocked")
    assert page.errors == []
