"""The trend charts in Chromium, which can reach nothing but the test's own server."""

from playwright.sync_api import expect

from runtime.formats.packs import IMAGE
from tests.support.summaries import summary

HOSTILE = '<a href="https://example.com">x</a>'


def test_the_charts_draw_keep_text_as_text_and_link_to_releases(signed_in_page, release):
    page = signed_in_page
    release.another("0.9").everything()
    pack = {
        "id": "own",
        "scenarios": [{"id": IMAGE.id, "title": IMAGE.title}, {"id": "x", "title": HOSTILE}],
    }
    document = summary({IMAGE: "fail", HOSTILE: "pass"})
    document["run"]["pack"] = pack
    release.candidate(document)
    release.baseline()
    page.reload()

    expect(page.locator(".chart .cartesianlayer")).to_have_count(6)
    points = page.locator("#chart-completionRate .scatterlayer .point")
    expect(points).to_have_count(4)
    expect(page.locator("#chart-heat")).to_contain_text(HOSTILE)
    expect(page.locator(".chart a")).to_have_count(0)

    # Plotly takes clicks on a layer above its points.
    points.last.hover(force=True)
    expect(page.locator("#chart-completionRate .hovertext")).to_contain_text("Candidate: 50%")
    points.last.click(force=True)
    page.wait_for_url(f"**{release.page_url}")
