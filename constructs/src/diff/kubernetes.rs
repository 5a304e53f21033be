//! What happens to Kubernetes objects and Helm releases.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::resolve::Side;
use super::value::Value;
use super::{Change, Comparison, Concern, Effect};
use crate::assembly::{Action, ChartSource, Release};
use crate::names::sha256;

/// The kinds whose removal takes other things with it.
const HOLD_DATA: [&str; 3] = ["CustomResourceDefinition", "Namespace", "PersistentVolumeClaim"];

/// An object's id and its API group.
type Key = (String, String);

/// Each object of an assembly, with the step that lists it.
pub(super) type Listing<'a> = BTreeMap<Key, (&'a str, Value<'a>)>;

impl<'a> Comparison<'a> {
    pub(super) fn compare_objects(&self, step: &str) -> Vec<Change> {
        let (mut before, after) = (objects(self.before, step), objects(self.after, step));
        let mut pairs: Vec<_> = after
            .into_iter()
            .map(|(key, new)| (before.remove(&key).unwrap_or(Value::Absent), new, key))
            .collect();
        pairs.extend(before.into_iter().map(|(key, old)| (old, Value::Absent, key)));

        let is_external = self.is_external(step);
        let compare = |(mut old, new, key): (Value<'a>, Value<'a>, Key)| {
            let id = &key.0;
            let kind = id.split('/').next().unwrap_or_default();
            let mut handover = None;
            if new.is_absent()
                && let Some((heir, _)) = self.listings()[1].get(&key)
            {
                handover = Some(format!("hands {id} over to {heir}"));
                old = Value::Absent;
            } else if old.is_absent()
                && let Some((source, was)) = self.listings()[0].get(&key)
            {
                handover = Some(format!("takes {id} over from {source}"));
                old = was.clone();
            }
            let unchanged = || Change::new(step, id, kind, Effect::Update, Vec::new());
            let mut change = (self.compare_documents(step, id, kind, &old, &new))
                .or_else(|| handover.is_some().then(unchanged))?;
            if let Some(text) = handover {
                change.note(Concern::Info, text);
            }
            if change.action == Effect::Update {
                self.describe_drift(&mut change, &old, &new);
            }
            if change.action == Effect::Remove && HOLD_DATA.contains(&kind) && !is_external {
                let text = format!("removes {id} with what it holds, which cannot be undone");
                change.note(Concern::Irreversible, text);
            }
            if kind == "Service" {
                let open = exposed_ports(&old);
                for port in exposed_ports(&new).into_iter().filter(|port| !open.contains(port)) {
                    change.note(Concern::Access, format!("opens a port: {port} on {id}"));
                }
            }
            self.ask_consent(&mut change);
            Some(change)
        };
        pairs.into_iter().filter_map(compare).collect()
    }

    /// The objects before and after. One that only moves to another step is never deleted.
    fn listings(&self) -> &[Listing<'a>; 2] {
        self.listings.get_or_init(|| {
            [self.before, self.after].map(|side| {
                let of_step = |step: &'a String| {
                    objects(side, step).into_iter().map(move |(key, it)| (key, (&**step, it)))
                };
                side.assembly.steps.keys().flat_map(of_step).collect()
            })
        })
    }

    pub(super) fn compare_release(&self, step: &str) -> Option<Change> {
        let [before, after] = [self.before, self.after].map(|side| match side.action(step) {
            Some(Action::Chart(release)) => Some(release),
            _ => None,
        });
        // A deployed release's files are not at hand, only their digest.
        let by_file = [before, after].iter().all(|release| {
            matches!(release, Some(Release { source: ChartSource::Folder { files, .. }, .. }) if !files.is_empty())
        });
        let [old, new] = [(self.before, before), (self.after, after)].map(|(side, release)| {
            release.map_or(Value::Absent, |release| settings(side, release, by_file))
        });
        let name = &after.or(before)?.release;
        let mut change = self.compare_documents(step, name, "Helm::Release", &old, &new)?;
        if change.action == Effect::Update {
            // Helm knows a release by its name and its namespace.
            for property in &mut change.properties {
                if ["release", "namespace"].contains(&property.path.as_str()) {
                    (property.action, change.action) = (Effect::Replace, Effect::Replace);
                }
            }
        }
        Some(change)
    }

    pub(super) fn compare_documents(
        &self,
        step: &str,
        id: &str,
        kind: &str,
        before: &Value<'a>,
        after: &Value<'a>,
    ) -> Option<Change> {
        let properties = self.documents().properties(before, after);
        let action = match (before, after) {
            _ if properties.is_empty() => return None,
            (Value::Absent, _) => Effect::Add,
            (_, Value::Absent) => Effect::Remove,
            _ => Effect::Update,
        };
        let mut change = Change::new(step, id, kind, action, properties);
        if self.is_external(step) {
            change.note(Concern::Info, format!("leaves {step} for another tool to apply"));
        }
        Some(change)
    }

    fn is_external(&self, step: &str) -> bool {
        match self.after.action(step).or(self.before.action(step)) {
            Some(Action::Manifests(manifests)) => manifests.external,
            Some(Action::Chart(release)) => release.external,
            _ => false,
        }
    }
}

fn objects<'a>(side: Side<'a>, step: &str) -> BTreeMap<Key, Value<'a>> {
    let Some(Action::Manifests(manifests)) = side.action(step) else { return BTreeMap::new() };
    let object = |(index, json): (usize, &'a Json)| {
        let object = side.document(json, &manifests.substitutions, &format!("/{index}"));
        let parts = ["kind", "metadata.namespace", "metadata.name"].map(|path| object.at(path));
        let id: Vec<_> =
            parts.iter().filter(|part| !part.is_absent()).map(|p| p.to_string()).collect();
        let group = json["apiVersion"].as_str().and_then(|version| version.split_once('/'));
        ((id.join("/"), group.unwrap_or_default().0.to_owned()), object)
    };
    manifests.objects.iter().enumerate().map(object).collect()
}

fn settings<'a>(side: Side<'a>, release: &'a Release, by_file: bool) -> Value<'a> {
    let optional = |text: &'a Option<String>| text.as_ref().map_or(Value::Absent, Value::text);
    let mut settings = vec![
        ("release", Value::text(&release.release)),
        ("namespace", Value::text(&release.namespace)),
    ];
    match &release.source {
        ChartSource::Remote { chart, repository, version } => settings.extend([
            ("chart", Value::text(chart)),
            ("repository", optional(repository)),
            ("version", optional(version)),
        ]),
        // A chart's files may hold secrets in any form, so only their digests are shown.
        ChartSource::Folder { files, .. } if by_file => {
            let digest = |content| Value::text(format!("sha256:{:.12}", sha256(content)));
            let digests = files.iter().map(|(path, content)| (path.as_str(), digest(content)));
            settings.push(("files", Value::map(digests)));
        }
        ChartSource::Folder { digest, .. } => settings.push(("digest", Value::text(digest))),
    }
    let values = side.document(&release.values, &release.substitutions, "");
    settings.push(("values", if release.values.is_null() { Value::map([]) } else { values }));
    Value::map(settings)
}

/// The ports on which a service is reached from outside the cluster.
fn exposed_ports(service: &Value) -> Vec<String> {
    let Some(kind @ ("LoadBalancer" | "NodePort")) = service.at("spec.type").as_str() else {
        return Vec::new();
    };
    service
        .at("spec.ports")
        .items()
        .iter()
        .map(|port| format!("{kind} {}", port.get("port")))
        .collect()
}
