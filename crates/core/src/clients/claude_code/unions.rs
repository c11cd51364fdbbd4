//! How Claude Code flattens an `anyOf`, `oneOf` or `allOf` at a schema's root, which the API refuses.

use indexmap::{IndexMap, IndexSet};

use crate::clients::anthropic_api::is_valid_key;
use crate::clients::listing::ListedTool;
use crate::clients::view::ClientText;
use crate::clients::{ClientRule, Effect, Problem, flaw_in_2020_12};
use crate::json::schema::UNIONS;
use crate::json::{Json, Object, schema};
use crate::text::phrases::{quoted, series};

/// The root's other keys are dropped.
const KEPT_AT_ROOT: [&str; 6] = [
    "$defs",
    "definitions",
    "$schema",
    "additionalProperties",
    "description",
    "title",
];

pub const OPENINGS: [ClientText; 5] = [ANY_OF_THESE, ONE_OF_THESE, ANY_OF, ONE_OF, ALL_OF];
const ANY_OF_THESE: ClientText = ClientText {
    placeholder: "Placeholder for a note that at least one group is needed:",
    words: "at constraint for input least of one parameters provide",
    tokens: 11,
    length: 57,
};
const ONE_OF_THESE: ClientText = ClientText {
    placeholder: "Placeholder for a note that exactly one group is needed:",
    words: "constraint exactly for input of one parameters provide",
    tokens: 10,
    length: 56,
};
const ANY_OF: ClientText = ClientText {
    placeholder: "Placeholder for a note on anyOf.",
    words: "a anyof at constraint documented flattened for from groups input json least of one parameter parameters provide schema the",
    tokens: 24,
    length: 126,
};
const ONE_OF: ClientText = ClientText {
    placeholder: "Placeholder for a note on oneOf.",
    words: "a constraint documented exactly flattened for from groups input json of one oneof parameter parameters provide schema the",
    tokens: 23,
    length: 125,
};
const ALL_OF: ClientText = ClientText {
    placeholder: "Placeholder for a note on allOf.",
    words: "a all allof apply constraint flattened from input json listed parameters schema together",
    tokens: 18,
    length: 92,
};

pub struct Flattened {
    pub schema: Json,
    pub(super) note: UnionNote,
    /// Parameters that the flat schema lacks.
    lost_parameters: Vec<String>,
    keyword: &'static str,
}

/// What the client writes before the tool's description.
pub struct UnionNote {
    pub(super) opening: ClientText,
    /// The groups of parameters that follow the opening, if it lists any.
    pub(super) rest: String,
}

/// `None` if the root has no union.
pub fn flatten(root: &Json) -> Option<Flattened> {
    let flattened = flatten_with(root, usize::MAX)?;
    if is_checked(root) && flaw_in_2020_12(&flattened.schema).is_some() {
        // The merged schema is invalid, so the client retries with only the first schema that the
        // branches give for each parameter.
        return flatten_with(root, 1);
    }
    Some(flattened)
}

/// A schema that names another dialect is sent unchecked, and then the API judges it.
pub(super) fn is_checked(root: &Json) -> bool {
    let dialect = root.get("$schema");
    dialect.is_none_or(|dialect| dialect.as_str().is_some_and(schema::is_2020_12))
}

fn flatten_with(root: &Json, most_forms: usize) -> Option<Flattened> {
    let keyword = UNIONS
        .into_iter()
        .find(|keyword| root.get(keyword).and_then(Json::as_array).is_some())?;
    let properties = merged_properties(root, most_forms);
    let own = root.members("properties").map(|(name, _)| name);
    let mut lost_parameters: IndexSet<_> =
        own.filter(|name| !properties.contains_key(*name)).collect();
    for keyword in UNIONS {
        for branch in branches(root, keyword) {
            let nested = schema::walk(branch)
                .into_iter()
                .filter(is_parameter_of_a_branch);
            lost_parameters.extend(
                nested
                    .filter_map(|node| node.name)
                    .filter(|name| !properties.contains_key(*name)),
            );
        }
    }
    let required = merged_required(root)
        .into_iter()
        .filter(|name| properties.contains_key(*name));
    let required = Json::Array(required.map(Json::from).collect());
    let mut members = vec![
        ("type", "object".into()),
        ("properties", properties.into()),
        ("required", required),
    ];
    members.extend(
        KEPT_AT_ROOT
            .into_iter()
            .filter_map(|key| Some((key, root.get(key)?.clone()))),
    );
    if root.get("additionalProperties").is_none() {
        members.push(("additionalProperties", Json::Bool(true)));
    }
    let lost_parameters = lost_parameters.into_iter().map(str::to_owned).collect();
    Some(Flattened {
        schema: Json::object(members),
        note: note(root),
        lost_parameters,
        keyword,
    })
}

impl Flattened {
    pub(super) fn losses(&self, tool: &ListedTool) -> Option<Problem> {
        if self.lost_parameters.is_empty() {
            return None;
        }
        let names = series(self.lost_parameters.iter().map(|name| quoted(name)), 3);
        let message = format!(
            "The input schema has `{}` at its root, and flattening it loses {names}.",
            self.keyword
        );
        Some(tool.problem(
            ClientRule::RootUnion,
            Effect::TextLost,
            &format!("/inputSchema/{}", self.keyword),
            message,
        ))
    }
}

/// A property of the branch itself, or of a union within it.
fn is_parameter_of_a_branch(node: &schema::Node) -> bool {
    node.is_property()
        && node
            .route
            .iter()
            .rev()
            .skip(1)
            .all(|keyword| UNIONS.contains(keyword))
}

/// A branch that is a local reference stands for its target.
fn branches<'a>(root: &'a Json, keyword: &str) -> Vec<&'a Json> {
    let resolver = schema::Resolver::new(root);
    let target = |branch: &'a Json| {
        branch
            .text("$ref")
            .and_then(|reference| resolver.resolve(reference))
            .unwrap_or(branch)
    };
    root.items(keyword).iter().map(target).collect()
}

fn required_names(schema: &Json) -> Vec<&str> {
    schema
        .items("required")
        .iter()
        .filter_map(Json::as_str)
        .collect()
}

/// The root's own property wins. If the branches of an `anyOf` or `oneOf` disagree on a property,
/// it becomes an `anyOf` of their schemas, string types first.
fn merged_properties(root: &Json, most_forms: usize) -> Object {
    let mut merged = root
        .get("properties")
        .and_then(Json::as_object)
        .cloned()
        .unwrap_or_default();
    merged.retain(|name, _| is_valid_key(name.as_str()));
    let mut forms: IndexMap<&str, Vec<Json>> = IndexMap::new();
    for keyword in UNIONS {
        for (name, form) in branches(root, keyword)
            .into_iter()
            .flat_map(|branch| branch.members("properties"))
        {
            if !is_valid_key(name) || form.as_object().is_none() || merged.contains_key(name) {
                continue;
            }
            let known = forms.entry(name).or_default();
            if known.is_empty()
                || (keyword != "allOf"
                    && known
                        .iter()
                        .all(|known| known.canonical() != form.canonical()))
            {
                known.push(form.clone());
            }
        }
    }
    for (name, mut forms) in forms {
        forms.truncate(most_forms);
        forms.sort_by_key(|form| form.text("type") != Some("string"));
        let form = match <[Json; 1]>::try_from(forms) {
            Ok([only]) => only,
            Err(several) => Json::object([("anyOf", Json::Array(several))]),
        };
        merged.insert(name.into(), form);
    }
    merged
}

/// The root's names, those that any branch of `allOf` requires, and those that every choice does.
fn merged_required(root: &Json) -> IndexSet<&str> {
    let mut required: IndexSet<_> = required_names(root).into_iter().collect();
    required.extend(branches(root, "allOf").into_iter().flat_map(required_names));
    for keyword in ["anyOf", "oneOf"] {
        let choices: Vec<_> = branches(root, keyword)
            .into_iter()
            .map(required_names)
            .collect();
        let in_every_choice = |name: &&&str| choices.iter().all(|names| names.contains(name));
        required.extend(
            choices
                .first()
                .into_iter()
                .flatten()
                .filter(in_every_choice),
        );
    }
    required
}

fn note(root: &Json) -> UnionNote {
    let (keyword, with_groups, without_groups) = if root.get("oneOf").is_some() {
        ("oneOf", ONE_OF_THESE, ONE_OF)
    } else if root.get("anyOf").is_some() {
        ("anyOf", ANY_OF_THESE, ANY_OF)
    } else {
        return UnionNote {
            opening: ALL_OF,
            rest: String::new(),
        };
    };
    let mut groups = IndexSet::new();
    for branch in branches(root, keyword) {
        let mut names = required_names(branch);
        if names.is_empty() {
            names.extend(branch.members("properties").map(|(name, _)| name));
        }
        if !names.is_empty() {
            groups.insert(format!("({})", names.join(", ")));
        }
    }
    if groups.is_empty() {
        return UnionNote {
            opening: without_groups,
            rest: String::new(),
        };
    }
    UnionNote {
        opening: with_groups,
        rest: format!(" {}.", Vec::from_iter(groups).join(" or ")),
    }
}
