//! Changes that break callers.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::Breaking;
use super::pairing::Pairing;
use crate::base::json::{Json, pointer, schema};
use crate::base::words::{quoted, series};
use crate::list::capture::tool_name;
use crate::list::count::inline;

pub fn changes(old: &[Json], new: &[Json], pairing: &Pairing) -> Vec<Breaking> {
    let removed = |&from: &usize| Breaking {
        tool: tool_name(&old[from]).to_owned(),
        path: String::new(),
        message: "removed".to_owned(),
    };
    let mut found: Vec<_> = pairing.removed.iter().map(removed).collect();
    for (old, new) in pairing
        .changed
        .iter()
        .map(|&(from, to)| (&old[from], &new[to]))
    {
        let mut report = |path: &str, message| {
            found.push(Breaking {
                tool: tool_name(old).to_owned(),
                path: path.to_owned(),
                message,
            })
        };
        if tool_name(old) != tool_name(new) {
            report("/name", format!("renamed to {}", quoted(tool_name(new))));
        }
        if old.get("inputSchema") != new.get("inputSchema") {
            compare_parameters(&input(old), &input(new), "/inputSchema", "", &mut report);
        }
    }
    found
}

/// Moving a parameter into `$defs` breaks nobody.
fn input(tool: &Json) -> Cow<'_, Json> {
    let root = tool.get("inputSchema").unwrap_or(&Json::Null);
    inline::schema(root).map_or(Cow::Borrowed(root), Cow::Owned)
}

fn compare_parameters(
    old: &Json,
    new: &Json,
    path: &str,
    prefix: &str,
    report: &mut impl FnMut(&str, String),
) {
    let old = main_branch(old);
    let new = main_branch(new);
    let path_of = |name: &str| pointer::child(&format!("{path}/properties"), name);
    let shown = |name: &str| quoted(&format!("{prefix}{name}"));
    let required = |schema| {
        Json::items(schema, "required")
            .iter()
            .filter_map(Json::as_str)
            .collect::<BTreeSet<_>>()
    };
    for name in required(new).difference(&required(old)) {
        report(
            &path_of(name),
            format!("parameter {} is newly required", shown(name)),
        );
    }
    for (name, before) in old.members("properties") {
        match new
            .get("properties")
            .and_then(|properties| properties.get(name))
        {
            None => report(
                &path_of(name),
                format!("parameter {} was removed", shown(name)),
            ),
            Some(after) => compare_value(
                before,
                after,
                &path_of(name),
                &format!("{prefix}{name}"),
                report,
            ),
        }
    }
}

fn compare_value(
    old: &Json,
    new: &Json,
    path: &str,
    name: &str,
    report: &mut impl FnMut(&str, String),
) {
    if old == new {
        return;
    }
    let type_kept = |kept: &BTreeSet<String>, kind: &String| {
        kept.contains(kind) || (kind == "integer" && kept.contains("number"))
    };
    let narrowing = narrowed(allowed(old, &types), allowed(new, &types), type_kept).or_else(|| {
        narrowed(
            allowed(old, &values),
            allowed(new, &values),
            BTreeSet::contains,
        )
    });
    if let Some(narrowing) = narrowing {
        return report(path, format!("parameter {} {narrowing}", quoted(name)));
    }
    compare_parameters(old, new, path, &format!("{name}."), report);
    if let (Some(before), Some(after)) =
        (main_branch(old).get("items"), main_branch(new).get("items"))
    {
        compare_value(
            before,
            after,
            &format!("{path}/items"),
            &format!("{name}[]"),
            report,
        );
    }
}

/// `None` stands for anything at all.
type Allowed = Option<BTreeSet<String>>;

fn narrowed(
    before: Allowed,
    after: Allowed,
    is_kept: impl Fn(&BTreeSet<String>, &String) -> bool,
) -> Option<String> {
    let after = after?;
    let Some(before) = before else {
        return Some(format!(
            "now accepts only {}",
            series(after.iter().map(|item| quoted(item)), 5)
        ));
    };
    let lost: Vec<_> = before
        .iter()
        .filter(|item| !is_kept(&after, item))
        .map(|item| quoted(item))
        .collect();
    (!lost.is_empty()).then(|| format!("no longer accepts {}", series(lost, 5)))
}

fn branches(schema: &Json) -> impl Iterator<Item = &Json> {
    let wrapped = Some(schema.items("allOf"))
        .filter(|all| all.len() == 1)
        .unwrap_or_default();
    schema
        .items("anyOf")
        .iter()
        .chain(schema.items("oneOf"))
        .chain(wrapped)
}

/// Looks through the wrapper that makes a value optional.
fn main_branch(schema: &Json) -> &Json {
    let real: Vec<_> = branches(schema)
        .filter(|branch| branch.text("type") != Some("null"))
        .collect();
    match real[..] {
        [only] if schema.get("properties").is_none() => only,
        _ => schema,
    }
}

/// What the schema itself allows, or else all that its branches do.
fn allowed(schema: &Json, own: &impl Fn(&Json) -> Allowed) -> Allowed {
    own(schema).or_else(|| {
        let sets = branches(schema)
            .map(|branch| allowed(branch, own))
            .collect::<Option<Vec<_>>>()?;
        (!sets.is_empty()).then(|| sets.into_iter().flatten().collect())
    })
}

fn types(schema: &Json) -> Allowed {
    let of_value = |value: &Json| match value {
        Json::Null => "null",
        Json::Bool(_) => "boolean",
        Json::Number(_) => value.as_integer().map_or("number", |_| "integer"),
        Json::String(_) => "string",
        Json::Array(_) => "array",
        Json::Object(_) => "object",
    };
    let listed: Vec<_> = schema
        .items("enum")
        .iter()
        .chain(schema.get("const"))
        .map(of_value)
        .collect();
    let names = if listed.is_empty() {
        schema::types(schema)
    } else {
        listed
    };
    (!names.is_empty()).then(|| names.into_iter().map(str::to_owned).collect())
}

fn values(schema: &Json) -> Allowed {
    let null = (schema.text("type") == Some("null")).then_some(&Json::Null);
    let listed: BTreeSet<_> = schema
        .items("enum")
        .iter()
        .chain(schema.get("const"))
        .chain(null)
        .map(Json::sorted)
        .collect();
    (!listed.is_empty()).then_some(listed)
}
