//! OpenCode compiles every output schema with Ajv as it lists the tools, and loses the server if that throws.
//! OpenCode 2 compiles one when its tool is called, and fails that call.
//!
//! Ajv checks no meta-schema, and looks only at the parts that it needs. Version 1 has it read
//! draft-07, and version 2 the dialect that the schema declares.

use std::collections::HashSet;

use crate::clients::listing::ListedTool;
use crate::clients::{ClientRule, Effect, Listing, Problem, names, typescript_sdk};
use crate::json::schema::{Resolver, TYPES};
use crate::json::{Json, pointer, schema};
use crate::text::phrases::quoted;

const SCHEMA: &[&str] = &["object", "boolean"];
const NUMBER: &[&str] = &["number"];
/// The keywords that Ajv compiles, in its order, each with the types that its value may have.
const KEYWORDS: [(&str, &[&str]); 34] = [
    ("$ref", &["string"]),
    ("type", &["string", "array"]),
    ("nullable", &["boolean"]),
    ("enum", &["array"]),
    ("not", SCHEMA),
    ("anyOf", &["array"]),
    ("oneOf", &["array"]),
    ("allOf", &["array"]),
    ("if", SCHEMA),
    ("then", SCHEMA),
    ("else", SCHEMA),
    ("maximum", NUMBER),
    ("minimum", NUMBER),
    ("exclusiveMaximum", NUMBER),
    ("exclusiveMinimum", NUMBER),
    ("multipleOf", NUMBER),
    ("format", &["string"]),
    ("maxLength", NUMBER),
    ("minLength", NUMBER),
    ("pattern", &["string"]),
    ("maxItems", NUMBER),
    ("minItems", NUMBER),
    ("additionalItems", SCHEMA),
    ("items", &["object", "array", "boolean"]),
    ("contains", SCHEMA),
    ("uniqueItems", &["boolean"]),
    ("maxProperties", NUMBER),
    ("minProperties", NUMBER),
    ("required", &["array"]),
    ("propertyNames", SCHEMA),
    ("additionalProperties", SCHEMA),
    ("dependencies", &["object"]),
    ("properties", &["object"]),
    ("patternProperties", &["object"]),
];

/// Those that OpenCode 2 knows, without the scheme.
const DIALECTS: [&str; 4] = [
    "json-schema.org/draft/2020-12/schema",
    "json-schema.org/draft/2019-09/schema",
    "json-schema.org/draft-07/schema",
    "json-schema.org/draft-06/schema",
];

enum Fault {
    /// After one of these, OpenCode 1 asks for the page again and leaves its output schemas aside.
    UnresolvedReference {
        path: String,
    },
    Fatal {
        path: String,
        message: String,
    },
}

/// The first output schema that loses the server.
pub fn loss(listing: &Listing) -> Option<Problem> {
    let page_size = listing.delivery.first_page_size.unwrap_or(usize::MAX);
    listing
        .tools
        .chunks(page_size.max(1))
        .find_map(loss_in_page)
}

fn loss_in_page(tools: &[ListedTool]) -> Option<Problem> {
    // The SDK rejects such a page before Ajv runs, and OpenCode then retries without the output
    // schemas, so the server is not lost.
    if tools
        .iter()
        .any(|tool| !typescript_sdk::losses_by_output_schema(tool).is_empty())
    {
        return None;
    }
    for tool in tools {
        match tool
            .json
            .get("outputSchema")
            .map(|schema| compile(schema, false))
        {
            None | Some(Ok(())) => {}
            Some(Err(Fault::UnresolvedReference { .. })) => return None,
            Some(Err(Fault::Fatal { path, message })) => {
                let within = format!("/outputSchema{path}");
                return Some(tool.problem(
                    ClientRule::UncompilableOutput,
                    Effect::ServerLost,
                    &within,
                    message,
                ));
            }
        }
    }
    None
}

/// Why OpenCode 2 fails each call of the tool.
pub fn failing_calls(tool: &ListedTool) -> Option<Problem> {
    let schema = tool.json.get("outputSchema")?;
    let dialect = schema.text("$schema").map_or(Some(DIALECTS[0]), |url| {
        let url = url.strip_suffix('#').unwrap_or(url);
        url.strip_prefix("https://").or(url.strip_prefix("http://"))
    });
    let compiled = match dialect.filter(|dialect| DIALECTS.contains(dialect)) {
        Some(dialect) => compile(schema, dialect == DIALECTS[0]),
        None => fatal(
            "",
            "$schema",
            "The client knows only the dialects from draft-06 to 2020-12.",
        ),
    };
    let (path, message) = match compiled.err()? {
        Fault::UnresolvedReference { path } => (path, "The `$ref` does not resolve.".to_owned()),
        Fault::Fatal { path, message } => (path, message),
    };
    let within = format!("/outputSchema{path}");
    Some(tool.problem(
        ClientRule::UncompilableOutput,
        Effect::CallsFail,
        &within,
        message,
    ))
}

fn compile(root: &Json, is_2020_12: bool) -> Result<(), Fault> {
    for node in schema::walk_where(root, |node| node.get("$anchor").is_some()) {
        let anchor = node.schema.text("$anchor");
        if let Some(anchor) = anchor.filter(|anchor| !node.path.is_empty() && !is_anchor(anchor)) {
            return fatal(
                &node.path,
                "$anchor",
                format!("{} is not allowed as an anchor.", quoted(anchor)),
            );
        }
    }
    let mut compiler = Compiler {
        resolver: Resolver::new(root),
        is_2020_12,
        followed: HashSet::new(),
        open: vec![(root, String::new())],
    };
    while let Some((node, path)) = compiler.open.pop() {
        compiler.check(node, &path)?;
    }
    Ok(())
}

struct Compiler<'a> {
    resolver: Resolver<'a>,
    is_2020_12: bool,
    followed: HashSet<&'a str>,
    /// The schemas that are still to compile, the next one last.
    open: Vec<(&'a Json, String)>,
}

impl<'a> Compiler<'a> {
    fn check(&mut self, node: &'a Json, path: &str) -> Result<(), Fault> {
        if *node == Json::Null {
            let message = "`null` stands where a schema is needed.".to_owned();
            return Err(Fault::Fatal {
                path: path.to_owned(),
                message,
            });
        }
        check_types(node, path)?;
        if node.get("id").is_some() {
            return fatal(
                path,
                "id",
                "`id` is a keyword of draft-04, which is now `$id`.",
            );
        }
        let mut children = Vec::new();
        for (keyword, types) in KEYWORDS {
            let Some(value) = node.get(keyword) else {
                continue;
            };
            if !types.contains(&value.type_name()) {
                return fatal(
                    path,
                    keyword,
                    format!(
                        "{} is not valid as `{keyword}`.",
                        quoted(&value.canonical())
                    ),
                );
            }
            match (keyword, value) {
                ("$ref", Json::String(reference)) => {
                    children.extend(self.follow(reference.as_str(), path)?)
                }
                ("items", Json::Array(_)) if self.is_2020_12 => {
                    return fatal(
                        path,
                        keyword,
                        "A list under `items` is `prefixItems` in 2020-12.",
                    );
                }
                ("enum", Json::Array(values)) if values.is_empty() => {
                    return fatal(path, keyword, "The `enum` is empty.");
                }
                ("pattern", Json::String(pattern)) => {
                    check_pattern(pattern.as_str(), path, keyword)?
                }
                ("patternProperties", _) => {
                    for (pattern, _) in value.entries() {
                        check_pattern(pattern, path, keyword)?;
                    }
                }
                _ => {}
            }
            if is_compiled(node, keyword) {
                children.extend(schemas_in(keyword, value, path));
            }
        }
        if let Some(tuple) = node.get("prefixItems").filter(|_| self.is_2020_12) {
            children.extend(schemas_in("prefixItems", tuple, path));
        }
        self.open.extend(children.into_iter().rev());
        Ok(())
    }

    /// The target, unless it was followed before.
    fn follow(
        &mut self,
        reference: &'a str,
        from: &str,
    ) -> Result<Option<(&'a Json, String)>, Fault> {
        let unresolved = || Fault::UnresolvedReference {
            path: pointer::child(from, "$ref"),
        };
        let target = self.resolver.resolve(reference).ok_or_else(unresolved)?;
        let path = pointer::from_reference(reference).unwrap_or_default();
        Ok(self.followed.insert(reference).then_some((target, path)))
    }
}

/// Ajv skips the schemas under a keyword that cannot matter.
fn is_compiled(node: &Json, keyword: &str) -> bool {
    let has_rules = |key| node.get(key).is_some_and(|schema| !allows_all(schema));
    match keyword {
        "anyOf" => !node.items(keyword).iter().any(allows_all),
        "if" => has_rules("then") || has_rules("else"),
        "then" | "else" => node.get("if").is_some(),
        "additionalItems" => node.get("items").and_then(Json::as_array).is_some(),
        _ => true,
    }
}

fn allows_all(schema: &Json) -> bool {
    let is_rule = |key: &str| {
        ["id", "const", "$comment"].contains(&key)
            || KEYWORDS.iter().any(|(keyword, _)| *keyword == key)
    };
    !matches!(schema, Json::Null | Json::Bool(false))
        && !schema.entries().any(|(key, _)| is_rule(key))
}

fn schemas_in<'a>(keyword: &str, value: &'a Json, parent: &str) -> Vec<(&'a Json, String)> {
    let path = pointer::child(parent, keyword);
    let child = |key: &str, schema| {
        (
            schema,
            pointer::short_child(&path, key).unwrap_or_else(|| path.clone()),
        )
    };
    match (keyword, value) {
        ("anyOf" | "oneOf" | "allOf" | "items" | "prefixItems", Json::Array(schemas)) => {
            let numbered = schemas.iter().enumerate();
            numbered
                .map(|(index, schema)| child(&index.to_string(), schema))
                .collect()
        }
        ("properties" | "patternProperties" | "dependencies", _) => {
            let named = value.entries().filter(|(name, _)| *name != "__proto__");
            named.map(|(name, schema)| child(name, schema)).collect()
        }
        (_, Json::Object(_)) => vec![(value, path)],
        _ => Vec::new(),
    }
}

fn check_types(node: &Json, path: &str) -> Result<(), Fault> {
    let types = match node.given("type") {
        Some(Json::Array(types)) => types,
        Some(only) => std::slice::from_ref(only),
        None => &[],
    };
    if let Some(unknown) = types
        .iter()
        .find(|name| !TYPES.contains(&name.as_str().unwrap_or_default()))
    {
        return fatal(
            path,
            "type",
            format!("{} is no type of JSON Schema.", quoted(&unknown.unquoted())),
        );
    }
    match node.get("nullable") {
        Some(_) if types.is_empty() => {
            fatal(path, "nullable", "`nullable` stands without a `type`.")
        }
        Some(Json::Bool(false)) if types.contains(&"null".into()) => fatal(
            path,
            "nullable",
            "`nullable` is false, although the `type` allows null.",
        ),
        _ => Ok(()),
    }
}

fn check_pattern(pattern: &str, path: &str, keyword: &str) -> Result<(), Fault> {
    let flags = regress::Flags {
        unicode: true,
        no_opt: true,
        ..regress::Flags::default()
    };
    match regress::Regex::with_flags(pattern, flags) {
        Ok(_) => Ok(()),
        Err(error) => fatal(
            path,
            keyword,
            format!(
                "JavaScript's Unicode mode refuses the pattern {}: {error}.",
                quoted(pattern)
            ),
        ),
    }
}

fn is_anchor(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name
            .chars()
            .all(|character| names::is_allowed(character, "-._"))
}

fn fatal(path: &str, keyword: &str, message: impl Into<String>) -> Result<(), Fault> {
    Err(Fault::Fatal {
        path: pointer::child(path, keyword),
        message: message.into(),
    })
}
