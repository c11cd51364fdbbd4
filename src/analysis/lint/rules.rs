//! The table of rules.

use super::{Level, Rule, checks};
use crate::analysis::explanations::lint;

const TOOL: &str = "MCP specification, server/tools: Tool";
const NAMES: &str = "MCP specification, server/tools: Tool Names";
const OUTPUT: &str = "MCP specification, server/tools: Output Schema";
const HEADER: &str = "MCP specification, server/tools: x-mcp-header";
const DIALECT: &str = "MCP specification, basic: Schema Dialect";
const VALID: &str = "MCP specification, basic: Schema Validation";
const REFERENCES: &str = "MCP specification, basic: $ref Resolution";
const DEPTH: &str = "MCP specification, basic: Composition-Keyword Resource Use";

/// It also applies to the server's instructions.
pub(super) const TEXT_CUT: Rule = Rule {
    id: "client-text-cut",
    about: lint::CLIENT_TEXT_CUT,
    level: Level::Warning,
    fix: "Shorten the text, or put what matters first.",
    source: "Claude Code 2.1.358, as captured",
    check: checks::client_text_cut,
};

pub const RULES: &[Rule] = &[
    Rule {
        id: "tool-not-object",
        about: lint::TOOL_NOT_OBJECT,
        level: Level::Error,
        fix: "Send each tool as a JSON object.",
        source: TOOL,
        check: checks::tool_not_object,
    },
    Rule {
        id: "tool-name-missing",
        about: lint::TOOL_NAME_MISSING,
        level: Level::Error,
        fix: "Give the tool a string `name`.",
        source: TOOL,
        check: checks::tool_name_missing,
    },
    Rule {
        id: "tool-name-length",
        about: lint::TOOL_NAME_LENGTH,
        level: Level::Warning,
        fix: "Use a name of 1 to 128 characters.",
        source: NAMES,
        check: checks::tool_name_length,
    },
    Rule {
        id: "tool-name-chars",
        about: lint::TOOL_NAME_CHARS,
        level: Level::Warning,
        fix: "Use only ASCII letters, digits, `_`, `-` and `.`.",
        source: NAMES,
        check: checks::tool_name_chars,
    },
    Rule {
        id: "tool-name-duplicate",
        about: lint::TOOL_NAME_DUPLICATE,
        level: Level::Warning,
        fix: "Rename one of the tools.",
        source: NAMES,
        check: checks::tool_name_duplicate,
    },
    Rule {
        id: "description-missing",
        about: lint::DESCRIPTION_MISSING,
        level: Level::Info,
        fix: "Add a sentence that says what the tool does and when to use it.",
        source: TOOL,
        check: checks::description_missing,
    },
    Rule {
        id: "input-schema-missing",
        about: lint::INPUT_SCHEMA_MISSING,
        level: Level::Error,
        fix: "Add `inputSchema`; without parameters, `{\"type\":\"object\",\"properties\":{}}` will do.",
        source: TOOL,
        check: checks::input_schema_missing,
    },
    Rule {
        id: "input-schema-root-type",
        about: lint::INPUT_SCHEMA_ROOT_TYPE,
        level: Level::Error,
        fix: "Set the root `type` to `object`.",
        source: TOOL,
        check: checks::input_schema_root_type,
    },
    Rule {
        id: "output-schema-root-type",
        about: lint::OUTPUT_SCHEMA_ROOT_TYPE,
        level: Level::Warning,
        fix: "Wrap the value in an object, for clients before revision 2026-07-28.",
        source: OUTPUT,
        check: checks::output_schema_root_type,
    },
    Rule {
        id: "schema-dialect",
        about: lint::SCHEMA_DIALECT,
        level: Level::Info,
        fix: "Write the schema in JSON Schema 2020-12, the one dialect that every client supports.",
        source: DIALECT,
        check: checks::schema_dialect,
    },
    Rule {
        id: "schema-type-invalid",
        about: lint::SCHEMA_TYPE_INVALID,
        level: Level::Error,
        fix: "Use `string`, `number`, `integer`, `boolean`, `array`, `object` or `null`, or a list of distinct ones.",
        source: VALID,
        check: checks::schema_type_invalid,
    },
    Rule {
        id: "schema-enum-empty",
        about: lint::SCHEMA_ENUM_EMPTY,
        level: Level::Warning,
        fix: "List the allowed values, or remove `enum`.",
        source: VALID,
        check: checks::schema_enum_empty,
    },
    Rule {
        id: "schema-enum-duplicate",
        about: lint::SCHEMA_ENUM_DUPLICATE,
        level: Level::Warning,
        fix: "Remove the repeated value.",
        source: VALID,
        check: checks::schema_enum_duplicate,
    },
    Rule {
        id: "schema-required-invalid",
        about: lint::SCHEMA_REQUIRED_INVALID,
        level: Level::Error,
        fix: "Make `required` a list of distinct property names, on the object that has them.",
        source: VALID,
        check: checks::schema_required_invalid,
    },
    Rule {
        id: "schema-array-items-missing",
        about: lint::SCHEMA_ARRAY_ITEMS_MISSING,
        level: Level::Info,
        fix: "Add `items`, so that a model knows what the array holds.",
        source: VALID,
        check: checks::schema_array_items_missing,
    },
    Rule {
        id: "schema-ref-unresolved",
        about: lint::SCHEMA_REF_UNRESOLVED,
        level: Level::Error,
        fix: "Define the target under this schema's `$defs`, or write it in place.",
        source: REFERENCES,
        check: checks::schema_ref_unresolved,
    },
    Rule {
        id: "schema-too-deep",
        about: lint::SCHEMA_TOO_DEEP,
        level: Level::Warning,
        fix: "Flatten the schema.",
        source: DEPTH,
        check: checks::schema_too_deep,
    },
    Rule {
        id: "annotations-invalid",
        about: lint::ANNOTATIONS_INVALID,
        level: Level::Warning,
        fix: "Make `annotations` an object with boolean hints and a string `title`.",
        source: TOOL,
        check: checks::annotations_invalid,
    },
    Rule {
        id: "x-mcp-header-invalid",
        about: lint::X_MCP_HEADER_INVALID,
        level: Level::Error,
        fix: "Use a header token, on a string, integer or boolean that is reached through `properties` alone.",
        source: HEADER,
        check: checks::x_mcp_header_invalid,
    },
    Rule {
        id: "x-mcp-header-union-type",
        about: lint::X_MCP_HEADER_UNION_TYPE,
        level: Level::Info,
        fix: "Give the parameter a single type.",
        source: HEADER,
        check: checks::x_mcp_header_union_type,
    },
    Rule {
        id: "x-mcp-header-duplicate",
        about: lint::X_MCP_HEADER_DUPLICATE,
        level: Level::Error,
        fix: "Give each parameter its own header name.",
        source: HEADER,
        check: checks::x_mcp_header_duplicate,
    },
    TEXT_CUT,
    Rule {
        id: "client-name-length",
        about: lint::CLIENT_NAME_LENGTH,
        level: Level::Info,
        fix: "Shorten the tool's name.",
        source: "Cursor: PostHog/posthog pull request 51483",
        check: checks::client_name_length,
    },
];
