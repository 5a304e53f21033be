//! From a config's bytes to its synthesis.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::node::quote;
use super::steps::{Step, steps};
use super::{Node, Reading, locate, parse_leniently, read, schema};
use crate::lock::Lock;
use crate::{Cluster, Diagnostic, Files, Path, Synthesis};

/// Synthesizes the cluster that a config describes. Diagnostics name `file` and a position in it.
pub fn synthesize(config: &[u8], file: &str, lock: &Lock, files: &dyn Files) -> Synthesis {
    let (root, mut unread) = parse_leniently(config);
    let cluster = root.as_ref().and_then(|root| read_cluster(root, &mut unread));
    let mut synthesis = cluster.map(|cluster| cluster.synth_with(lock, files)).unwrap_or_default();
    if !unread.is_empty() {
        let mut diagnostics = synthesis.diagnostics;
        diagnostics.retain(|found| found.is_error() && holds_despite(found, &unread));
        // A mistake in an anchor is met again at each alias.
        let mut seen = BTreeSet::new();
        unread.retain(|problem| seen.insert((problem.line, problem.column, problem.message.clone())));
        diagnostics.append(&mut unread);
        synthesis = Synthesis { diagnostics, ..Synthesis::default() };
    }
    locate(&mut synthesis.diagnostics, file, root.as_ref());
    synthesis.diagnostics.sort_by_key(|found| (found.severity, found.line, found.column));
    synthesis
}

fn read_cluster(root: &Node, problems: &mut Vec<Diagnostic>) -> Option<Cluster> {
    if let Some(foreign) = other_kind_of_file(root) {
        *problems = vec![foreign];
        return None;
    }
    let Reading { value, diagnostics } = read(root);
    let schema = LazyCell::new(schema::schema);
    for mut problem in diagnostics {
        if problem.rule == "unknown-key" {
            problem.help = schema::relocate(&schema, &problem.path).unwrap_or(problem.help);
        }
        problems.push(problem);
    }
    value
}

/// One error for a file that was never meant for eksmith, in place of one for each of its keys.
fn other_kind_of_file(root: &Node) -> Option<Diagnostic> {
    let text = |key| root.get(key).and_then(Node::text);
    let api = text("apiVersion").unwrap_or_default();
    let (cause, fix) = match text("kind") {
        kind if api.starts_with("eksctl.io/") || kind == Some("ClusterConfig") => {
            ("this is an eksctl config".to_owned(), "convert it with `eksmith import eksctl FILE`")
        }
        Some(kind) if root.get("metadata").is_some() && !api.starts_with("eksmith") => (
            format!("this is a Kubernetes {}, not an eksmith config", quote(kind)),
            "to apply it to a cluster, list it under `manifests` in that cluster's config",
        ),
        _ => return None,
    };
    Some(Diagnostic::error("invalid-value", Path::from("apiVersion"), cause, fix))
}

/// Whether a problem of the cluster that was left holds for the cluster as it was meant, too.
///
/// A default stands where each unread setting was. That can cause false problems in the same entry
/// of a section, in what depends on it, and anywhere if the setting was one that all depends on.
fn holds_despite(found: &Diagnostic, unread: &[Diagnostic]) -> bool {
    let found = Part::of(&found.path);
    unread.iter().all(|problem| match (Part::of(&problem.path), &found) {
        (Part::Entry(unread), Part::Entry(found)) => unread != *found,
        (Part::Entry(_), Part::Foundation) => true,
        _ => false,
    })
}

/// The part of a config that a path lies in.
enum Part {
    /// What the rest is built on.
    Foundation,
    /// One group, pool, tag or the like, which its siblings do not depend on.
    Entry(Vec<Step>),
    /// What may depend on anything.
    Other,
}

impl Part {
    fn of(path: &Path) -> Self {
        let mut steps = steps(path);
        steps.truncate(2);
        let Some(Step::Key(section)) = steps.first() else { return Self::Other };
        match (section.as_str(), steps.len()) {
            ("name" | "region" | "version" | "account" | "network" | "controlPlane", _) => {
                Self::Foundation
            }
            ("nodeGroups" | "nodePools" | "fargateProfiles" | "access" | "tags", 2) => {
                Self::Entry(steps)
            }
            _ => Self::Other,
        }
    }
}
