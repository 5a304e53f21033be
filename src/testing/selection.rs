//! Narrows down what a cluster makes, and asserts on what is left.

use std::collections::BTreeSet;
use std::fmt;

use eksmith_constructs::Path;
use serde_json::Value as Json;

use super::pattern::{mismatches, quote};

/// How many of those that were passed over a failure explains.
const NEAR_MISSES: usize = 5;

/// One resource, object or chart.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Found<'a> {
    /// The step that makes it, such as `nodes-gpu` or `manifests/pool-default`.
    pub step: &'a str,
    /// Its logical id, its `metadata.name` or its release.
    pub name: &'a str,
    /// A resource's properties, a whole object, or a chart's values.
    pub value: &'a Json,
}

impl<'a> Found<'a> {
    pub(super) fn new(step: &'a str, name: &'a str, value: &'a Json) -> Self {
        Self { step, name, value }
    }
}

impl fmt::Display for Found<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.name, self.step)
    }
}

/// Some resources, objects or charts. It remembers why others were passed over, and a failed
/// assertion says so.
#[derive(Clone, Debug)]
#[must_use = "a selection asserts nothing by itself"]
pub struct Selection<'a> {
    description: String,
    found: Vec<Found<'a>>,
    /// Those that passed the most filters first.
    passed_over: Vec<String>,
}

impl<'a> Selection<'a> {
    pub(super) fn new(description: &str, found: Vec<Found<'a>>) -> Self {
        Self { description: description.to_owned(), found, passed_over: Vec::new() }
    }

    pub(super) fn of_kind(kind: &str, all: impl Iterator<Item = (&'a Json, Found<'a>)>) -> Self {
        let (wanted, others): (Vec<_>, Vec<_>) = all.partition(|(own, _)| *own == kind);
        let mut selection = Self::new(kind, wanted.into_iter().map(|(_, found)| found).collect());
        let kinds: BTreeSet<&str> = others.iter().filter_map(|(own, _)| own.as_str()).collect();
        if selection.found.is_empty() && !kinds.is_empty() {
            let kinds = Vec::from_iter(kinds).join(", ");
            selection.passed_over.push(format!("those of other kinds: {kinds}"));
        }
        selection
    }

    /// Keeps those of one step.
    pub fn in_step(self, step: &str) -> Self {
        self.filter(&format!("in {step}"), |found| reason(found.step != step, "another step"))
    }

    /// Keeps those with this logical id, `metadata.name` or release.
    pub fn named(self, name: &str) -> Self {
        self.filter(&format!("named {name}"), |found| reason(found.name != name, "another name"))
    }

    /// Keeps those that match `pattern`.
    ///
    /// A map matches if it has at least the pattern's keys, and a list if each of the pattern's
    /// items matches one of its own, in any order. `[]` matches only an empty list. For more, put
    /// [`absent`](super::absent), [`anything`](super::anything), [`containing`](super::containing)
    /// or [`exactly`](super::exactly) in the pattern.
    pub fn matching(self, pattern: Json) -> Self {
        self.filter(&format!("matching {}", quote(&pattern)), |found| {
            mismatches(&pattern, Some(found.value), &Path::root())
        })
    }

    /// Each one, in the order of their steps' names.
    pub fn all(&self) -> &[Found<'a>] {
        &self.found
    }

    /// The only one.
    ///
    /// # Panics
    /// If there is none, or more than one.
    #[track_caller]
    pub fn one(&self) -> Found<'a> {
        self.assert_count(1);
        self.found[0]
    }

    /// Asserts that there are exactly `count`.
    #[track_caller]
    pub fn assert_count(&self, count: usize) {
        assert!(self.found.len() == count, "{}", self.explain(&count.to_string()));
    }

    /// Asserts that there is at least one.
    #[track_caller]
    pub fn assert_any(&self) {
        assert!(!self.found.is_empty(), "{}", self.explain("at least 1"));
    }

    /// Asserts that there is at least one, and that every one matches `pattern`.
    #[track_caller]
    pub fn assert_all(&self, pattern: Json) {
        self.assert_any();
        let all = Self::new(&self.description, self.found.clone());
        all.matching(pattern).assert_count(self.found.len());
    }

    fn filter(mut self, description: &str, reasons: impl Fn(&Found) -> Vec<String>) -> Self {
        let mut misses = Vec::new();
        self.found.retain(|found| {
            let reasons = reasons(found);
            let is_kept = reasons.is_empty();
            misses.extend((!is_kept).then_some((*found, reasons)));
            is_kept
        });
        misses.sort_by_key(|(_, reasons)| reasons.len());
        let explained =
            misses.iter().map(|(found, why)| format!("{found}\n      {}", why.join("\n      ")));
        self.passed_over.splice(..0, explained);
        self.description = format!("{} {description}", self.description);
        self
    }

    fn explain(&self, wanted: &str) -> String {
        let mut lines =
            vec![format!("expected {wanted} {}, found {}", self.description, self.found.len())];
        lines.extend(self.found.iter().map(|found| format!("  found {found}")));
        lines.extend(
            self.passed_over.iter().take(NEAR_MISSES).map(|miss| format!("  passed over {miss}")),
        );
        lines.join("\n")
    }
}

fn reason(applies: bool, text: &str) -> Vec<String> {
    applies.then(|| text.to_owned()).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;

    use eksmith_constructs::{Cluster, NodeGroup};

    use crate::testing::{Synthesized, json, synthesize};

    fn failure(assertion: fn(&Synthesized)) -> String {
        let groups = ["a", "b"].map(|name| NodeGroup::managed(name).instance_type("m6i.large"));
        let made = synthesize(
            groups.into_iter().fold(Cluster::new("demo", "us-west-2", "1.36"), Cluster::with),
        );
        *catch_unwind(|| assertion(&made)).unwrap_err().downcast().unwrap()
    }

    #[test]
    fn a_failure_explains_the_nearest_miss_first() {
        let message = failure(|made| {
            let pattern = json!({"InstanceTypes": ["m7i.large"]});
            made.resources("AWS::EKS::Nodegroup").in_step("nodes-b").matching(pattern).assert_any();
        });
        let lines = [
            r#"expected at least 1 AWS::EKS::Nodegroup in nodes-b matching {"InstanceTypes":["m7i.large"]}, found 0"#,
            "  passed over Group in nodes-b",
            r#"      InstanceTypes[0]: expected "m7i.large", found "m6i.large""#,
            "  passed over Group in nodes-a",
            "      another step",
        ];
        assert_eq!(message, lines.join("\n"));
    }

    #[test]
    fn too_many_and_none_at_all_fail() {
        assert!(
            failure(|made| _ = made.resources("AWS::EKS::Nodegroup").one())
                .contains("found Group in nodes-b")
        );
        // A misspelt type must not pass for "all of them".
        let message = failure(|made| made.resources("AWS::EKS::NodeGroup").assert_all(json!({})));
        assert!(
            message.contains("other kinds") && message.contains("AWS::EKS::Nodegroup"),
            "{message}"
        );
    }
}
