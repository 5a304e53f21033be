//! A diff, written for people.

mod bill;
pub mod comment;
#[cfg_attr(not(feature = "deploy"), allow(dead_code, reason = "only `deploy` finds drift"))]
pub mod drift;
mod impact;
mod lines;
mod markdown;
mod text;

use std::collections::HashSet;

use eksmith_constructs::diff::{Change, Diff, Effect, Note};

pub use bill::bill;
pub use markdown::markdown;
pub use text::text;

/// Every consequence once, the gravest first. Routine ones stay with their changes.
fn notes(diff: &Diff) -> Vec<&Note> {
    let mut seen = HashSet::new();
    let all = diff.changes.iter().flat_map(|change| &change.notes).filter(|note| !note.is_routine);
    let all = all.chain(diff.kept.values());
    let mut notes: Vec<&Note> = all.filter(|note| seen.insert(&note.text)).collect();
    notes.sort_by_key(|note| note.concern);
    notes
}

fn routine_notes(change: &Change) -> impl Iterator<Item = String> {
    change.notes.iter().filter(|note| note.is_routine).map(|note| printable(&note.text))
}

/// The changes, step by step.
fn steps(diff: &Diff) -> impl Iterator<Item = &[Change]> {
    diff.changes.chunk_by(|a, b| a.step == b.step)
}

/// Counts changes in words, such as "1 to replace, 2 to update".
fn tally(changes: &[Change]) -> String {
    let labels = [
        (Effect::Remove, "to remove"),
        (Effect::Replace, "to replace"),
        (Effect::MayReplace, "that may be replaced"),
        (Effect::Update, "to update"),
        (Effect::Add, "to add"),
    ];
    let count = |(effect, label)| match changes.iter().filter(|c| c.action == effect).count() {
        0 => None,
        count => Some(format!("{count} {label}")),
    };
    labels.into_iter().filter_map(count).collect::<Vec<_>>().join(", ")
}

/// The flags that agree to each removal and replacement, unless no flag would let it be deployed.
fn consent_flags(diff: &Diff) -> impl Iterator<Item = String> {
    let is_possible = diff.refusals.iter().all(|refusal| refusal.rule == "needs-consent");
    diff.consent_ids()
        .into_iter()
        .filter(move |_| is_possible)
        .map(|id| format!("--allow-delete {}", printable(id)))
}

/// `text` on one line, with nothing in it that moves the cursor or reorders what is read.
fn printable(text: &str) -> String {
    let is_bidi = |c| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let mut printable = String::with_capacity(text.len());
    for c in text.chars() {
        if (c.is_control() && c != '\t') || is_bidi(c) {
            printable.extend(c.escape_default());
        } else {
            printable.push(c);
        }
    }
    printable
}
