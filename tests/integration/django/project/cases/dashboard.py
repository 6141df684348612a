import re

from django.conf import settings
from django.contrib.auth.models import Permission, User
from django.test import Client, TestCase, override_settings
from everytick.django import scheduler
from shop import tasks


class Dashboard(TestCase):
    def setUp(self):
        self.client = Client(enforce_csrf_checks=True)
        self.user = User.objects.create_user("operator")
        self.user.user_permissions.add(Permission.objects.get(codename="use_dashboard"))
        self.client.force_login(self.user)

    def secret(self, client):
        return re.search(r'name="csrf" value="(.+?)"', client.get("/scheduler/").text)[1]

    def test_who_gets_in(self):
        def status(user):
            (client := Client()).force_login(user)
            return client.get("/scheduler/history").status_code

        self.assertEqual(status(self.user), 200)
        self.assertEqual(status(User.objects.create_superuser("root")), 200)
        self.assertEqual(status(User.objects.create_user("staff", is_staff=True)), 403)
        self.assertEqual(status(User.objects.create_superuser("former", is_active=False)), 302)
        with override_settings(LOGIN_URL="/enter/"):
            self.assertEqual(
                Client().get("/scheduler/history?a=1").url, "/enter/?next=/scheduler/history%3Fa%3D1"
            )

    def test_pages_show_the_tests_runs(self):
        run = scheduler.sync.enqueue(tasks.write.with_args("<b>seen"))
        scheduler.sync.run_queued()
        for path in ("", "history", "jobs/write", "schedules", "alerts", "outages", "processes"):
            self.assertContains(self.client.get(f"/scheduler/{path}"), 'href="/scheduler/history"')
        self.assertContains(self.client.get(f"/scheduler/runs/{run.id}"), "&lt;b&gt;seen")
        self.assertEqual(self.client.get("/scheduler/nothing").status_code, 404)

    def test_a_schedule_can_be_edited_before_any_server_has_started(self):
        self.assertContains(self.client.get("/scheduler/edit?key=nightly"), 'value="0 3 * * *"')
        form = {"cron": "0 4 * * *", "timezone": "UTC", "csrf": self.secret(self.client)}
        self.client.post("/scheduler/edit?key=nightly", form)
        self.assertEqual(scheduler.sync.schedule("nightly").cron, "0 4 * * *")
        self.assertEqual(self.client.get("/scheduler/edit?key=write").status_code, 404)

    async def test_under_asgi(self):
        await self.async_client.aforce_login(self.user)
        self.assertContains(await self.async_client.get("/scheduler/"), "nightly")

    def test_an_action_needs_the_secret_of_its_own_session(self):
        (other := Client()).force_login(self.user)
        for secret in ("", self.secret(other)):
            self.assertEqual(
                self.client.post("/scheduler/pause", {"key": "nightly", "csrf": secret}).status_code, 403
            )
        self.assertEqual(scheduler.sync.schedules(["nightly"]), [])
        form = {"key": "nightly", "csrf": self.secret(self.client)}
        self.assertContains(self.client.post("/scheduler/pause", form, follow=True), 'id="notice"')
        self.assertTrue(scheduler.sync.schedule("nightly").paused)

    def test_signing_out_is_djangos(self):
        self.client.post("/scheduler/sign-out")
        self.client.post("/scheduler/sign-out", {"csrf": self.secret(self.client)})
        self.assertEqual(self.client.get("/scheduler/").status_code, 302)

    @override_settings(
        MIDDLEWARE=[*settings.MIDDLEWARE, "django.contrib.auth.middleware.LoginRequiredMiddleware"]
    )
    def test_monitors_use_their_tokens(self):
        monitor = Client(headers={"Authorization": "Bearer of the monitor"})
        self.assertEqual(Client().get("/scheduler/health/live").json(), {"status": "live"})
        self.assertNotIn("problems", Client().get("/scheduler/health").json())
        self.assertIn("problems", monitor.get("/scheduler/health").json())
        self.assertEqual(self.client.get("/scheduler/metrics").status_code, 401)
        self.assertContains(monitor.get("/scheduler/metrics"), "scheduler_processes")
        self.assertEqual(monitor.get("/scheduler/").status_code, 302)
