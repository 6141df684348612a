"""What the files in deploy/ must keep true of each other and of the product."""

import json
import re
import tomllib
from configparser import ConfigParser

import pytest
import yaml
from dotenv import dotenv_values

from mentoring.config.environment import NAMES, load_settings
from mentoring.settings import PREFIX, Settings
from tests.support.watchdog import DEPLOY

ROOT = DEPLOY.parent
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()
FILES = [path for path in sorted(DEPLOY.iterdir()) if path.is_file()]
SERVICES = [
    service
    for name in ("compose.yaml", "compose.workers.yaml")
    for service in yaml.safe_load((DEPLOY / name).read_text())["services"].values()
    if "build" in service
]
PODS = [
    manifest["spec"]["template"]["spec"]
    for manifest in yaml.safe_load_all((DEPLOY / "kubernetes.yaml").read_text())
    if manifest["kind"] == "Deployment"
]
UNIT = ConfigParser()
UNIT.read(DEPLOY / "mentoring.service")
COOLIFY_GRACE = 30
MARGIN = 5
"""Seconds in which a server that has used up its shutdown timeout records what is stuck, and exits."""


def settings_of(service):
    """As the service starts when its user has given only the variables that Compose insists on."""
    given = {
        "BASE_URL": "https://example.com",
        "MAIL_FROM": "a@example.com",
    }
    variables = {}
    for name, value in service["environment"].items():
        value = re.sub(r"\$\{(?:MENTORING_)?(\w+):\?}", lambda match: given.get(match[1], match[1]), value)
        if not value.endswith(":-}"):
            variables[name.removeprefix(PREFIX)] = value
    return load_settings(variables)


@pytest.mark.parametrize("service", SERVICES)
def test_compose_gives_valid_settings_and_waits_out_the_shutdown(service):
    grace = min(int(service["stop_grace_period"].removesuffix("s")), COOLIFY_GRACE)

    assert grace >= settings_of(service).shutdown_timeout + MARGIN


def test_systemd_and_kubernetes_wait_out_the_shutdown():
    needed = Settings().shutdown_timeout + MARGIN

    assert UNIT.getint("Service", "TimeoutStopSec") >= needed
    for pod in PODS:
        lifecycle = pod["containers"][0].get("lifecycle")
        pause = int(lifecycle["preStop"]["exec"]["command"][1]) if lifecycle else 0
        assert pod["terminationGracePeriodSeconds"] >= pause + needed


def test_nothing_runs_as_root():
    assert re.search(r"^USER [1-9]\d*:", DOCKERFILE.rpartition("FROM ")[2], re.MULTILINE)
    assert not any("user" in service for service in SERVICES)
    assert [pod["securityContext"]["runAsNonRoot"] for pod in PODS] == [True, True]
    assert UNIT["Service"]["User"] != "root"


def test_the_database_and_its_backups_lie_on_the_volume():
    folder = re.search(r"MENTORING_DATA_DIR=(\S+)", DOCKERFILE)[1]

    assert f"VOLUME {folder}\n" in DOCKERFILE
    assert SERVICES[0]["volumes"] == [f"data:{folder}"]
    assert Settings(data_dir=folder).sqlite_file.is_relative_to(folder)
    assert settings_of(SERVICES[0]).backup_dir.is_relative_to(folder)


def test_only_a_new_install_gets_a_new_name_for_its_volume():
    example = dotenv_values(DEPLOY / ".env.example", interpolate=False)
    ours = {name.removeprefix(PREFIX): value for name, value in example.items() if name.startswith(PREFIX)}

    assert example["COMPOSE_PROJECT_NAME"] != DEPLOY.name
    assert load_settings(ours).smtp_password == "pa$word"
    for path in DEPLOY.glob("compose*.yaml"):
        compose = yaml.safe_load(path.read_text())
        assert "name" not in compose and not any(compose.get("volumes", {}).values())


def test_replicas_and_workers_share_one_database_and_one_queue():
    web, worker = map(settings_of, SERVICES[1:])

    assert web == worker
    assert web.queue_url and not web.sqlite_file


def test_every_setting_named_exists():
    pages = [ROOT / "docs/platform/deploying.md", ROOT / "docs/platform/watchdog.md"]
    named = {name for path in FILES + pages for name in re.findall(rf"{PREFIX}(\w+)", path.read_text())}

    assert len(named) > 10
    assert named <= set(NAMES)


def test_the_image_gets_all_that_the_package_is_built_from():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    let_in = set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    extras = re.findall(r"EXTRAS(?:=|: )([\w,]+)", "".join(path.read_text() for path in FILES))

    assert let_in == {"pyproject.toml", "constraints.txt", project["project"]["readme"], *packages}
    assert set(",".join(extras).split(",")) <= project["project"]["optional-dependencies"].keys()


def test_the_server_listens_where_the_others_look_for_it():
    command = json.loads(re.search(r"^CMD (.+)", DOCKERFILE, re.MULTILINE)[1])
    port = command[command.index("--port") + 1]

    assert f":{port}/health/live" in DOCKERFILE
    assert {tuple(service["expose"]) for service in SERVICES if "expose" in service} == {(port,)}
    assert PODS[0]["containers"][0]["ports"][0]["containerPort"] == int(port)


def test_workers_sync_before_they_start():
    assert [container["command"] for container in PODS[1]["initContainers"]] == [["mentoring", "sync"]]


def test_each_install_has_its_own_names_in_traefik():
    labels = yaml.safe_load((DEPLOY / "compose.traefik.yaml").read_text())["services"]["web"]["labels"]

    # Compose fills in no variable in a mapping's keys.
    assert isinstance(labels, list)
    names = {label.split(".")[3] for label in labels if label.startswith("traefik.http.")}
    assert names == {"${COMPOSE_PROJECT_NAME}-web"}
