"""Keeps generated requests on this machine, and aims them at records that exist."""

import os
from typing import Any
from urllib.parse import quote

import requests
import schemathesis

NODE: str = os.environ["MUSTER_URL"]
CALLS_OUT: tuple[str, ...] = ("/v1/webhooks/", "/v1/issuers/")


@schemathesis.hook
def before_call(context: schemathesis.HookContext, case: schemathesis.Case, kwargs: dict[str, Any]) -> None:
    if case.path.startswith(CALLS_OUT):
        case.body = on_loopback(case.body)
    # A made-up id is refused before the body is looked at, so most are swapped for a real one.
    made_up = str((case.path_parameters or {}).get("id", ""))
    if case.path.startswith("/v1/sessions/") and len(made_up) == 36 and not made_up.endswith("f"):
        case.path_parameters["id"] = new_session() or made_up


def on_loopback(value: Any) -> Any:
    """The node calls the URLs that it is given, so whatever could be one is pointed back at the node."""
    if isinstance(value, dict):
        return {key: on_loopback(item) for key, item in value.items()}
    if isinstance(value, list):
        return [on_loopback(item) for item in value]
    if isinstance(value, str) and ":" in value:
        return f"{NODE}/nowhere/{quote(value, safe='', errors='replace')}"
    return value


def new_session() -> str | None:
    reply = requests.post(
        f"{NODE}/v1/sessions",
        headers={"Authorization": f"Bearer {os.environ['MUSTER_CREDENTIAL']}"},
        json={"public_slots": 4, "leave_current": True},
        timeout=30,
    )
    return reply.json().get("id")
