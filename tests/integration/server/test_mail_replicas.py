from itertools import pairwise

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.stages("sqlite", "postgres")
async def test_two_servers_keep_one_pace_also_across_a_hand_over(site, mailbox, chatter):
    first = site.serve(mail_interval=0.2)
    chatter.mails(1)
    second = site.serve(mail_interval=0.2)
    chatter.mails(5)
    first.stop()
    second.wait_for("mail.sent", 3)
    assert min(b.arrived - a.arrived for a, b in pairwise(mailbox.messages)) >= 0.2
    assert len({mail.recipient for mail in mailbox.messages}) == len(mailbox.messages)
