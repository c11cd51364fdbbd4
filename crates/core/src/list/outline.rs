//! A schema as its reader takes it in: one entry for each parameter, whichever way it is written.
//!
//! References are followed and the branches of a union are merged. That is too coarse to prove
//! anything, and serves to put a change into words and to see what is described.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use crate::json::schema::{DEFINITIONS, NOTES, Resolver, UNIONS};
use crate::json::{Json, schema};

/// References can make a small schema endless.
const VISITS_FOR_EACH_VALUE: usize = 4;
const DEEPEST: usize = 60;
const LONGEST_NAME: usize = 500;
/// The keywords that go into other fields of a `Parameter` than its `rules`.
const OWN_FIELDS: [&str; 5] = ["type", "enum", "const", "$ref", "required"];

/// By their names as `Place` gives them. The root's name is empty.
pub type Outline<'a> = IndexMap<String, Parameter<'a>>;

#[derive(Clone, Default, PartialEq)]
pub struct Parameter<'a> {
    /// The parameter of the root that it lies within, or is.
    pub top: Option<&'a str>,
    pub parent: String,
    pub is_required: bool,
    /// It is required outside any union, so every form of its parent needs it.
    pub is_always_required: bool,
    pub types: BTreeSet<&'a str>,
    /// What `enum` and `const` list.
    pub values: IndexSet<String>,
    /// Beside the listed values, a branch of its union takes any value of some type.
    pub has_open_branch: bool,
    /// A default of null tells a model nothing, so it counts as none.
    pub default: Option<&'a Json>,
    pub descriptions: IndexSet<&'a str>,
    /// The other keywords that hold no schema.
    pub rules: BTreeMap<&'a str, &'a Json>,
}

struct Reader<'a> {
    resolver: Resolver<'a>,
    outline: Outline<'a>,
    /// The schemas that the visit is within.
    trail: Vec<&'a Json>,
    visits_left: usize,
}

/// `None` if it would be too large.
pub fn outline_schema(root: &Json) -> Option<Outline<'_>> {
    let mut reader = Reader {
        resolver: Resolver::new(root),
        outline: Outline::from([(String::new(), Parameter::default())]),
        trail: Vec::new(),
        visits_left: VISITS_FOR_EACH_VALUE * root.value_count(),
    };
    reader.visit(root, "", false)?;
    Some(reader.outline)
}

/// Empty if the tool has no input schema, or one that is too large.
pub fn outline_input(tool: &Json) -> Outline<'_> {
    tool.get("inputSchema")
        .and_then(outline_schema)
        .unwrap_or_default()
}

/// Whether an outline takes in this keyword.
pub fn shows(keyword: &str, value: &Json) -> bool {
    const OTHERS: [&str; 5] = [
        "description",
        "default",
        "properties",
        "items",
        "additionalProperties",
    ];
    let lists: [&[&str]; 4] = [&OWN_FIELDS, &OTHERS, &UNIONS, &DEFINITIONS];
    is_a_rule(keyword, value) || lists.iter().any(|list| list.contains(&keyword))
}

fn is_a_rule(keyword: &str, value: &Json) -> bool {
    let is_plain = !matches!(value, Json::Object(_) | Json::Array(_));
    let lists: [&[&str]; 3] = [&OWN_FIELDS, &NOTES, &DEFINITIONS];
    is_plain && !lists.iter().any(|list| list.contains(&keyword))
}

/// The names of the fields right within `parent`. Its items and its unnamed values are none.
pub fn fields_within<'a>(outline: &'a Outline, parent: &str) -> Vec<&'a str> {
    let fields = outline.iter().filter(|(name, field)| {
        field.parent == parent && !name.is_empty() && !name.ends_with([']', '*'])
    });
    fields.map(|(name, _)| name.as_str()).collect()
}

/// The names of the values that have items or named fields.
pub fn parents_of_fields<'a>(outline: &'a Outline) -> HashSet<&'a str> {
    let fields = outline.iter().filter(|(name, _)| !name.ends_with('*'));
    fields.map(|(_, field)| field.parent.as_str()).collect()
}

/// Whether a new or edited parameter is an object that names no fields. A former parameter may now be its key.
pub fn gains_free_keys(old: &Outline, new: &Outline) -> bool {
    let parents = parents_of_fields(new);
    let is_free = |name: &str| new[name].types.contains("object") && !parents.contains(name);
    let mut parameters = fields_within(new, "").into_iter();
    parameters.any(|name| is_free(name) && old.get(name) != new.get(name))
}

/// The earlier name of each parameter that came out of an object which is gone, or went into a new one.
pub fn find_moves<'a>(old: &'a Outline, new: &'a Outline) -> HashMap<&'a str, &'a str> {
    let unwrapped = |wrapping: &'a Outline, flat: &'a Outline| {
        // Where `tableName` lives on as `table_name`, `config.tableName` is only its namesake.
        let spellings: HashSet<_> = wrapping.keys().map(|name| plain_spelling(name)).collect();
        wrapping.iter().filter_map(move |(name, parameter)| {
            let wrapper = parameter.top.filter(|top| !flat.contains_key(*top))?;
            let inner = name.strip_prefix(wrapper)?.strip_prefix('.')?;
            let has_moved = flat.contains_key(inner) && !spellings.contains(&plain_spelling(inner));
            has_moved.then_some((name.as_str(), inner))
        })
    };
    let came_out = unwrapped(old, new).map(|(before, after)| (after, before));
    came_out.chain(unwrapped(new, old)).collect()
}

fn plain_spelling(name: &str) -> String {
    name.replace(['_', '-'], "").to_lowercase()
}

impl<'a> Reader<'a> {
    /// `is_one_form` says that the schema is one of several alternatives for the value.
    fn visit(&mut self, schema: &'a Json, name: &str, is_one_form: bool) -> Option<()> {
        if self.trail.iter().any(|outer| std::ptr::eq(*outer, schema)) {
            return Some(());
        }
        let size = 1
            + schema.children().count()
            + schema.items("enum").len()
            + schema.items("required").len();
        self.visits_left = self.visits_left.checked_sub(size)?;
        if self.trail.len() > DEEPEST || name.len() > LONGEST_NAME {
            return None;
        }
        self.trail.push(schema);
        self.outline[name].note(schema);
        let target = schema
            .text("$ref")
            .and_then(|reference| self.resolver.resolve(reference));
        if let Some(target) = target {
            self.visit(target, name, is_one_form)?;
        }
        for union in UNIONS {
            let branches = schema.items(union);
            let forms = branches
                .iter()
                .filter(|branch| branch.text("type") != Some("null"));
            let are_alternatives = union != "allOf" && forms.count() > 1;
            for branch in branches {
                self.visit(branch, name, is_one_form || are_alternatives)?;
            }
        }
        let required: BTreeSet<_> = schema
            .items("required")
            .iter()
            .filter_map(Json::as_str)
            .collect();
        for (key, property) in schema.members("properties") {
            let child = if name.is_empty() {
                key.to_owned()
            } else {
                format!("{name}.{key}")
            };
            let parameter = self.enter(&child, name, Some(key));
            parameter.is_required |= required.contains(key);
            parameter.is_always_required |= required.contains(key) && !is_one_form;
            self.visit(property, &child, false)?;
        }
        // A `type` beside a union holds for every branch.
        let own_types = schema::types(schema);
        if schema.has_any(&UNIONS) && !own_types.is_empty() && !own_types.contains(&"null") {
            self.outline[name].types.remove("null");
        }
        for (keyword, step) in [("items", "[]"), ("additionalProperties", ".*")] {
            if let Some(inner @ Json::Object(members)) = schema.get(keyword)
                && !members.is_empty()
            {
                let child = format!("{name}{step}");
                self.enter(&child, name, None);
                self.visit(inner, &child, false)?;
            }
        }
        self.trail.pop();
        Some(())
    }

    fn enter(&mut self, name: &str, parent: &str, key: Option<&'a str>) -> &mut Parameter<'a> {
        let top = self.outline[parent].top.or(key);
        self.outline
            .entry(name.to_owned())
            .or_insert_with(|| Parameter {
                top,
                parent: parent.to_owned(),
                ..Parameter::default()
            })
    }
}

impl<'a> Parameter<'a> {
    pub fn with_the_values_of(&self, other: &Self) -> Self {
        Self {
            values: other.values.clone(),
            has_open_branch: other.has_open_branch,
            ..self.clone()
        }
    }

    fn note(&mut self, schema: &'a Json) {
        self.types.extend(schema::types(schema));
        let values = schema.items("enum").iter().chain(schema.get("const"));
        let is_open = schema::types(schema).iter().any(|name| *name != "null")
            && !schema.has_any(&["enum", "const"])
            && !schema.has_any(&UNIONS);
        self.has_open_branch |= is_open;
        self.values.extend(values.map(Json::unquoted));
        self.default = self.default.or(schema.given("default"));
        self.descriptions
            .extend(schema.text("description").filter(|text| !text.is_empty()));
        for (keyword, value) in schema.entries() {
            if is_a_rule(keyword, value) && !schema::says_nothing(keyword, value) {
                self.rules.entry(keyword).or_insert(value);
            }
        }
    }
}
