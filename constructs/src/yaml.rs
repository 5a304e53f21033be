//! Writes YAML.

use serde_json::Value as Json;

/// One document.
pub fn document(value: &Json) -> String {
    serde_saphyr::to_string(value).expect("JSON is YAML")
}

/// Several documents, with `---` between them.
pub fn documents(values: &[Json]) -> String {
    values.iter().map(document).collect::<Vec<_>>().join("---\n")
}
