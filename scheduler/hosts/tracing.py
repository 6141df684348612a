"""Where the host has set up OpenTelemetry, a run is a span that is linked to the one that queued it."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

_NO_SPAN = nullcontext()


def current_trace() -> str | None:
    """The caller's span, as a W3C `traceparent`."""
    trace = sys.modules.get("opentelemetry.trace")
    if trace and (span := trace.get_current_span().get_span_context()).is_valid:
        return f"00-{span.trace_id:032x}-{span.span_id:016x}-{span.trace_flags:02x}"
    return None


def span_of(job: str, run: int, attempt: int, queued_in: str | None) -> AbstractContextManager[Any]:
    trace = sys.modules.get("opentelemetry.trace")
    set_up = trace and not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider)
    return _span(trace, job, run, attempt, queued_in) if set_up else _NO_SPAN


def mark_failed(span: Any, error: str, stack: str) -> None:
    """From the texts, which hold no secrets, and not from the exception."""
    if span:
        kind, _, message = error.partition(": ")
        told = {"exception.type": kind, "exception.message": message, "exception.stacktrace": stack}
        span.add_event("exception", told)
        span.set_status(sys.modules["opentelemetry.trace"].StatusCode.ERROR, error)


@contextmanager
def _span(trace: Any, job: str, run: int, attempt: int, queued_in: str | None) -> Iterator[Any]:
    links = []
    if queued_in:
        trace_id, span_id, flags = (int(part, 16) for part in queued_in.split("-")[1:])
        links.append(trace.Link(trace.SpanContext(trace_id, span_id, True, trace.TraceFlags(flags))))
    with trace.get_tracer("everytick").start_as_current_span(
        job,
        # The scheduler may have been started inside a span, which is not this run's parent.
        context=sys.modules["opentelemetry.context"].Context(),
        kind=trace.SpanKind.CONSUMER,
        links=links,
        attributes={"everytick.job": job, "everytick.run": run, "everytick.attempt": attempt},
    ) as span:
        yield span
