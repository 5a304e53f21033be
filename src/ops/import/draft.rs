//! The config, the lock and the notes, as they are being written.

use std::collections::{BTreeMap, BTreeSet};

use eksmith_constructs::catalogue::resource_type;
use eksmith_constructs::lock::{Adopted, Lock, Question};
use eksmith_constructs::{Path, Synthesis};
use serde_json::{Value as Json, json};

use super::found::Found;
use super::model::Model;
use super::network::Network;
use crate::import::{Settings, notes};
use crate::json::{entries, items, text};

const PREFACE: &str = "A running cluster, as `eksmith import cluster` found it. The lock beside this \
file holds its names and what cannot change, so commit the two together. Its network, roles and \
launch templates stay as they are. What runs inside it was not read: Helm releases, Karpenter and \
its pools, `aws-auth`, and service accounts that use IRSA.";
/// How the tags start that say which tool made a resource.
const TOOLS_TAGS: [&str; 3] = ["alpha.eksctl.io/", "eksctl.cluster.k8s.io/", "eksctl.io/"];

pub type Tags = BTreeMap<String, String>;

pub struct Draft<'a> {
    pub found: &'a Found,
    pub network: Network,
    pub config: Settings,
    pub lock: Lock,
    pub notes: Vec<String>,
    /// The config as it was before `podSubnets` took the place of the CNI's own settings.
    pub before_pod_subnets: Option<Settings>,
    /// The tags that every part has.
    shared_tags: Tags,
    /// The other tools' own tags that were met.
    tools_tags: BTreeSet<String>,
}

impl<'a> Draft<'a> {
    pub fn of(found: &'a Found, region: &str) -> Self {
        let mut draft = Self {
            found,
            network: Network::of(found),
            config: Settings::default(),
            lock: Lock::default(),
            notes: Vec::new(),
            before_pod_subnets: None,
            shared_tags: shared_tags(found),
            tools_tags: BTreeSet::new(),
        };
        (draft.lock.name, draft.lock.region) = (Some(draft.name().into()), Some(region.into()));
        draft.config.set("apiVersion", "eksmith/v1");
        draft.config.set("name", draft.name());
        draft.config.set("region", region);
        draft.config.set("version", draft.version());
        draft.config.set("tags", &draft.shared_tags);
        draft.add_control_plane();
        draft.add_access();
        draft.add_managed_groups();
        draft.add_scaling_groups();
        draft.add_profiles();
        draft.add_addons();
        draft.add_pod_subnets();
        draft.add_capabilities();
        draft.add_service_accounts();
        if !draft.tools_tags.is_empty() {
            let keys = Vec::from_iter(draft.tools_tags.clone()).join(", ");
            draft.note(&"tags".into(), format!("eksctl's own stay, but are not listed: {keys}"));
        }
        draft
    }

    pub fn name(&self) -> &'a str {
        text(&self.found.parts.cluster["Name"])
    }

    pub fn version(&self) -> &'a str {
        text(&self.found.parts.cluster["Version"])
    }

    pub fn text(&self) -> String {
        let mut comment = notes::wrap(PREFACE, "#");
        comment += if self.notes.is_empty() { "" } else { "#\n" };
        comment.extend(self.notes.iter().map(|note| notes::wrap(&format!("- {note}"), "#  ")));
        comment + &self.config.clone().into_text()
    }

    pub fn note(&mut self, place: &Path, text: impl std::fmt::Display) {
        self.notes.push(notes::one_line(&format!("{place}: {text}")));
    }

    /// Adds an entry to a section of the config.
    pub fn add(&mut self, section: &str, name: &str, settings: Settings) {
        self.config.merge(section, &json!({name: settings}));
    }

    pub fn adopted(&mut self, path: &Path) -> &mut Adopted {
        self.lock.adopted.entry(path.clone()).or_default()
    }

    /// Whether a part is up. One that is being made or deleted is left out, with a note.
    pub fn is_running(&mut self, path: &Path, part: &Json) -> bool {
        let status = text(&part["Status"]);
        let is_running = !(status.starts_with("CREAT") || status.starts_with("DELET"));
        if !is_running {
            self.note(path, format!("left out, as it is {status}"));
        }
        is_running
    }

    /// Those of a part's tags that its own `tags` must list.
    pub fn own_tags(&mut self, tags: &Json) -> Tags {
        let keys = entries(tags).map(|(key, _)| key);
        self.tools_tags.extend(keys.filter(|key| is_a_tools(key)).cloned());
        let mut own = users_tags(tags);
        own.retain(|key, _| !self.shared_tags.contains_key(key));
        own
    }

    /// The same, for a part that has no such key.
    pub fn note_tags(&mut self, path: &Path, owner: &str, tags: &Json) {
        let keys = Vec::from_iter(self.own_tags(tags).into_keys()).join(", ");
        if !keys.is_empty() {
            self.note(path, format!("no key holds the tags of {owner}, which stay on it: {keys}"));
        }
    }

    /// Has the lock keep what no topic took from a resource of the type `kind`, and reports it.
    pub fn keep_rest(&mut self, path: &Path, kind: &str, model: Model) {
        let schema = resource_type(kind).map(|it| it.properties);
        for (place, value) in model.leftovers() {
            if schema.as_ref().is_some_and(|it| it.has(&Vec::from_iter(place.split('.')))) {
                self.note(path, format!("no key holds {place}, so the lock keeps it at {value}"));
                self.adopted(path).kept.insert(place, value);
            } else {
                self.note_unknown(path, &place, &value);
            }
        }
    }

    /// Reports what no topic took from a resource that the lock has no entry for.
    pub fn note_rest(&mut self, path: &Path, model: Model) {
        model.leftovers().iter().for_each(|(place, value)| self.note_unknown(path, place, value));
    }

    fn note_unknown(&mut self, path: &Path, place: &str, value: &Json) {
        self.note(path, format!("eksmith does not know {place}, which is {value}, and leaves it"));
    }

    /// Turns off what eksmith would add unasked, and says whether there was any.
    pub fn leave_out_additions(&mut self, synthesis: &Synthesis) -> bool {
        let notes = self.notes.len();
        for asked in &synthesis.asked {
            match &asked.question {
                Question::Addon { name, .. } if !self.lock.adopted.contains_key(&asked.path) => {
                    let without = &mut self.adopted(&"controlPlane".into()).without;
                    if !without.contains(name) {
                        without.push(name.clone());
                        let text = "this is not one of the cluster's EKS add-ons, so eksmith \
                                    neither installs nor upgrades it until you list it";
                        self.note(&asked.path, text);
                    }
                }
                Question::Chart { .. } => {
                    let segments = asked.path.segments();
                    let Some(plugin) = segments.get(1).and_then(|it| it.key()) else { continue };
                    if self.config.get("devicePlugins").is_none_or(|it| it[plugin].is_null()) {
                        self.config.set(&format!("devicePlugins.{plugin}"), false);
                        let path = Path::from("devicePlugins").key(plugin);
                        self.note(&path, "off, as the cluster is taken to have its own");
                    }
                }
                _ => {}
            }
        }
        self.notes.len() > notes
    }

    /// Allows what a rule would refuse in a new cluster, and says whether there was any.
    pub fn allow_errors(&mut self, synthesis: &Synthesis) -> bool {
        let mut allowed = self.config.get("allow").map(items).unwrap_or_default().to_vec();
        let before = allowed.len();
        for error in synthesis.diagnostics.iter().filter(|it| it.is_error()) {
            let allow = json!({"rule": error.rule, "path": error.path});
            let is_allowable = eksmith_constructs::rules::find(&error.rule);
            if is_allowable.is_some_and(|it| it.can_be_allowed()) && !allowed.contains(&allow) {
                allowed.push(allow);
                let text = format!("allowed, as the cluster runs this way: {}", error.message);
                self.note(&error.path, text);
            }
        }
        self.config.set("allow", &allowed);
        allowed.len() > before
    }
}

/// The cluster's `tags` reach every resource, so they can be only those that all have.
fn shared_tags(found: &Found) -> Tags {
    let of_groups =
        found.scaling_groups.iter().map(|it| super::scaling_groups::handed_down(&it.model));
    let all = found.parts.all().map(|part| part["Tags"].clone()).chain(of_groups);
    let shared = all.map(|tags| users_tags(&tags)).reduce(|mut shared, tags| {
        shared.retain(|key, value| tags.get(key) == Some(value));
        shared
    });
    shared.unwrap_or_default()
}

fn users_tags(tags: &Json) -> Tags {
    let is_users = |key: &str| !(is_reserved(key) || is_a_tools(key));
    let tags = entries(tags).filter(|(key, _)| is_users(key));
    tags.map(|(key, value)| (key.clone(), text(value).to_owned())).collect()
}

/// Whether a tag is one that AWS or eksmith sets by itself.
pub fn is_reserved(key: &str) -> bool {
    key.starts_with("aws:") || crate::live::tags::is_ours(key)
}

fn is_a_tools(key: &str) -> bool {
    TOOLS_TAGS.iter().any(|start| key.starts_with(start))
}
