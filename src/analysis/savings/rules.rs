//! The table of savings.

use super::{Cut, Tool, generated, judgement_calls, repeats, safe};

pub struct SavingRule {
    pub id: &'static str,
    pub safe: bool,
    pub advice: &'static str,
    /// An SDK makes the waste, so it is removed from the finished list, as the manual shows.
    pub is_made_by_sdks: bool,
    pub(super) find: fn(&Tool) -> Vec<Cut>,
}

pub const RULES: &[SavingRule] = &[
    SavingRule {
        id: "unused-defs",
        safe: true,
        advice: "Drop the definitions that nothing refers to. A generator that copies all of an API's schemas into each tool should copy only those that it uses.",
        is_made_by_sdks: false,
        find: safe::unused_definitions,
    },
    SavingRule {
        id: "generated-title",
        safe: true,
        advice: "Drop each `title` that only repeats a name. Pydantic adds these.",
        is_made_by_sdks: true,
        find: safe::generated_titles,
    },
    SavingRule {
        id: "redundant-schema-keyword",
        safe: true,
        advice: "Drop keywords that state the default: `$schema` for 2020-12, an empty `required` or `description`, `additionalProperties: true`.",
        is_made_by_sdks: true,
        find: safe::redundant_keywords,
    },
    SavingRule {
        id: "needless-dialect",
        safe: true,
        advice: "Drop `$schema`: this schema means the same without it. Zod adds it.",
        is_made_by_sdks: true,
        find: safe::needless_dialect,
    },
    SavingRule {
        id: "docstring-indent",
        safe: true,
        advice: "Remove the source code's indentation from descriptions. In Python, pass the docstring through `inspect.cleandoc`.",
        is_made_by_sdks: true,
        find: safe::docstring_indents,
    },
    SavingRule {
        id: "inline-icon",
        safe: false,
        advice: "Replace `data:` icons by URLs.",
        is_made_by_sdks: false,
        find: judgement_calls::inline_icons,
    },
    SavingRule {
        id: "description-repeats-parameters",
        safe: false,
        advice: "Drop the lines that restate parameters which the schema already describes.",
        is_made_by_sdks: false,
        find: judgement_calls::restated_parameters,
    },
    SavingRule {
        id: "large-enum",
        safe: false,
        advice: "Drop the enum and describe the form of its values; validation is lost.",
        is_made_by_sdks: false,
        find: judgement_calls::large_enums,
    },
    SavingRule {
        id: "long-description",
        safe: false,
        advice: "Keep the first paragraph or sentence, if a model can do without the rest.",
        is_made_by_sdks: false,
        find: judgement_calls::long_descriptions,
    },
    SavingRule {
        id: "duplicate-description",
        safe: false,
        advice: "This text stands earlier in the list. Say it once, or shorten the copies.",
        is_made_by_sdks: false,
        find: repeats::duplicate_descriptions,
    },
    SavingRule {
        id: "deep-nesting",
        safe: false,
        advice: "This object lies more than 4 schemas deep. List only its type and its description; a model then no longer sees its fields.",
        is_made_by_sdks: false,
        find: judgement_calls::deep_nesting,
    },
    SavingRule {
        id: "repeated-parameter",
        safe: false,
        advice: "Four or more tools describe this parameter in the same words. Keep the description in the first tool and drop the copies. A client that loads tools one by one may then not show it.",
        is_made_by_sdks: false,
        find: repeats::repeated_parameters,
    },
    SavingRule {
        id: "output-descriptions",
        safe: false,
        advice: "Drop the descriptions within output schemas. The fields and their types stay.",
        is_made_by_sdks: true,
        find: judgement_calls::output_descriptions,
    },
    SavingRule {
        id: "nullable-optional",
        safe: false,
        advice: "List an optional parameter with its plain type, without the branch for null and `default: null`. A model then leaves it out instead of sending null.",
        is_made_by_sdks: true,
        find: generated::nullable_optionals,
    },
    SavingRule {
        id: "generated-pattern",
        safe: false,
        advice: "Drop the `pattern` that zod 4 writes beside a `format`. The server still checks the value.",
        is_made_by_sdks: true,
        find: generated::patterns,
    },
    SavingRule {
        id: "generated-bounds",
        safe: false,
        advice: "Drop the bounds of ±9007199254740991 that zod 4 writes on every integer. The server still checks them.",
        is_made_by_sdks: true,
        find: generated::bounds,
    },
    SavingRule {
        id: "repeated-subschema",
        safe: false,
        advice: "Define the schema that repeats within this tool once, and refer to it with `$ref`. Check the client problems afterwards, since some clients handle references badly.",
        is_made_by_sdks: false,
        find: repeats::repeated_subschemas,
    },
];
