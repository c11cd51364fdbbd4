"""Writes odd but plausible cases for server.py. One seed always gives the same cases.

    python3 generate.py FOLDER SEED COUNT

Each case is a valid list, written as real generators write schemas. Most then get one slip of a kind that people make,
so that a client's reason for losing a server is not hidden behind another one. The case names it under `slip`.
"""

import copy
import json
import random
import sys
from pathlib import Path

folder, seed, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
dice = random.Random(seed)
pick = dice.choice

WORDS = ["note", "bed", "seed", "owner", "label", "page", "query", "size", "state", "path", "limit", "date", "tag", "user"]
ODD_KEYS = ["constructor", "__proto__", "toString", "type", "properties", "required", "id", "$ref", "items", "description", "enum", "default"]
ODD_KEYS += ["10", "2", "filter[state]", "a b", "größe", "$top", "@type", "x.y", "Content-Type", "k" * 65, "encrypted", "wait_for_previous"]
ODD_TEXTS = ["", " ", "  Indented.\n\n    More.\n", "Ends in a line break.\n", "Größe in m².", "名前を返す。", "Go 🚀 now.", "ﬁle … zero\u200bwidth"]
ODD_TEXTS += ['Say "hi" or C:\\notes.', "<b>Bold</b> & more.", "Line\r\nbreak\ttab.", "{braces: 1}"]
GOOD_PATTERNS = ["^[a-z]+$", r"^\d{4}-\d{2}$", r"^\p{L}+$", r"^(?<year>\d+)$", r"^(?!-)[\w-]+$", r"^[\w.\-]+$", r"^\/api\/", r"(?<=a)b", r"^(a)\1$"]
ODD_PATTERNS = [r"^a\-b$", r"^\_x$", "^(?P<a>x)$", "(?i)abc", r"\Aabc\Z", r"^[\w-.]+$", "^a{,3}$", "^{.*}$", "[[:alpha:]]", r"\p{Han}", r"\pL", "a]", "a++", r"\#\d", r"\'"]
DIALECTS = ["http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"]
ODD_DIALECTS = ["http://json-schema.org/draft-04/schema#", "https://json-schema.org/draft/2019-09/schema", "http://json-schema.org/schema#", DIALECTS[1] + "#"]
FORMATS = ["uri", "date-time", "email", "uuid", "date", "int64", "binary", "double", "uint32", "path"]


def chance(share):
    return dice.random() < share


def some(choices, share):
    """Each member of `choices` with that chance."""
    return {key: pick(values) for key, values in choices.items() if chance(share)}


def shuffled(members):
    return dict(dice.sample(list(members.items()), len(members))) if chance(0.4) else members


def text():
    return pick(ODD_TEXTS) if chance(0.15) else f"The {pick(WORDS)} of a {pick(WORDS)}."


def parameters(depth, references):
    names = [pick(ODD_KEYS) if chance(0.04) else pick(WORDS) for _ in range(dice.randint(0, 4 - depth))]
    properties = {name: schema(depth + 1, references) for name in names}
    members = {"properties": properties} if properties or chance(0.8) else {}
    if chance(0.7):
        members["required"] = [name for name in properties if chance(0.5)]
    if chance(0.3):
        members["additionalProperties"] = pick([False, False, True, {}, schema(3, references)])
    rare = {"minProperties": [1], "maxProperties": [9], "propertyNames": [{"type": "string"}, {"pattern": "^[a-z]+$"}]}
    rare |= {"patternProperties": [{"^x-": {"type": "string", "maxLength": 3}}], "unevaluatedProperties": [False], "dependentRequired": [{"a": ["b"]}]}
    return {"type": "object", **members, **some(rare, 0.03)}


def array(depth, references):
    item = schema(depth + 1, references)
    items = pick([{"items": item}] * 8 + [{}, {"items": {}}, {"items": True}, {"prefixItems": [item, {"type": "integer"}]}, {"prefixItems": [item], "items": False}])
    return {"type": "array", **items, **some({"minItems": [0, 1, 2], "maxItems": [5], "uniqueItems": [True, False]}, 0.2), **some({"contains": [item]}, 0.03)}


def scalar():
    kind = pick(["string"] * 4 + ["integer", "number", "boolean"])
    rules = {}
    if kind == "string":
        rules = some({"minLength": [0, 1], "maxLength": [80], "pattern": GOOD_PATTERNS, "format": FORMATS, "default": ["", "open", None]}, 0.15)
        rules |= some({"enum": [["open", "closed"], ["", "a"], ["a", None]], "const": ["fixed"], "contentEncoding": ["base64"]}, 0.08)
    elif kind == "boolean":
        rules = some({"default": [True, False], "const": [True]}, 0.2)
    else:
        bounds = {"minimum": [0, 1, 0.5, -9007199254740991], "maximum": [100, 9007199254740991, 0.001], "exclusiveMinimum": [0], "exclusiveMaximum": [10]}
        rules = some(bounds | {"multipleOf": [5, 0.01], "default": [20, 0.5], "enum": [[1, 2]], "format": FORMATS}, 0.15)
    return {"type": pick([kind] * 9 + [[kind, "null"], ["null", kind], [kind, "object"], [kind]]), **rules}


def schema(depth, references):
    kind = pick(["scalar"] * 8 + ["untyped", "reference"] + (["object", "object", "array", "array", "union", "optional"] if depth < 3 else []))
    if kind == "object":
        node = parameters(depth, references)
    elif kind == "array":
        node = array(depth, references)
    elif kind == "union":
        node = {pick(["anyOf", "oneOf", "allOf"]): [schema(depth + 1, references) for _ in range(dice.randint(1, 3))]}
    elif kind == "optional":
        node = {"anyOf": [schema(depth + 1, references), {"type": "null"}], "default": None}
    elif kind == "reference" and references:
        node = {"$ref": pick(references)}
    elif kind == "untyped":
        node = pick([{}, {"enum": ["a", 1]}, {"const": 5}, {"not": {}}, {"not": {"type": "string", "minLength": 1}}, {"minimum": 1}, {"properties": {}}])
    else:
        node = scalar()
    notes = {"title": ["Size"], "examples": [["a"], [{"b": 1}]], "deprecated": [True], "readOnly": [True], "$comment": ["Why."], "x-order": [1, {"a": [True]}], "example": ["a"]}
    return shuffled({**node, **({"description": text()} if chance(0.6) else {}), **some(notes, 0.04)})


def root():
    table = pick(["$defs", "definitions"])
    definitions = {name.title(): schema(1, []) for name in dice.sample(WORDS, 2)} if chance(0.25) else {}
    references = [f"#/{table}/{name}" for name in definitions]
    node = parameters(0, references)
    if definitions:
        node[table] = definitions
    if chance(0.1):
        node[pick(["anyOf", "oneOf", "allOf"])] = [pick([parameters(1, references), {"required": [pick(WORDS)]}]) for _ in range(2)]
    if chance(0.04):
        node |= {"if": {"properties": {"state": {"const": "open"}}}, "then": {"required": ["date"]}}
    return shuffled(node | some({"$schema": DIALECTS, "title": ["Arguments"], "description": [text()]}, 0.2))


def tool_name():
    verb, noun = pick(["get", "list", "create", "delete", "find"]), pick(WORDS)
    odd = [f"{noun}.{verb}", f"{noun}/{verb}", f"{verb} {noun}", f"{noun}:{verb}", f"{verb}-{noun}", f"{verb}{noun.title()}", f"{noun.upper()}_{verb.upper()}"]
    odd += [f"{verb}__{noun}", f"_{verb}", f"3d_{noun}", f"{verb}_größe", f"{verb}🚀", "_".join([verb, *dice.choices(WORDS, k=pick([9, 10, 11, 22]))])]
    return pick(odd) if chance(0.25) else f"{verb}_{noun}"


def tool():
    optional = {
        "title": ["A title"],
        "annotations": [{}, {"readOnlyHint": True}, {"title": "T", "destructiveHint": False, "vendor": 1}],
        "icons": [[], [{"src": "https://example.com/a.png", "mimeType": "image/png", "sizes": ["48x48"], "theme": "dark"}]],
        "execution": [{}, {"taskSupport": "forbidden"}, {"taskSupport": "optional"}, {"taskSupport": "required"}],
        "_meta": [{}, {"ui": {"visibility": ["app"]}}, {"ui": {"visibility": ["model"]}}, {"anthropic/alwaysLoad": True}, {"tags": ["a"]}],
        "tags": [["a"]],
    }
    described = {"description": text()} if chance(0.95) else {}
    output = {"outputSchema": root()} if chance(0.3) else {}
    return {"name": tool_name(), **described, "inputSchema": root(), **output, **some(optional, 0.12)}


def schemas_in(node):
    """The node, and the schemas within it that are objects."""
    if not isinstance(node, dict):
        return []
    children = [child for key in ["properties", "$defs", "definitions"] for child in node.get(key, {}).values()]
    children += [child for key in ["anyOf", "oneOf", "allOf", "prefixItems"] for child in node.get(key, [])]
    children += [node.get(key) for key in ["items", "additionalProperties", "not"]]
    return [node, *(found for child in children for found in schemas_in(child))]


# What people and their libraries write in a schema by mistake, or in another dialect.
SCHEMA_SLIPS = {
    "type": ["int", "str", "any", "float", "String", None, [], ["string", "string"], ["string", "int"]],
    "required": [True, False, None, "id", ["id", "id"], ["missing"], [1]],
    "properties": [None, [], {"a": True}, {"a": False}, {"a": None}, {"a": "string"}, {"a": []}, {"constructor": {"type": "string"}}],
    "items": [None, [], "string", [{"type": "string"}], [{"type": "string"}, {"type": "integer", "minimum": 0}]],
    "additionalProperties": [None, [], "false"],
    "enum": [[], None, "a", ["a", "a"], {"a": 1}],
    "const": [None, {"a": 1}],
    "description": [None, 5, ["a", "b"], "Half an emoji \ud83d"],
    "title": [None, 5],
    "default": [None, [], {}, {"a": 1.0}, 1.0, 1e21],
    "examples": [None, "a", {"a": 1}],
    "pattern": [*ODD_PATTERNS, None, ""],
    "format": [None, "", "regex"],
    "minimum": [None, "1", 1.0, -9223372036854775808],
    "maximum": [None, 18446744073709551615, 1.7976931348623157e308, 100.0],
    "exclusiveMinimum": [True, False],
    "multipleOf": [0],
    "minItems": [1.0, -1, "1", None],
    "maxItems": [1.0, None],
    "minLength": [1.0, -1, None, "1"],
    "uniqueItems": [None, "true"],
    "nullable": [True, False],
    "encrypted": [True, False, None, "aes"],
    "deprecated": ["Use another.", None],
    "id": ["note"],
    "$id": ["note", "https://example.com/note", "#note", "#/properties/a"],
    "$anchor": ["note", "a b"],
    "$ref": ["#", "#/$defs/Gone", "#/components/schemas/Note", "https://example.com/a.json", "#/properties/note", "Note", None],
    "$schema": [*DIALECTS, *ODD_DIALECTS, None],
    "$defs": [None, {}, []],
    "anyOf": [None, [], {}, [True], [None], ["string"]],
    "oneOf": [None, [], [{"const": "a", "title": "A"}, {"const": "b", "title": "B"}]],
    "allOf": [None, []],
    "not": [None, True, {"required": ["a"]}],
    "discriminator": [{"propertyName": "kind"}],
    "x-mcp-header": ["Region", "", "a b"],
}
TOOL_SLIPS = {
    "name": ["", 5, None],
    "description": [None, 5, ["a"], "Half an emoji \ud83d"],
    "title": [None, "", 5],
    "inputSchema": [None, {}, [], True, "{}", {"properties": {}}, {"type": "string"}, {"type": ["object", "null"]}, {"anyOf": [{"type": "object"}]}, {"$ref": "#/$defs/A", "$defs": {"A": {"type": "object"}}}],
    "outputSchema": [None, {}, [], True, {"type": "array", "items": {}}, {"type": "string"}, {"anyOf": [{"type": "object"}]}],
    "annotations": [None, [], "read-only", {"title": None}, {"title": 5}, {"readOnlyHint": None}, {"readOnlyHint": "true"}, {"idempotentHint": 1}],
    "icons": [None, {}, ["a.png"], [None], [{}], [{"url": "a.png"}], *([{"src": "a.png", **slip}] for slip in [{"sizes": "48x48"}, {"sizes": None}, {"sizes": [48]}, {"theme": "auto"}, {"theme": None}, {"mimeType": None}])],
    "execution": [None, [], "sync", {"taskSupport": None}, {"taskSupport": "always"}, {"taskSupport": True}],
    "_meta": [None, [], "a", {"ui": None}, {"ui": {"visibility": "app"}}, {"ui": {"visibility": []}}, {"anthropic/alwaysLoad": "true"}],
}
SERVER_SLIPS = {
    "pageSize": [1, 2],
    "lastCursor": [None],
    "capabilities": [{}, {"tools": None}, {"tools": {"listChanged": True}}, {"tools": {}, "logging": {}}],
    "revision": ["2024-11-05", "2025-03-26", "2025-06-18"],
}


def slip(target, slips):
    key = pick(list(slips))
    target[key] = copy.deepcopy(pick(slips[key]))
    return {key: target[key]}


def case(number):
    # The tools lose their shared parts here, so that a slip changes one place.
    tools = json.loads(json.dumps([tool() for _ in range(dice.randint(2, 5))]))
    server = {"name": f"s{number:03}" + pick(["", "", "-notes", "_Notes", "-a-rather-long-name"]), "tools": tools}
    flawed = pick(tools)
    place = pick(["input"] * 7 + ["output"] * 6 + ["tool"] * 4 + ["server"] * 2 + ["nowhere"])
    if place == "output":
        flawed.setdefault("outputSchema", json.loads(json.dumps(root())))
    if place in ["input", "output"]:
        nodes = schemas_in(flawed[f"{place}Schema"])
        node = pick(nodes)
        server["slip"] = [flawed["name"], place, "root" if node is nodes[0] else "nested", slip(node, SCHEMA_SLIPS)]
    elif place == "tool":
        server["slip"] = [flawed["name"], slip(flawed, TOOL_SLIPS)]
    elif place == "server":
        server["slip"] = [slip(server, SERVER_SLIPS)]
    return some({"revision": ["2026-07-28"]}, 0.1) | server | some({"instructions": [text()]}, 0.3)


for number in range(count):
    (folder / f"s{number:03}.json").write_text(json.dumps(case(number)), encoding="utf-8")
