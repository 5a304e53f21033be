//! Which changes `--yes` alone does not agree to.

use std::collections::HashSet;

use serde::{Serialize, Serializer};

use super::{Change, Comparison, Concern, Diff, Effect, kinds};
use crate::assembly::{Action, GROUP_RESOURCE, Step};
use crate::{Diagnostic, Path};

/// The steps that hold nothing but the network.
const NETWORK_STEPS: [&str; 2] = ["network", "egress"];
/// How the step of a pool starts.
const POOL_STEP: &str = "manifests/pool-";

/// A removal or replacement that `--allow-delete` must name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Consent {
    /// The short name to give, which the plan prints.
    pub id: String,
    /// What is agreed to, such as "replaces the group system".
    pub what: String,
    /// Every name that is accepted.
    names: Vec<String>,
    path: Path,
}

/// The consent needed to do `effect` to one resource or object of a step, if any.
///
/// `step` is the deployed step if the whole of it is being removed, and otherwise the new one.
pub fn consent(name: &str, step: &Step, id: &str, kind: &str, effect: Effect) -> Option<Consent> {
    if !effect.is_destructive() {
        return None;
    }
    let resource = format!("{name}/{id}");
    let (group, policy) = match &step.action {
        Action::Stack(stack) => (
            stack.group.as_ref().filter(|_| id == GROUP_RESOURCE),
            stack.template["Resources"][id]["UpdatePolicy"].get("AutoScalingReplacingUpdate"),
        ),
        Action::Manifests(manifests) if manifests.external => return None,
        _ => (None, None),
    };
    let mut names = vec![name.to_owned(), resource.clone()];
    let mut path = step.path.clone();
    let mut called = |section: &str, own: &str| {
        // A deployed step may not know the place in the config that it came from.
        path = Path::root().key(section).key(own);
        names.extend([path.to_string(), own.to_owned()]);
    };
    let (short, subject) = match (kind, group) {
        // A change set calls every new launch template version a conditional replacement.
        (kinds::AUTO_SCALING_GROUP, _) if effect == Effect::MayReplace && policy.is_none() => {
            return None;
        }
        (_, Some(group)) => {
            called("nodeGroups", &group.name);
            (name, format!("the group {}", group.name))
        }
        (kinds::AUTO_SCALING_GROUP | kinds::MANAGED_GROUP, None) => {
            (&*resource, format!("the group {resource}"))
        }
        ("NodePool", _) => {
            let pool = id.rsplit('/').next().unwrap_or(id);
            called("nodePools", pool);
            (if name.starts_with(POOL_STEP) { name } else { &resource }, format!("the pool {pool}"))
        }
        (kinds::KEY, _) => (&*resource, format!("the key {resource}")),
        (kinds::CLUSTER, _) => (&*resource, "the control plane".to_owned()),
        _ if NETWORK_STEPS.contains(&name) => (name, "part of the network".to_owned()),
        _ if kinds::NETWORK.contains(&kind) => (&*resource, "part of the network".to_owned()),
        _ => return None,
    };
    names.extend((step.path != Path::root()).then(|| step.path.to_string()));
    let what = format!("{} {subject}", effect.verb());
    Some(Consent { id: short.to_owned(), what, names, path })
}

impl Consent {
    /// For a control plane that loses some of Auto Mode's built-in pools.
    pub(super) fn for_built_in_pools(change: &Change, pools: &[String]) -> Self {
        let (step, path) = (change.step.clone(), Path::from("autoMode"));
        let mut names = vec![path.to_string(), format!("{step}/{}", change.id), step];
        let what = match pools {
            [only] => {
                names.push(only.clone());
                format!("removes the built-in pool {only}")
            }
            _ => format!("removes the built-in pools {}", pools.join(" and ")),
        };
        Self { id: path.to_string(), what, names, path }
    }

    /// Whether one of the `--allow-delete` values names this: by its step, by `step/LogicalId`,
    /// by its place in the config, or by a group's or pool's own name.
    pub fn is_given(&self, allowed: &[String]) -> bool {
        allowed.iter().any(|name| self.names.contains(name))
    }

    /// The error to give while it is not.
    pub fn refusal(&self) -> Diagnostic {
        Diagnostic::error(
            "needs-consent",
            self.path.clone(),
            format!("this deploy {}", self.what),
            format!("if that is meant, add `--allow-delete {}`", self.id),
        )
    }
}

impl Serialize for Consent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.id)
    }
}

impl Diff {
    /// An error for each removal or replacement that `allowed` does not name.
    pub fn missing_consent(&self, allowed: &[String]) -> Vec<Diagnostic> {
        let mut seen = HashSet::new();
        let missing = self.consents().filter(|consent| !consent.is_given(allowed));
        missing.filter(|consent| seen.insert(&consent.id)).map(Consent::refusal).collect()
    }

    /// Those of `allowed` that name nothing in this diff.
    pub fn unused_consent<'a>(&self, allowed: &'a [String]) -> Vec<&'a str> {
        let names: HashSet<_> = self.consents().flat_map(|consent| &consent.names).collect();
        allowed.iter().filter(|name| !names.contains(name)).map(String::as_str).collect()
    }

    /// The values of `--allow-delete` that agree to everything, each once.
    pub fn consent_ids(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        self.consents().map(|consent| consent.id.as_str()).filter(|id| seen.insert(*id)).collect()
    }

    fn consents(&self) -> impl Iterator<Item = &Consent> {
        self.changes.iter().filter_map(|change| change.consent.as_ref())
    }
}

impl Comparison<'_> {
    pub(super) fn ask_consent(&self, change: &mut Change) {
        let step = |side: super::Side<'_>| {
            let step = side.assembly.steps.get(&change.step)?;
            Some(consent(&change.step, step, &change.id, &change.kind, change.action))
        };
        if let Some(consent) = step(self.after).or_else(|| step(self.before)).flatten() {
            change.note(Concern::Deletion, &consent.what);
            change.consent = Some(consent);
        }
    }
}
