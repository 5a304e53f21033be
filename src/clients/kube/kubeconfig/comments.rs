//! Puts back the comments that a rewrite of part or all of a kubeconfig dropped.

use serde_json::Value as Json;

use super::splice::parse;

/// `new`, with each comment of `old` that it lacks above the line most like the one it was about.
/// `before` and `after` are what the two mean.
pub(super) fn restore(old: &str, before: &Json, new: String, after: &Json) -> String {
    let old = Vec::from_iter(old.lines());
    let mut lines = Vec::from_iter(new.lines().map(str::to_owned));
    let mut unmatched = lines.clone();
    let count = lines.len();
    for (index, line) in old.iter().enumerate().filter(|(_, line)| line.contains('#')) {
        if let Some(kept) = unmatched.iter().position(|it| it == line) {
            unmatched.swap_remove(kept);
            continue;
        }
        let Some((code, comment)) = split(&old, index, before) else { continue };
        let mut about = [code].into_iter().chain(old[index + 1..].iter().copied());
        let at = about.find(|it| is_code(it)).map_or(0, |about| most_like(about, &lines));
        let indent = lines.get(at).map_or(0, |it| it.len() - it.trim_start().len());
        lines.insert(at, format!("{:indent$}{comment}", ""));
        // Inside a scalar of several lines it would be text.
        if !means(&lines.join("\n"), after) {
            lines.remove(at);
            lines.insert(0, comment.to_owned());
        }
    }
    let ending = if new.contains("\r\n") { "\r\n" } else { "\n" };
    if lines.len() == count { new } else { lines.join(ending) + ending }
}

/// A line's code and its comment. A `#` starts one if the file means the same without the rest.
fn split<'a>(lines: &[&'a str], index: usize, meaning: &Json) -> Option<(&'a str, &'a str)> {
    let line = lines[index];
    line.match_indices('#').map(|(at, _)| line.split_at(at)).find(|(code, _)| {
        means(&[&lines[..index], &[code], &lines[index + 1..]].concat().join("\n"), meaning)
    })
}

fn means(lines: &str, meaning: &Json) -> bool {
    parse(&format!("{lines}\n")).is_ok_and(|it| it == *meaning)
}

/// The first of `lines` that shares the most words with `line`.
fn most_like(line: &str, lines: &[String]) -> usize {
    let shared = |other: &str| words(other).filter(|it| words(line).any(|own| own == *it)).count();
    let code = lines.iter().enumerate().filter(|(_, it)| is_code(it));
    code.rev().max_by_key(|(_, it)| shared(it)).map_or(0, |(at, _)| at)
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_code(line: &str) -> bool {
    !line.trim_start().starts_with('#') && words(line).next().is_some()
}
