//! Large and tangled schemas from a few bytes, which a fuzzer would never reach by editing JSON.
//!
//! The bytes are a program for a stack of schemas. It runs twice, and some of its numbers differ
//! the second time.

use serde_json::{Map, Value, json};

const PATTERN_PARTS: [&str; 10] = [
    "[ab]*",
    "a",
    "[ab]{N}",
    r"\w{5,N}",
    "(a+)+",
    "(?=a)",
    "(a|ab){N}",
    r"\p{L}{N}",
    ".",
    r"(.)\1",
];
const LISTS: [&str; 4] = ["allOf", "anyOf", "oneOf", "prefixItems"];
const MAPS: [&str; 3] = ["properties", "patternProperties", "dependentSchemas"];
const WRAPPERS: [&str; 9] = [
    "items",
    "additionalProperties",
    "unevaluatedProperties",
    "unevaluatedItems",
    "not",
    "if",
    "then",
    "contains",
    "propertyNames",
];
const BOUNDS: [&str; 8] = [
    "maximum",
    "minimum",
    "multipleOf",
    "maxLength",
    "minLength",
    "maxItems",
    "minItems",
    "minProperties",
];
const TYPES: [&str; 5] = ["object", "string", "integer", "array", "number"];

struct Recipe<'a> {
    bytes: std::slice::Iter<'a, u8>,
    is_new: bool,
    most_bytes: usize,
    stack: Vec<Value>,
    definitions: Map<String, Value>,
}

/// A list of tools that all have the schema, as JSON of under `most_bytes`.
pub fn list(bytes: &[u8], is_new: bool, most_bytes: usize) -> String {
    let mut recipe = Recipe {
        bytes: bytes.iter(),
        is_new,
        most_bytes,
        stack: Vec::new(),
        definitions: Map::new(),
    };
    let field = recipe.pick(&["inputSchema", "inputSchema", "outputSchema"]);
    let most_tools = recipe.count();
    while recipe.bytes.len() > 0 {
        let schema = recipe.step();
        recipe.stack.push(schema);
    }
    let properties: Map<_, _> = recipe
        .stack
        .into_iter()
        .zip(0..)
        .map(|(schema, index)| (format!("p{index}"), schema))
        .collect();
    let schema = json!({"type": "object", "properties": properties, "$defs": recipe.definitions});
    let room = most_bytes / (schema.to_string().len() + 60);
    let tool = |index| json!({"name": format!("t{index}"), field: schema});
    Value::from_iter((0..most_tools.min(room)).map(tool)).to_string()
}

impl Recipe<'_> {
    fn byte(&mut self) -> usize {
        self.bytes.next().map_or(0, |byte| usize::from(*byte))
    }

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.byte() % words.len()]
    }

    /// From 1 to about 30,000. An odd byte makes it one less in the new list.
    fn count(&mut self) -> usize {
        let byte = self.byte();
        let count = 2f64.powf(byte as f64 / 17.0) as usize;
        count - usize::from(self.is_new && byte % 2 == 1 && count > 1)
    }

    fn pop(&mut self) -> Value {
        self.stack.pop().unwrap_or(json!({}))
    }

    /// Copies of the top schema, in which `№` is the number of the copy.
    fn copies(&mut self) -> Vec<Value> {
        let text = self.pop().to_string();
        let count = self.count().min(self.most_bytes / 4 / (text.len() + 12));
        let copy = |index: usize| serde_json::from_str(&text.replace('№', &index.to_string()));
        (0..count).flat_map(copy).collect()
    }

    fn step(&mut self) -> Value {
        let (keyword, value) = match self.byte() % 14 {
            0 => return json!({"type": self.pick(&TYPES)}),
            1 => return json!({"const": "№"}),
            2 => return json!({"$ref": format!("#/$defs/{}", self.pick(&["0", "1", "2", "№"]))}),
            3 => return json!({self.pick(&LISTS): self.copies()}),
            4 => return json!({self.pick(&WRAPPERS): self.pop()}),
            5 => return self.object(),
            6 => return self.nested(),
            7 => {
                for schema in self.copies() {
                    self.definitions
                        .insert(self.definitions.len().to_string(), schema);
                }
                return json!({"$ref": "#/$defs/0"});
            }
            8 => (self.pick(&BOUNDS), json!(self.count())),
            9 => ("pattern", json!(self.pattern())),
            10 => (
                "enum",
                (0..self.count().min(self.most_bytes / 30)).collect(),
            ),
            11 => (self.pick(&WRAPPERS), json!(false)),
            12 => ("uniqueItems", json!(true)),
            _ => (self.pick(&LISTS), json!([self.pop(), self.pop()])),
        };
        let mut schema = self.pop();
        schema[keyword] = value;
        schema
    }

    fn object(&mut self) -> Value {
        let members: Map<_, _> = self
            .copies()
            .into_iter()
            .zip(0..)
            .map(|(schema, index)| (format!("k{index}"), schema))
            .collect();
        let required: Vec<_> = members.keys().take(self.count() - 1).collect();
        json!({"required": required, self.pick(&MAPS): members})
    }

    /// The top schema within itself, several times over.
    fn nested(&mut self) -> Value {
        let keyword = self.pick(&LISTS);
        let level = self.pop();
        let mut schema = level.clone();
        for _ in 0..(self.byte() % 30).min(self.most_bytes / 4 / level.to_string().len()) {
            let inner = std::mem::replace(&mut schema, level.clone());
            schema[keyword] = json!([inner]);
        }
        schema
    }

    fn pattern(&mut self) -> String {
        let parts = (0..self.byte() % 5).map(|_| {
            self.pick(&PATTERN_PARTS)
                .replace('N', &self.count().to_string())
        });
        format!("^{}(№)?$", String::from_iter(parts))
    }
}
