//! Rewrites only the lines of a kubeconfig that change, so that its comments and layout stay.

use anyhow::{Result, anyhow};
use eksmith_constructs::yaml;
use serde_json::{Value as Json, json};

pub(super) fn parse(text: &str) -> Result<Json> {
    serde_saphyr::from_str(text).map_err(|error| {
        // The parser's own message quotes the lines around, which may hold keys and tokens.
        match error.location() {
            Some(place) => anyhow!("line {} is not valid YAML", place.line()),
            None => anyhow!("it is not valid YAML"),
        }
    })
}

/// `text`, which means `before`, changed to mean `after`. No top-level key may have been removed.
pub(super) fn splice(text: &str, before: &Json, after: &Json) -> String {
    if serde_json::from_str::<Json>(text).is_ok_and(|config| config.is_object()) {
        return format!("{after:#}\n");
    }
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    for (key, value) in after.as_object().into_iter().flatten() {
        if before.get(key) != Some(value) {
            replace_section(&mut lines, key, &before[key], value);
        }
    }
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let spliced = lines.join(ending) + ending;
    // Anchors and flow style defeat a line editor. Then the layout is not kept.
    let is_right = parse(&spliced).is_ok_and(|config| config == *after);
    let new = if is_right { spliced } else { yaml::document(after) };
    super::comments::restore(text, before, new, after)
}

fn replace_section(lines: &mut Vec<String>, key: &str, before: &Json, after: &Json) {
    let start = lines.iter().position(|line| line.starts_with(&format!("{key}:")));
    let start = start.unwrap_or(lines.len());
    let is_next_key = |line: &String| !is_remark(line) && !line.starts_with([' ', '-']);
    let mut end =
        (start + 1..lines.len()).find(|&at| is_next_key(&lines[at])).unwrap_or(lines.len());
    while end > start && is_remark(&lines[end - 1]) {
        end -= 1;
    }
    let section = &lines[start..end];
    let lists = before.as_array().zip(after.as_array()).filter(|(_, after)| !after.is_empty());
    let new =
        lists.and_then(|(before, after)| edit_list(section, before, after)).unwrap_or_else(|| {
            let remarks = section.iter().filter(|line| is_remark(line)).cloned();
            render(&json!({key: after}), "").into_iter().chain(remarks).collect()
        });
    lines.splice(start..end, new);
}

/// Keeps the lines of each item that stays as it was. Items are known by their `name`.
fn edit_list(section: &[String], before: &[Json], after: &[Json]) -> Option<Vec<String>> {
    let first = section.iter().position(|line| line.trim_start().starts_with('-'))?;
    let indent = &section[first][..section[first].find('-')?];
    let dash = format!("{indent}-");
    let items = section[first..].chunk_by(|_, line| !line.starts_with(&dash));
    let mut lines = section[..first].to_vec();
    for (old_lines, old) in items.zip(before) {
        let new = after.iter().find(|new| new["name"] == old["name"]);
        if new == Some(old) {
            lines.extend_from_slice(old_lines);
        } else {
            lines.extend(new.into_iter().flat_map(|new| render(&json!([new]), indent)));
            lines.extend(old_lines.iter().filter(|line| is_remark(line)).cloned());
        }
    }
    let added = after.iter().filter(|new| before.iter().all(|old| old["name"] != new["name"]));
    lines.extend(added.flat_map(|new| render(&json!([new]), indent)));
    Some(lines)
}

fn render(value: &Json, indent: &str) -> Vec<String> {
    yaml::document(value).lines().map(|line| format!("{indent}{line}")).collect()
}

fn is_remark(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}
