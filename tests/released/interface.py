"""What users' programs rely on, as one line for each fact.

`python -m tests.released.interface` prints those that the user docs show. At a release, add them to
interface.txt.
"""

import ast
import asyncio
import dataclasses
import inspect
import pkgutil
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import typer

import mentoring
from mentoring import cli
from mentoring.app import build_app
from mentoring.cli import shared
from mentoring.mail import Outcome
from mentoring.settings import PREFIX, Settings
from mentoring.transactions import read
from mentoring.wiring import open_platform
from scheduler.testing import VirtualClock

ROOT = Path(mentoring.__file__).parents[1]
DOCUMENTED = {
    "scheduler": None,
    "scheduler.channels": "Alert Apprise Channel Sentry Webhook",
    "scheduler.dashboard": None,
    "scheduler.dashboard.look": "Look",
    "scheduler.endpoints": "health_routes",
    "scheduler.metrics": "Gauge metrics_route",
    "scheduler.migrations": "include_name",
    "scheduler.problem": "Loss",
    "scheduler.testing": None,
    "mentoring.app": "create_app",
    "mentoring.domain.bookings": "tell",
    "mentoring.domain.sessions": "Session",
    "mentoring.mail": "CalendarEvent Message Priority",
    "mentoring.transactions": "read sweep sweep_plainly write",
}
"""The modules that the user docs name, and what is in them. None stands for its `__all__`."""
HANDED_OVER = {"InvalidSchedule", "Look", "Run", "RunRecord", "Shift", "Visit"}
"""No user makes one of these, so their constructors are free to change."""
CALLED = {name.title(): name for name in ("scheduler", "context", "outbox", "schedule")} | {
    "Transaction": "tx"
}
"""How the docs' examples name an object of each class."""
FOR_CONTRIBUTORS = ("development.md", "figures.md")
DESCRIBES_ITSELF = ("command ", "watchdog ", "field ", "setting ", "job ")
"""By `--help`, the OpenAPI description or the dashboard."""


def names():
    for module, listed in DOCUMENTED.items():
        for name in listed.split() if listed else pkgutil.resolve_name(module).__all__:
            yield from _described(f"{module}.{name}", pkgutil.resolve_name(f"{module}:{name}"))
    yield from (
        f"column sessions.{each.name}" for each in pkgutil.resolve_name("mentoring.domain.tables:sessions").c
    )


def _described(path, value):
    yield f"name {path}"
    if inspect.isclass(value):
        fields = [each.name for each in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
        fields += [*getattr(value, "model_fields", ()), *getattr(value, "__members__", ())]
        yield from (f"name {path}.{field}" for field in fields)
        if issubclass(value, Exception):
            yield from (f"base {path} {base.__name__}" for base in value.__mro__[1:-3])
        for name, member in inspect.getmembers(value):
            function = getattr(member, "fget", None) or getattr(member, "func", member)
            ours = str(getattr(function, "__module__", "")).startswith(("scheduler", "mentoring"))
            if ours and inspect.isroutine(function) and (name[0] != "_" or name == "__init__"):
                yield from _described(f"{path}.{name}", member)
    elif inspect.isroutine(value) and callable(value):
        parameters = [each for each in inspect.signature(value).parameters.values() if each.name != "self"]
        needed = [
            each.name for each in parameters if each.default is each.empty and not str(each).startswith("*")
        ]
        yield f"call {'await ' * inspect.iscoroutinefunction(value)}{path}({', '.join(needed)})"
        for position, each in enumerate(parameters):
            place = position if each.kind < each.VAR_POSITIONAL else each.kind.name.lower()
            yield f"parameter {path} {each.name} {place}"


def commands():
    for name, command in typer.main.get_command(cli.app).commands.items():
        if name in shared.SUMMARIES:
            actions = shared.parser_of(name)._actions[1:]
            yield (
                f"command {name} needs "
                f"({', '.join(each.dest for each in actions if each.required and each.nargs != '?')})"
            )
            for each in actions:
                yield from (
                    f"command {name} {flag} default {each.default}"
                    for flag in each.option_strings or [each.dest]
                )
            continue
        yield f"command {name} needs ({', '.join(each.name for each in command.params if each.required)})"
        for each in command.params:
            yield from (f"command {name} {flag} default {each.default}" for flag in each.opts)
    said = subprocess.check_output([sys.executable, ROOT / "deploy/watchdog.py", "--help"], text=True)
    yield from (f"watchdog {flag}" for flag in re.findall(r"(?m)^  (--[a-z-]+)", said))


def settings():
    for name, field in Settings.model_fields.items():
        yield f"setting {PREFIX}{name.upper()} default {field.default}"


def events():
    for package in ("scheduler", "mentoring", "jobs"):
        for file in (ROOT / package).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_text())):
                if isinstance(node, ast.JoinedStr) and ast.unparse(node) == "f'mail.{reply.outcome}'":
                    yield from (f"event mail.{outcome}" for outcome in Outcome)
                text = node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
                if re.fullmatch(
                    r"(?!mentoring|uvicorn)[a-z]+\.(?!html|css|js|db|ics|timers|id$|tab$)[a-z_]+", text
                ):
                    yield f"event {text}"


async def served(folder):
    async with open_platform(Settings(data_dir=folder), VirtualClock()) as platform, platform.scheduler:
        await platform.context.clock.advance(hours=1)
        app = build_app(platform)
        headers = {"Authorization": f"Bearer {platform.admin_token}", "X-Watchdog": "1"}
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(transport=transport, base_url="http://x", headers=headers) as client:
            lines = [f"health {name}" for name in (await client.get("/health")).json()]
            metrics = (await client.get("/metrics")).text
            shapes = (await client.get("/api/openapi.json")).json()["components"]["schemas"]
        scheduler, context = platform.scheduler, platform.context
        async with read(platform) as tx:
            parts = (
                scheduler,
                scheduler.sync,
                context,
                context.outbox,
                tx,
                await scheduler.schedule("heartbeat"),
            )
    for name, labels in re.findall(r"(?m)^(\w+)(\{.*\})? ", metrics):
        lines.append(" ".join(["metric", name, *re.findall(r'(\w+)="', labels)]))
    lines += [f"field {name}.{field}" for name in shapes for field in shapes[name].get("properties", ())]
    for part in parts:
        lines += [f"attribute {type(part).__name__}.{name}" for name in dir(part) if name[0] != "_"]
    return [*lines, *_routes(app.routes), *(f"job {name}" for name in platform.scheduler.jobs)]


def _routes(routes, prefix=""):
    for route in routes:
        if hasattr(route, "methods"):
            yield from (f"route {how} {prefix}{route.path}" for how in route.methods if how != "HEAD")
        else:
            yield from _routes(route.routes or route._base_app._router.routes, prefix + route.path)


def today():
    with tempfile.TemporaryDirectory() as folder:
        return {*names(), *commands(), *settings(), *events(), *asyncio.run(served(Path(folder)))}


def shown(lines):
    """Those of which the user docs spell every part as code."""
    pages = [ROOT / "README.md", ROOT / "scheduler/README.md", *(ROOT / "docs").rglob("*.md")]
    text = "\n".join(page.read_text() for page in pages if page.name not in FOR_CONTRIBUTORS)
    code = " ".join(re.findall(r"(?s)```.*?```|`.+?`", text))
    words = {*re.findall(r"\w+", code), "__init__"}
    modules = "|".join(sorted(map(re.escape, DOCUMENTED), key=len, reverse=True))

    def is_shown(line):
        kind, _, fact = line.replace(" await ", " ").partition(" ")
        path, *rest = re.split("[ (]", fact)
        match kind:
            case "name" | "call" | "base" | "parameter":
                parts = re.sub(rf"^({modules})\.", "", path).split(".") + rest[: kind == "parameter"]
                return words.issuperset(parts) and not ("__init__" in parts and parts[0] in HANDED_OVER)
            case "attribute" | "column":
                owner, _, name = path.partition(".")
                return f"{CALLED[owner]}.{name}" in code if owner in CALLED else name in words
            case "route":
                return rest[0].startswith("/api/") or re.search(
                    rf"(?<![\w}}]){re.escape(rest[0])}(?![\w/])", code
                )
        return line.startswith(DESCRIBES_ITSELF) or path in code

    return filter(is_shown, lines)


if __name__ == "__main__":
    import structlog

    structlog.configure(logger_factory=structlog.PrintLoggerFactory(sys.stderr))
    print(*sorted(shown(today())), sep="\n")
