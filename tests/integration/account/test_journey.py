"""A real browser, server process and SMTP server. New York's clocks go forward on 8 March 2026."""

import re
from zoneinfo import ZoneInfo

from playwright.async_api import expect

from tests.support.server import EVERY_SECOND, faketime

ADDRESS = "cy@example.com"


def link_in(mail, path):
    return re.search(rf"http://\S+{path}\?token=\S+", mail.get_body("plain").get_content())[0]


async def test_a_new_member_gets_a_report_once_a_day_across_a_clock_change_then_stops_it(
    site, mailbox, browser
):
    page = await browser.new_page(timezone_id="America/New_York")
    site.settings |= {"smtp_url": mailbox.url, "cron_heartbeat": EVERY_SECOND}
    server = site.serve(env=faketime("2026-03-07 10:00:00"))
    mentor = server.post(
        "users", email="ada@example.com", name="Ada", role="mentor", hourly_rate=0, monday_mail=False
    )

    def restart(at):
        assert server.stop() == 0
        return site.serve(port=server.url.rpartition(":")[2], env=faketime(at))

    def reports():
        found = [mail for mail in mailbox.to(ADDRESS) if mail["List-Unsubscribe"]]
        return [
            f"{mail['Date'].datetime.astimezone(ZoneInfo('America/New_York')):%d %H:%M %Z}" for mail in found
        ]

    async def press(name):
        await page.get_by_role("button", name=name, exact=True).click()

    await page.goto(server.url)
    await page.get_by_role("link", name="Create an account").click()
    await page.get_by_label("Email address").fill(ADDRESS)
    await press("Email me a link")
    link = link_in((await mailbox.arrival(1))[0], "/account/link")
    assert server.api.get(link).status_code == 200
    await page.goto(link)
    await page.get_by_label("Name").fill("Cy")
    await press("Create my account")
    await expect(page.get_by_text("Times are in America/New_York")).to_be_visible()

    await press("Sign out")
    await page.get_by_label("Email address").fill(ADDRESS)
    await press("Email me a sign-in link")
    magic = link_in((await mailbox.arrival(2))[1], "/account/link")
    await page.goto(magic)
    await press("Sign in")

    server.post("sessions", mentor_id=mentor["id"], mentee_id=2, starts_at="2026-03-12T15:00Z")
    await page.get_by_label("When").select_option(label="Every day at 6 AM")
    await page.locator("#new-report").get_by_label("Report").select_option(label="Week ahead")
    await press("Schedule the report")
    await page.get_by_role("button", name="Switch off Monday mail").click()
    await expect(page.get_by_role("status")).to_contain_text("switched off")
    days = ["Sat 7", "Sun 8", "Mon 9", "Tue 10", "Wed 11"]
    await expect(page.locator("#report-1 time")).to_have_text([f"{day} Mar 2026, 06:00" for day in days])

    server = restart("2026-03-07 10:59:56")
    await mailbox.arrival(3)
    server = restart("2026-03-08 09:59:56")
    await mailbox.arrival(4)
    # By now it is 06:00 by yesterday's offset.
    server = restart("2026-03-08 11:00:00")
    server.let_finish("heartbeat")
    assert reports() == ["07 06:00 EST", "08 06:00 EDT"]
    await page.reload()
    await expect(page.locator("#report-1").get_by_text("Mailed")).to_have_count(2)

    await page.goto(link_in(mailbox.messages[-1], "/unsubscribe"))
    assert server.api.get("/api/report-schedules/1").json()["enabled"]
    await press("Unsubscribe")
    await expect(page.get_by_role("heading")).to_have_text("You are unsubscribed")
    server = restart("2026-03-09 10:00:00")
    server.let_finish("heartbeat")
    assert len(reports()) == 2 and len(site.listing("mail")) == 4

    (cookie,) = await page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Lax")
    log = "".join(each.log() for each in site.servers)
    secrets = [link.partition("=")[2], magic.partition("=")[2], cookie["value"]]
    assert '"/account/link"' in log and not [secret for secret in secrets if secret in log]
