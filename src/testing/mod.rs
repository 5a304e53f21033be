//! Tests of a cluster's description: a snapshot of all that it makes, and assertions on parts.

mod pattern;
mod selection;

use std::fmt;

use eksmith_constructs::assembly::{Action, Assembly, TemplateFormat};
pub use pattern::{absent, anything, containing, exactly};
pub use selection::{Found, Selection};
pub use serde_json::{Value as Json, json};

/// What a cluster makes.
///
/// It displays as every file that `eksmith synth` would write, which is what a snapshot needs.
#[derive(Clone, Debug)]
pub struct Synthesized(Assembly);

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
