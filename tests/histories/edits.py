"""Edits as kubectl makes them, sent straight to the API. One whose object is missing does nothing."""

import base64
import secrets

from connections import Connections
from leaks import PLANTED
from place import Place, kind_of
from steps import Edit

HAND_COLOUR = "by-hand"


def apply_edit(api: Connections, place: Place, edit: Edit) -> None:
    path = place.path(edit.key)
    match edit.verb:
        case "keep":
            api.call("PATCH", path, {"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}})
        case "rotate":
            password = base64.b64encode((PLANTED + secrets.token_hex(6)).encode()).decode()
            api.call("PATCH", path, {"data": {"password": password}})
        case "recolour":
            api.call("PATCH", path, {"data": {"colour": HAND_COLOUR}})
        case "delete":
            api.call("DELETE", path)
        case "create":
            collection, _, name = path.rpartition("/")
            if kind_of(edit.key) == "Crate":
                content = {"apiVersion": f"{place.group}/v1", "kind": "Crate", "spec": {"size": 3}}
            else:
                content = {"spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}
            api.call("POST", collection, content | {"metadata": {"name": name}})
        case _:
            raise ValueError(f"there is no edit {edit.verb!r}")
