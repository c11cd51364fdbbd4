from collections.abc import Iterator
from copy import deepcopy
from typing import Any

Schema = dict[str, Any]


def subschemas(schema: Any, name: str = "") -> Iterator[tuple[str, Schema]]:
    if not isinstance(schema, dict):
        return
    yield name, schema
    for key in ("properties", "patternProperties", "$defs"):
        for child_name, child in schema.get(key, {}).items():
            yield from subschemas(child, child_name)
    for key in ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"):
        children = schema.get(key)
        for child in children if isinstance(children, list) else [children]:
            yield from subschemas(child)


def dedent(text: str) -> str:
    # The closing quotes show the margin, so an indented example keeps its shape.
    margin = text.rpartition("\n")[2]
    return text.replace("\n" + margin, "\n").strip() if margin.isspace() else text.strip()


def trim_schema(root: Schema, *, drop_nulls: bool = False, drop_descriptions: bool = False) -> Schema:
    root = deepcopy(root)
    root.pop("title", None)
    for name, schema in subschemas(root):
        if schema.get("title") in (name, name.title().replace("_", " ").strip()):
            del schema["title"]
        if drop_descriptions:
            schema.pop("description", None)
        # With another default, null differs from leaving the parameter out.
        if drop_nulls and schema.get("default", ...) is None:
            del schema["default"]
            if {"type": "null"} in schema.get("anyOf", []):
                schema["anyOf"].remove({"type": "null"})
                if len(schema["anyOf"]) == 1:
                    schema.update(schema.pop("anyOf")[0] | schema)
        if schema.get("type") == "object" and schema.get("additionalProperties") is True:
            del schema["additionalProperties"]
    return root
