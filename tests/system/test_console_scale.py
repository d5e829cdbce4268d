"""With 100,000 tags in a zone, the console still fetches and draws one page of them."""

from system.browser import Browser
from system.fake_reader import report, tag

TAGS = 100_000
SITE = """
[agent]
id = "stock"

[readers.racks]
driver = "llrp"
address = "{reader}"

[zones.high-bay]
antennas = ["racks:1"]
timeout = "1h"

[http]
listen = "127.0.0.1:0"
"""


def serials_shown(browser):
    return [int(name.rsplit(".", 1)[1]) for name in browser.texts("td:first-child")]


def test_a_large_stock_is_paged_and_searched(make_agent, reader, cleanup, tmp_path):
    agent = make_agent(SITE.format(reader=reader.address))
    agent.start()
    reader.wait_until_reading()
    for first in range(0, TAGS, 1000):
        serials = range(first, first + 1000)
        reader.send(report(*(tag(f"3074257BF7194E40{serial:08X}") for serial in serials)))

    browser = cleanup.enter_context(Browser(tmp_path / "profile"))
    browser.open(f"{agent.http_address}#/zones", "100,000 tags in 1 zone", "1–50 of 100,000")
    assert serials_shown(browser) == list(range(50))
    browser.click("Next")
    browser.wait_for("51–100 of 100,000")
    assert serials_shown(browser) == list(range(50, 100))
    browser.click("Previous")
    browser.wait_for("1–50 of 100,000", "812345.49")
    assert serials_shown(browser) == list(range(50))
    assert len(browser.texts("*")) < 1000

    browser.fill("#search input", "sgtin:0614141")
    browser.wait_for("The first 50 tags")
    browser.fill("#search input", "urn:epc:id:sgtin:0614141.812345.99999")
    browser.wait_for("In high-bay since", "Arrived in high-bay")

    sizes = browser.run(
        "return performance.getEntriesByType('resource').map((it) => it.transferSize)"
    )
    assert 0 < max(sizes) < 20_000
    assert browser.faults() == []
