//! The JSON Schema of problem files. What is fixed is in `schema.json`; the kinds, their keys and the heuristics come from the registry.

use serde_json::{Map, Value, json};

use crate::Registry;
use crate::registry::COMMON_KEYS;

/// One of the names, each with its summary.
fn choices(lines: &[(&str, &str)]) -> Vec<Value> {
    lines.iter().map(|(name, summary)| json!({"const": name, "description": summary})).collect()
}

impl Registry {
    /// A JSON Schema of the problem and experiment files that can be read with it.
    pub fn schema(&self) -> String {
        format!("{:#}", schema(self))
    }
}

fn schema(registry: &Registry) -> Value {
    let mut schema: Value = serde_json::from_str(include_str!("schema.json")).expect("it is JSON");
    let described =
        schema.as_object_mut().and_then(|schema| schema.remove("definitions")).unwrap_or_default();
    let tables = &mut schema["properties"];
    for (key, lines) in registry.contents() {
        let mut forms = choices(&lines);
        let with_parameters = json!({"type": "object", "properties": {"name": {"anyOf": forms}}});
        let table = match key {
            "kind" => "problem",
            "constraint" | "feature" => continue,
            _ => "search",
        };
        forms.extend((!matches!(key, "kind" | "strategy" | "backjumping")).then_some(with_parameters));
        forms.extend((key == "variable_order").then_some(json!({"type": "array"})));
        if key == "workers" {
            forms.push(json!({"type": "array", "minItems": 1, "items": {"anyOf": forms}}));
        }
        tables[table]["properties"][key]["anyOf"] = forms.into();
    }

    let keys_by_kind = registry.kinds().map(|kind| {
        let own = kind.keys.iter().chain(COMMON_KEYS);
        let described =
            |&key: &&str| (key.to_owned(), described[kind.name].get(key).cloned().unwrap_or(json!({})));
        let properties: Map<_, _> = own.map(described).collect();
        json!({
            "if": {"required": ["kind"], "properties": {"kind": {"const": kind.name}}},
            "then": {"properties": properties, "additionalProperties": false},
        })
    });
    tables["problem"]["allOf"] = keys_by_kind.collect();
    schema
}
