//! Partial matching of JSON.

use eksmith_constructs::Path;
use serde_json::{Value as Json, json};

// A matcher is an object with one of these keys, so that it can stand anywhere in `json!`.
const ABSENT: &str = "eksmith::testing::absent";
const ANYTHING: &str = "eksmith::testing::anything";
const CONTAINING: &str = "eksmith::testing::containing";
const EXACTLY: &str = "eksmith::testing::exactly";

/// The most characters of a value that a failure quotes.
const QUOTED: usize = 200;

/// In a pattern, a key that must not be there.
pub fn absent() -> Json {
    json!({ ABSENT: true })
}

/// In a pattern, any value, so long as there is one.
pub fn anything() -> Json {
    json!({ ANYTHING: true })
}

/// In a pattern, a value with `text` in one of its strings, however deep. This reaches into user
/// data, and into whatever else is wrapped in `Fn::Sub` or `Fn::Base64`.
pub fn containing(text: &str) -> Json {
    json!({ CONTAINING: text })
}

/// In a pattern, this very value: no more keys, no more items, and no other order of items.
pub fn exactly(value: Json) -> Json {
    json!({ EXACTLY: value })
}

/// Each way in which `value` falls short of `pattern`.
pub(super) fn mismatches(pattern: &Json, value: Option<&Json>, at: &Path) -> Vec<String> {
    let unless = |holds: bool, wanted: String| {
        let found = value.map_or("nothing".to_owned(), quote);
        let place = if *at == Path::root() { String::new() } else { format!("{at}: ") };
        if holds { Vec::new() } else { vec![format!("{place}expected {wanted}, found {found}")] }
    };
    if pattern.get(ABSENT).is_some() {
        return unless(value.is_none(), "nothing".to_owned());
    } else if pattern.get(ANYTHING).is_some() {
        return unless(value.is_some(), "a value".to_owned());
    } else if let Some(Json::String(text)) = pattern.get(CONTAINING) {
        return unless(
            value.is_some_and(|value| holds_text(value, text)),
            format!("text with {text:?}"),
        );
    } else if let Some(exact) = pattern.get(EXACTLY) {
        return unless(value == Some(exact), format!("exactly {}", quote(exact)));
    }
    match (pattern, value) {
        (Json::Object(wanted), Some(Json::Object(map))) => wanted
            .iter()
            .flat_map(|(key, inner)| mismatches(inner, map.get(key), &at.key(key)))
            .collect(),
        (Json::Array(wanted), Some(Json::Array(items)))
            if !wanted.is_empty() && !items.is_empty() =>
        {
            let nearest = |wanted| {
                let each = items.iter().enumerate();
                each.map(|(index, item)| mismatches(wanted, Some(item), &at.index(index)))
                    .min_by_key(Vec::len)
            };
            wanted.iter().filter_map(nearest).flatten().collect()
        }
        _ => unless(value == Some(pattern), quote(pattern)),
    }
}

fn holds_text(value: &Json, text: &str) -> bool {
    match value {
        Json::String(string) => string.contains(text),
        Json::Array(items) => items.iter().any(|item| holds_text(item, text)),
        Json::Object(map) => map.values().any(|inner| holds_text(inner, text)),
        _ => false,
    }
}

pub(super) fn quote(value: &Json) -> String {
    let text = value.to_string();
    match text.char_indices().nth(QUOTED) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(pattern: Json) -> Vec<String> {
        let value = json!({
            "Size": 2,
            "Tags": [{"Key": "a", "Value": "1"}, {"Key": "b", "Value": "2"}],
            "UserData": {"Fn::Base64": {"Fn::Sub": "max-pods = 12\n"}},
        });
        mismatches(&pattern, Some(&value), &Path::root())
    }

    #[test]
    fn a_pattern_may_leave_out_keys_and_items() {
        for pattern in [
            json!({}),
            json!({"Tags": [{"Key": "b"}, {"Value": "1"}]}),
            json!({"Size": anything(), "Name": absent()}),
            json!({"UserData": containing("max-pods = 12")}),
            json!({"Tags": [exactly(json!({"Value": "1", "Key": "a"}))]}),
        ] {
            assert_eq!(check(pattern), [""; 0]);
        }
    }

    #[test]
    fn a_mismatch_names_its_place_and_both_values() {
        for (pattern, message) in [
            (json!({"Size": "2"}), r#"Size: expected "2", found 2"#),
            (json!({"Size": absent()}), "Size: expected nothing, found 2"),
            (json!({"Name": anything()}), "Name: expected a value, found nothing"),
            (json!({"Size": containing("2")}), r#"Size: expected text with "2", found 2"#),
            (
                json!({"Tags": [{"Key": "b", "Value": "3"}]}),
                r#"Tags[1].Value: expected "3", found "2""#,
            ),
        ] {
            assert_eq!(check(pattern), [message]);
        }
        assert_eq!(check(json!({"Tags": []})).len(), 1);
        assert_eq!(check(json!({"Tags": [exactly(json!({"Key": "a"}))]})).len(), 1);
    }
}
