"""Writes cases for server.py into the folder that it is given. Together they meet every rule of each client."""

import json
import sys
from pathlib import Path

STRING = {"type": "string"}
NUMBER = {"type": "integer"}


def tool(name, schema=None, **fields):
    return {"name": name, "description": "Does a thing.", "inputSchema": {"type": "object", **(schema or {})}, **fields}


def taking(name, **parameters):
    return tool(name, {"properties": parameters})


def words(characters):
    return ("many plain words " * characters)[:characters]


def names():
    plain = ["zeta", "Alpha", "alpha", "_under", "9lives", "with-hyphen", "oven.preheat", "ns:call", "two words", "café", "go🚀"]
    long = [letter * length for letter, length in zip("bcdefg", [52, 53, 115, 116, 121, 122])]
    colliding = ["a.b", "a_b", "a-b", "twin", "twin", "x" * 40 + "1" + "y" * 40, "x" * 40 + "2" + "y" * 40]
    return [tool(name, description=f"Tool {index}.") for index, name in enumerate(plain + long + colliding)]


def texts():
    odd = "ﬁle … ２ zero\u200bwidth \ue000 \u0378 ❤\ufe0f \x07 "
    return [
        {"name": "undescribed", "inputSchema": {"type": "object"}},
        tool("empty", description=""),
        tool("at_the_cut", description=words(4096)),
        tool("past_the_cut", description=words(4097)),
        tool("cut_in_a_pair", description=words(4095) + "🚀 more"),
        tool("very_long", description=words(20_000)),
        taking("long_parameter", text={"type": "string", "description": words(4500)}),
        tool("ｆull_width", {"properties": {"text": {"properties": {odd: STRING}, "enum": [odd], "description": odd}}}, description=f" {odd}"),
        tool("app_only", _meta={"ui": {"visibility": ["app"]}}),
        tool("app_and_model", _meta={"ui": {"visibility": ["app", "model"]}}),
        tool("always", _meta={"anthropic/alwaysLoad": True}, description=words(5000)),
        tool("decorated", title="A title", annotations={"readOnlyHint": True}, outputSchema={"type": "object", "properties": {"a": STRING}}),
        tool("needs_a_task", execution={"taskSupport": "required"}),
    ]


def unions():
    by_dock = {"properties": {"dock": STRING, "size": NUMBER}, "required": ["dock", "size"]}
    by_number = {"properties": {"number": NUMBER, "size": STRING}, "required": ["number", "size"]}
    extras = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "T", "description": "D", "x-vendor": 1, "not": {"required": ["z"]}}
    return [
        tool("any_of", {"anyOf": [by_dock, by_number]}),
        tool("one_of", {"oneOf": [by_dock, by_number, by_dock]}),
        tool("all_of", {"allOf": [by_dock, by_number]}),
        tool("only_required", {"properties": {"dock": STRING, "number": NUMBER}, "anyOf": [{"required": ["dock"]}, {"required": ["number"]}]}),
        tool("none_required", {"oneOf": [{"properties": {"a": STRING, "b": STRING}}, {"properties": {"c": STRING}}, {}]}),
        tool("root_wins", {"properties": {"size": {"type": "boolean"}}, "required": ["own"], "additionalProperties": False, "anyOf": [by_dock, by_number]}),
        tool("by_reference", {**extras, "$defs": {"dock": by_dock}, "anyOf": [{"$ref": "#/$defs/dock"}, by_number]}),
        tool("two_keywords", {"allOf": [by_dock], "anyOf": [by_number, {"required": ["dock"]}]}),
        tool("one_branch", {"anyOf": [by_dock]}, description=""),
        tool("long_union", {"anyOf": [by_dock, by_number]}, description=words(4090)),
        tool("both_choices", {"oneOf": [by_dock, {"required": ["dock"]}], "anyOf": [by_number, {"required": ["number"]}]}),
        tool("no_names", {"properties": {"a": STRING}, "anyOf": [{}, {"minProperties": 1}]}),
        tool("nested_union", {"anyOf": [{"oneOf": [by_dock, by_number]}, {"allOf": [{"properties": {"a": STRING}}]}]}),
        tool("own_required", {"properties": {"a": STRING}, "required": ["a"], "anyOf": [by_dock, {"type": "null"}]}),
        tool("many_forms", {"anyOf": [{"properties": {"a": form}} for form in [NUMBER, {"const": "x"}, STRING, {"type": "string", "const": "y"}, {"const": "y", "type": "string"}]]}),
        tool("bad_key_in_branch", {"anyOf": [{"properties": {"a[b]": STRING}}, by_number]}),
    ]


def keywords():
    limits = {"default": 1, "minimum": 0, "maximum": 9, "title": "N", "examples": [1], "description": "Size."}
    definitions = {"used": {"items": {"$ref": "#/$defs/next"}}, "next": STRING, "unused": NUMBER}
    return [
        tool("reordered", {"$schema": "http://json-schema.org/draft-07/schema#", "x-vendor": 1, "required": [], "properties": {"b": STRING, "a": STRING, "1": STRING}}),
        taking("limits", n={"type": "integer", **limits}, s={"type": "string", "pattern": "^\\p{L}$", "format": "uri", "maxLength": 3}),
        taking("arrays", bare={"type": "array", "minItems": 1, "maxItems": 2}, tuple={"type": "array", "prefixItems": [NUMBER]}),
        taking("guesses", o={"required": []}, p={"additionalProperties": STRING}, a={"items": {}}, e={"enum": [1]}, c={"const": 5}, f={"format": "uri"}, n={"minimum": 1}),
        taking("no_hint", anything={"description": "Lost."}, nested={"type": "object", "properties": {"flag": True, "never": False}}),
        taking("nullable", a={"type": ["string", "null"]}, b={"type": ["null", "array"]}, c={"type": ["string", "integer", "null"]}, d={"type": ["object"]}),
        taking("in_data", a={"type": "object", "default": {"type": ["string", "null"]}}),
        taking("inner_unions", a={"description": "A.", "anyOf": [{"const": "x"}, {"type": "null"}]}, b={"type": "object", "oneOf": [{"required": ["x"]}]}),
        tool("references", {"properties": {"a": {"$ref": "#/$defs/used", "description": "A."}, "b": {"$ref": "#/$defs/gone"}}, "$defs": definitions}),
        tool("old_references", {"properties": {"a": {"$ref": "#/definitions/a"}, "b": {"$ref": "#/properties/a"}}, "definitions": {"a": STRING}}),
        tool("conditions", {"properties": {"a": STRING}, "not": {"required": ["b"]}, "if": {"required": ["a"]}, "then": {"required": ["c"]}}),
        tool("open_root", {"additionalProperties": STRING}),
        taking("own_wait", wait_for_previous={"type": "string", "description": "Ours."}, after=STRING),
        taking("odd_key", **{"where[length]": NUMBER}),
        taking("long_key", **{"k" * 65: NUMBER}),
        taking("nested_odd_key", filter={"type": "object", "properties": {"where[length]": NUMBER}}),
        taking("item_list", pair={"type": "array", "items": [STRING, NUMBER]}),
        tool("draft_7_list", {"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"pair": {"type": "array", "items": [STRING, NUMBER]}}}),
        tool("draft_7_bad", {"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"a": {"type": "int"}}}),
        tool("draft_7_key", {"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"a[b]": STRING}}),
        tool("declared_bad", {"$schema": "https://json-schema.org/draft/2020-12/schema", "properties": {"a": {"type": "int"}}}),
        taking("one_item", pair={"type": "array", "items": [STRING]}),
        taking("null_default", a={"type": "string", "description": None}),
        taking("all_kept", a={"minItems": 1, "items": STRING, "enum": [{"b": 1, "a": 1.5}], "description": "A.", "type": ["array", "object"], "$ref": "#", "allOf": [STRING], "oneOf": [STRING], "anyOf": [STRING], "additionalProperties": False, "required": ["a"], "properties": {}, "definitions": {"b": STRING, "a": STRING}, "$defs": {"a": STRING}}),
        taking("boolean_bound", grams={"type": "number", "minimum": 0, "exclusiveMinimum": True}),
        taking("required_true", a={"type": "string", "required": True}),
        taking("unknown_type", a={"type": "int", "description": "Lost."}),
        taking("bad_pattern", a={"type": "string", "pattern": "(?P<a>["}),
        taking("null_keywords", a={"type": "string", "description": None, "enum": None}),
    ]


def sizes():
    def of_bytes(name, size):
        bare = {"type": "object", "properties": {"a": {"type": "string", "description": ""}}}
        return taking(name, a={"type": "string", "description": words(size - len(json.dumps(bare, separators=(",", ":"))))})

    wide = {"type": "object", "properties": {f"field_{index}": STRING for index in range(200)}}
    deep = {"type": "object", "properties": {"b": {"type": "object", "properties": {"wide": wide, "plain": STRING}}}}
    return [
        of_bytes("at_the_limit", 5000),
        of_bytes("past_the_limit", 5001),
        tool("large_definition", {"properties": {"a": {"$ref": "#/$defs/wide"}, "b": {**STRING, "description": "B."}}, "$defs": {"wide": wide}}),
        taking("deep", a=deep),
        taking("large_union", a={"anyOf": [wide, STRING]}, b=STRING),
        tool("wide", wide),
    ]


def signatures():
    """What a client that writes TypeScript makes of comments, depth and output schemas."""
    deep = STRING
    for _ in range(10):
        deep = {"type": "object", "properties": {"inner": {**deep, "description": "A level."}}}
    node = {"type": "object", "properties": {"next": {"allOf": [{"$ref": "#/$defs/node"}, {"required": ["next"]}]}}}
    noted = {"type": "string", "description": "\nFirst.\n\nEnds */ early. ", "pattern": "a\nb"}
    return [
        tool("docstring", description="\n    Starts on the second line.\n    "),
        tool("summary_cut_in_a_pair", description=words(116) + "🚀 more"),
        taking("widths", **{f"w{size}": {**NUMBER, "description": words(size)} for size in [100, 101, 102]}, **{f"s{size}": {**STRING, "description": words(size)} for size in [111, 112]}),
        taking("contents", a={"type": "array", "items": noted}, b={"type": "object", "additionalProperties": noted}, c={"properties": {"a": STRING}, "additionalProperties": NUMBER}),
        taking("effect_forms", a={"anyOf": [{"type": "number"}, {"type": "string", "enum": ["NaN"]}]}, b={"anyOf": [{"type": "object"}, {"type": "array"}]}, c={"not": {"type": "null"}}),
        taking("ten_levels", a=deep),
        tool("circle", {"properties": {"a": {"$ref": "#/$defs/node"}, "b": {"allOf": [{"$ref": "#/$defs/node"}]}}, "$defs": {"node": node}}),
        tool("with_output", outputSchema={"type": "object", "properties": {"a": noted}, "required": ["a"]}),
    ]


def flawed(flaw=None, **case):
    return {"tools": [tool("first"), *([flaw] if flaw else []), tool("last")], **case}


CASES = {
    "rules": {"tools": names() + texts() + unions() + keywords() + sizes(), "instructions": "Be brief.\n\n" + words(5000)},
    "many": {"tools": [tool(f"tool_{index}") for index in range(600)], "instructions": words(300) + "\nA second line."},
    "signatures": {"tools": signatures()},
    "no-instructions": flawed(),
    "thirteen": {"tools": [tool(f"tool_{index}") for index in range(13)], "instructions": "Be brief."},
    "fourteen": {"tools": [tool(f"tool_{index}") for index in range(14)], "instructions": "Be brief.\nBe kind.\n\nBe quick."},
    "newest-revision": flawed(revision="2026-07-28"),
    "pages": flawed(tool("second"), pageSize=2),
    "null-cursor": flawed(lastCursor=None),
    "no-capability": flawed(capabilities={}),
    "untyped-root": flawed(tool("flawed", inputSchema={"properties": {"a": STRING}})),
    "no-schema": flawed({"name": "flawed"}),
    "boolean-property": flawed(taking("flawed", a=True)),
    "root-required-true": flawed(tool("flawed", {"required": True})),
    "output-root": flawed(tool("flawed", outputSchema={"type": "array"})),
    "output-boolean-property": flawed(tool("flawed", outputSchema={"type": "object", "properties": {"a": True}})),
    "output-dangling": flawed(tool("flawed", outputSchema={"type": "object", "properties": {"a": {"$ref": "#/$defs/a"}}})),
    "null-description": flawed(tool("flawed", description=None)),
    "null-fields": flawed(tool("flawed", title=None, annotations=None, outputSchema=None, icons=None, _meta=None)),
    "null-hint": flawed(tool("flawed", annotations={"readOnlyHint": None})),
    "text-hint": flawed(tool("flawed", annotations={"readOnlyHint": "yes"})),
    "no-name": flawed({"inputSchema": {"type": "object"}}),
}

for name, case in CASES.items():
    Path(sys.argv[1], f"{name}.json").write_text(json.dumps(case), encoding="utf-8")
