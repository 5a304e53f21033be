//! Tests of a cluster's description: a snapshot of all that it makes, and assertions on parts.
//!
//! ```
//! use eksmith::prelude::*;
//! use eksmith::testing::{self, containing, json};
//!
//! let workers = NodeGroup::managed("workers").label("tier", "web");
//! let made = testing::synthesize(Cluster::new("demo", "us-west-2", "1.36").with(workers));
//!
//! made.resources("AWS::EKS::Nodegroup").assert_count(1);
//! made.resources("AWS::EC2::LaunchTemplate").in_step("nodes-workers").assert_all(json!({
//!     "LaunchTemplateData": {
//!         "MetadataOptions": {"HttpTokens": "required"},
//!         "UserData": containing("tier"),
//!     },
//! }));
//! ```
//!
//! With [insta](https://insta.rs), a snapshot is one line:
//! `insta::assert_snapshot!(testing::synthesize(cluster()))`.

mod pattern;
mod selection;

use std::fmt;

use eksmith_constructs::assembly::{Action, Assembly, TemplateFormat};
use eksmith_constructs::{Cluster, Diagnostic, Synthesis};
pub use pattern::{absent, anything, containing, exactly};
pub use selection::{Found, Selection};
pub use serde_json::{Value as Json, json};

use crate::project::{self, Disk, lock_file};

/// Synthesizes a cluster as running its program would, with the facts in `eksmith.lock` if there is
/// one, and writes nothing.
///
/// # Panics
/// With every problem, if the cluster cannot work or the lock is unreadable.
#[track_caller]
pub fn synthesize(cluster: Cluster) -> Synthesized {
    let synthesis = synthesis(&cluster);
    let Some(assembly) = synthesis.assembly else {
        let problems: Vec<_> = synthesis.diagnostics.iter().map(ToString::to_string).collect();
        panic!("the cluster cannot work:\n\n{}", problems.join("\n\n"));
    };
    Synthesized(assembly)
}

/// The errors and warnings of a cluster, such as those that your own construct reports.
///
/// # Panics
/// If the lock is unreadable.
#[track_caller]
pub fn diagnostics(cluster: Cluster) -> Vec<Diagnostic> {
    synthesis(&cluster).diagnostics
}

#[track_caller]
fn synthesis(cluster: &Cluster) -> Synthesis {
    match lock_file::read(&project::program_lock()) {
        Ok(lock) => cluster.synth_with(&lock, &Disk(".".into())),
        Err(error) => panic!("{error:?}"),
    }
}

/// What a cluster makes.
///
/// It displays as every file that `eksmith synth` would write, which is what a snapshot needs.
#[derive(Clone, Debug)]
pub struct Synthesized(Assembly);

#[doc(hidden)]
impl From<Assembly> for Synthesized {
    fn from(assembly: Assembly) -> Self {
        Self(assembly)
    }
}

impl Synthesized {
    /// The CloudFormation resources of one type, such as `AWS::IAM::Role`, in every stack and
    /// direct call. Each is named by its logical id, and patterns apply to its `Properties`.
    pub fn resources(&self, kind: &str) -> Selection<'_> {
        let all = self.0.steps.iter().flat_map(|(step, details)| {
            let resources = match &details.action {
                Action::Stack(stack) => stack.template["Resources"].as_object(),
                Action::DirectApi(call) => call.resources.as_object(),
                _ => None,
            };
            resources.into_iter().flatten().map(move |(id, resource)| {
                (&resource["Type"], Found::new(step, id, &resource["Properties"]))
            })
        });
        Selection::of_kind(kind, all)
    }

    /// The Kubernetes objects of one kind, such as `NodePool`. Each is named by its
    /// `metadata.name`, and patterns apply to the whole object.
    pub fn objects(&self, kind: &str) -> Selection<'_> {
        let all = self.0.steps.iter().flat_map(|(step, details)| {
            let objects = match &details.action {
                Action::Manifests(manifests) => manifests.objects.as_slice(),
                _ => &[],
            };
            objects.iter().map(move |object| {
                let name = object["metadata"]["name"].as_str().unwrap_or_default();
                (&object["kind"], Found::new(step, name, object))
            })
        });
        Selection::of_kind(kind, all)
    }

    /// The Helm releases. Each is named by its release, and patterns apply to its values.
    pub fn charts(&self) -> Selection<'_> {
        let all = self.0.steps.iter().filter_map(|(step, details)| match &details.action {
            Action::Chart(chart) => Some(Found::new(step, &chart.release, &chart.values)),
            _ => None,
        });
        Selection::new("chart", all.collect())
    }
}

impl fmt::Display for Synthesized {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (path, content) in self.0.files(TemplateFormat::Yaml) {
            match str::from_utf8(&content) {
                Ok(text) => writeln!(f, "==> {path} <==\n{}\n", text.trim_end())?,
                // A copied chart's digest is in `assembly.json`.
                Err(_) => writeln!(f, "==> {path} <==\n({} bytes)\n", content.len())?,
            }
        }
        Ok(())
    }
}
