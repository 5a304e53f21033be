//! Puts deploy-time values where the assembly says that they go.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use eksmith_constructs::assembly::{Part, Substitution};
use serde_json::Value as Json;

/// What steps have yielded, by step and then by output.
pub type Outputs = BTreeMap<String, BTreeMap<String, String>>;

/// `document` with each stand-in replaced. No other text is looked at.
pub fn fill(document: &Json, substitutions: &[Substitution], outputs: &Outputs) -> Result<Json> {
    let mut filled = document.clone();
    for Substitution { pointer, parts } in substitutions {
        let value = parts.iter().map(|part| match part {
            Part::Text(text) => Ok(text.as_str()),
            Part::Output(wanted) => {
                let value = outputs.get(&wanted.step).and_then(|all| all.get(&wanted.output));
                value.map(String::as_str).with_context(|| {
                    format!("{pointer} needs {wanted}; deploy the step {} first", wanted.step)
                })
            }
        });
        let place = filled.pointer_mut(pointer).with_context(|| {
            format!(
                "the assembly has a value for {pointer}, which is not there; synthesize it again"
            )
        })?;
        *place = value.collect::<Result<String>>()?.into();
    }
    Ok(filled)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn vpc_at(pointer: &str) -> Vec<Substitution> {
        let parts = json!(["id=", {"step": "network", "output": "VpcId"}]);
        serde_json::from_value(json!([{"pointer": pointer, "parts": parts}])).unwrap()
    }

    fn outputs() -> Outputs {
        serde_json::from_value(json!({"network": {"VpcId": "vpc-1"}})).unwrap()
    }

    #[test]
    fn only_the_place_pointed_at_changes() {
        let document = json!({"a/b": ["${network.VpcId}"], "c": "${network.VpcId}"});
        let filled = fill(&document, &vpc_at("/a~1b/0"), &outputs()).unwrap();
        assert_eq!(filled, json!({"a/b": ["id=vpc-1"], "c": "${network.VpcId}"}));
    }

    #[test]
    fn a_missing_output_or_place_is_an_error() {
        let document = json!({"a": ""});
        let error = fill(&document, &vpc_at("/a"), &Outputs::new()).unwrap_err();
        assert!(error.to_string().contains("network.VpcId"), "{error}");
        let error = fill(&document, &vpc_at("/b"), &outputs()).unwrap_err();
        assert!(error.to_string().contains("/b"), "{error}");
    }
}
