"""Trims the tool list of a server on the `mcp` or the `fastmcp` package.

Save this as trim.py beside your server, and call it just before the server runs:

    from trim import trim_tools  # Within a package: from .trim import trim_tools
    trim_tools(server)

The server checks calls as it did before. Three more cuts are your call: `drop_nulls=True`
(nullable-optional; a client that checks arguments will then refuse null),
`drop_vendor_keywords=True` (vendor-keyword) and `drop_output_descriptions=True` (output-descriptions).
"""

import textwrap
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
    if text[:1].isspace():
        return textwrap.dedent(text).strip()
    # The closing quotes show the margin, so an indented example keeps its shape.
    margin = text.rpartition("\n")[2]
    return text.replace("\n" + margin, "\n").strip() if margin.isspace() else text.strip()


def drop_null(schema: Schema) -> None:
    # With another default, null differs from leaving the parameter out.
    if schema.get("default", ...) is not None:
        return
    del schema["default"]
    if {"type": "null"} in schema.get("anyOf", []):
        schema["anyOf"].remove({"type": "null"})
        if len(schema["anyOf"]) == 1:
            schema.update(schema.pop("anyOf")[0] | schema)


def trim_schema(root: Schema, *, drop_nulls: bool, drop_vendor_keywords: bool, drop_descriptions: bool) -> Schema:
    root = deepcopy(root)
    root.pop("title", None)
    if "2020-12" in root.get("$schema", ""):
        del root["$schema"]
    for name, schema in subschemas(root):
        if letters(schema.get("title", "-")) == letters(name) != "":
            del schema["title"]
        if isinstance(schema.get("description"), str):
            schema["description"] = dedent(schema["description"])
        if drop_descriptions or schema.get("description") == "":
            schema.pop("description", None)
        if drop_nulls:
            drop_null(schema)
        if "type" in schema and schema.get("additionalProperties") is True:
            del schema["additionalProperties"]
        if "type" in schema and schema.get("required") == []:
            del schema["required"]
        for key in list(schema):
            if drop_vendor_keywords and key.startswith("x-") and key not in ("x-mcp-header", "x-fastmcp-wrap-result"):
                del schema[key]
    return root


def letters(name: object) -> str:
    return "".join(filter(str.isalnum, str(name))).lower()


def trim_tools(server: Any, *, drop_nulls: bool = False, drop_vendor_keywords: bool = False, drop_output_descriptions: bool = False) -> None:
    def trim(original: Any) -> Any:
        # Calls use the originals, so only copies are changed.
        tool = original.model_copy()
        tool.description = tool.description and dedent(tool.description)
        # The SDKs name the two schemas in these ways.
        for field in ("inputSchema", "input_schema", "parameters", "outputSchema", "output_schema"):
            if schema := vars(tool).get(field):
                is_output = field.startswith("output")
                schema = trim_schema(
                    schema,
                    drop_nulls=drop_nulls and not is_output,
                    drop_vendor_keywords=drop_vendor_keywords,
                    drop_descriptions=drop_output_descriptions and is_output,
                )
                setattr(tool, field, schema)
        return tool

    if any(base.__module__.startswith("fastmcp") for base in type(server).__mro__):

        async def middleware(context: Any, call_next: Any) -> Any:
            result = await call_next(context)
            return [trim(tool) for tool in result] if context.method == "tools/list" else result

        server.add_middleware(middleware)
        return

    # In version 1 of `mcp`, your own code may have replaced the handler, so that is what is wrapped.
    if hasattr(server, "_mcp_server") or hasattr(server, "request_handlers"):
        handlers = getattr(server, "_mcp_server", server).request_handlers
        request_type = next(kind for kind in handlers if kind.__name__ == "ListToolsRequest")
        handler = handlers[request_type]

        async def trimming_handler(request: Any) -> Any:
            result = await handler(request)
            result.root.tools = [trim(tool) for tool in result.root.tools]
            return result

        handlers[request_type] = trimming_handler
        return

    list_tools = server.list_tools

    async def list_trimmed_tools() -> list[Any]:
        return [trim(tool) for tool in await list_tools()]

    server.list_tools = list_trimmed_tools
