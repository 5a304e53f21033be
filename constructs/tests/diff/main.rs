//! Each kind of change, from the edit that a user makes to the plan that they read.

mod access;
mod access_stacks;
mod blocks;
mod cluster;
mod consent;
mod damaged;
mod edge;
mod history;
mod kubernetes;
mod nodes;
mod renames;
mod room;
mod templates;
mod updates;

use eksmith_constructs::diff::Diff;

/// `text` with its first `old` replaced, which must be there.
#[track_caller]
fn edit(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "no {old:?} in:\n{text}");
    text.replacen(old, new, 1)
}

/// Assertions on a diff.
trait Outcome {
    /// It holds exactly these changes, each written `action step/id`, and no refusal.
    fn is(&self, changes: &[&str]) -> &Self;
    /// It is refused by exactly these rules.
    fn refuses(&self, rules: &[&str]) -> &Self;
    /// Its notes are exactly these, each given by how it starts.
    fn says(&self, notes: &[&str]) -> &Self;
    /// It needs exactly these values of `--allow-delete`.
    fn needs(&self, ids: &[&str]) -> &Self;
}

impl Outcome for Diff {
    #[track_caller]
    fn is(&self, changes: &[&str]) -> &Self {
        let found = self.changes.iter().map(|change| {
            let action = serde_json::to_value(change.action).unwrap();
            format!("{} {}/{}", action.as_str().unwrap(), change.step, change.id)
        });
        assert_eq!(found.collect::<Vec<_>>(), changes);
        self.refuses(&[])
    }

    #[track_caller]
    fn refuses(&self, rules: &[&str]) -> &Self {
        let found: Vec<_> = self.refusals.iter().map(|refusal| refusal.rule.as_str()).collect();
        assert_eq!(found, rules, "{:#?}", self.refusals);
        for rule in rules {
            assert!(eksmith_constructs::rules::find(rule).is_some(), "{rule} has no page");
        }
        self
    }

    #[track_caller]
    fn says(&self, notes: &[&str]) -> &Self {
        let mut found: Vec<_> =
            self.changes.iter().flat_map(|c| &c.notes).map(|n| &n.text).collect();
        found.dedup();
        let is_same =
            found.len() == notes.len() && found.iter().zip(notes).all(|(f, n)| f.starts_with(n));
        assert!(is_same, "expected {notes:#?}, found {found:#?}");
        self
    }

    #[track_caller]
    fn needs(&self, ids: &[&str]) -> &Self {
        assert_eq!(self.consent_ids(), ids);
        self
    }
}
