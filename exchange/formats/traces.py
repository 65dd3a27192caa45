"""OpenTelemetry spans and log records that follow the GenAI conventions, from an SDK or as OTLP JSON."""

from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]
INPUT, OUTPUT = "gen_ai.input.messages", "gen_ai.output.messages"
_NESTS = {"resourceSpans": ("scopeSpans", "spans"), "resourceLogs": ("scopeLogs", "logRecords")}


def is_telemetry(record: Json) -> bool:
    is_span = "attributes" in record and record.keys() & {"traceId", "trace_id", "context", "spanId", "span_id"}
    attributes = record.get("attributes")
    return bool(is_span or record.keys() & _NESTS.keys() or (isinstance(attributes, dict) and INPUT in attributes))


def requests_in(record: Json) -> Iterator[Json]:
    """The attributes of each span that has messages, with its trace and time."""
    spans = [record]
    for outer, (scopes, inner) in _NESTS.items():
        if outer in record:
            spans = [
                it
                for resource in _objects(record, outer)
                for scope in _objects(resource, scopes)
                for it in _objects(scope, inner)
            ]
    for span in spans:
        attributes: Json = {}
        for holder in (span, *_objects(span, "events")):
            attributes |= _attributes(holder.get("attributes"))
        if attributes.get(INPUT) or attributes.get(OUTPUT):
            context = span["context"] if isinstance(span.get("context"), dict) else span
            times = ("startTimeUnixNano", "timeUnixNano", "start_time", "timestamp")
            time = next(filter(None, map(span.get, times)), None)
            yield (
                {INPUT: []}
                | attributes
                | {"trace_id": context.get("traceId") or context.get("trace_id"), "timestamp": time}
            )


def is_agent(request: Json) -> bool:
    """An agent's span repeats the first and last messages of the model's spans in its trace."""
    return request.get("gen_ai.operation.name") in ("invoke_agent", "invoke_workflow")


def _objects(holder: Json, key: str) -> list[Json]:
    return [it for it in holder[key] if isinstance(it, dict)] if isinstance(holder.get(key), list) else []


def _attributes(written: Any) -> Json:
    if isinstance(written, list):
        return {str(it.get("key")): _value(it.get("value")) for it in written if isinstance(it, dict)}
    return written if isinstance(written, dict) else {}


def _value(written: Any) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(written, dict) or not written:
        return None
    kind, value = next(iter(written.items()))
    if kind in ("arrayValue", "kvlistValue") and isinstance(value, dict):
        items = _objects(value, "values")
        return _attributes(items) if kind == "kvlistValue" else list(map(_value, items))
    return value
