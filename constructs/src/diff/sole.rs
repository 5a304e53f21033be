//! What a cluster has only one of. A successor would be made while the old one is still there.

use super::resolve::Side;
use super::value::Value;
use super::{Change, Comparison, Effect, kinds};
use crate::base::Diagnostic;

/// One such thing in words, and the values that tell it from the others of its type.
type Claim<'a> = (&'static str, Vec<Value<'a>>);

const ASSOCIATION: &str = "association for this service account";
const KINDS: [&str; 4] =
    [kinds::ADDON, kinds::CAPABILITY, kinds::IDENTITY_PROVIDER, kinds::POD_IDENTITY];

impl Comparison<'_> {
    pub(super) fn check_sole(&self, changes: &[Change]) {
        let of_kinds = changes.iter().filter(|change| KINDS.contains(&&*change.kind));
        let (removed, others): (Vec<_>, Vec<_>) =
            of_kinds.partition(|change| change.action == Effect::Remove);
        let held: Vec<_> = removed.into_iter().map(|old| (old, claims(self.before, old))).collect();
        if held.is_empty() {
            return;
        }
        for new in others {
            let Some(step) = self.after.assembly.steps.get(&new.step) else { continue };
            for claim in claims(self.after, new) {
                let Some((old, _)) = held.iter().find(|(_, own)| own.contains(&claim)) else {
                    continue;
                };
                let cause = format!(
                    "a cluster has one {}, and {}/{} would make it before {}/{} goes",
                    claim.0, new.step, new.id, old.step, old.id
                );
                let fix = "put it back, or remove the old in one deploy and add this in the next";
                let refusal = Diagnostic::error("only-one", step.path.clone(), cause, fix);
                self.refusals.borrow_mut().push(refusal);
            }
        }
    }
}

fn claims<'a>(side: Side<'a>, change: &Change) -> Vec<Claim<'a>> {
    let step = side.assembly.steps.get_key_value(&change.step);
    let Some(resource) = step.and_then(|(step, _)| side.resource(step, &change.id)) else {
        return Vec::new();
    };
    let at = |path: &str| resource.properties.at(path).clone();
    let claim = |what, values: &[Value<'a>]| (what, [&[at("ClusterName")], values].concat());
    match resource.kind {
        kinds::ADDON => {
            // A template does not say where an add-on runs by default. Most run here.
            let namespace = match at("NamespaceConfig.Namespace") {
                Value::Absent => Value::text("kube-system"),
                given => given,
            };
            let inside = resource.properties.get("PodIdentityAssociations").items().iter();
            inside
                .map(|it| {
                    claim(ASSOCIATION, &[namespace.clone(), it.get("ServiceAccount").clone()])
                })
                .chain([claim("add-on of this name", &[at("AddonName")])])
                .collect()
        }
        kinds::CAPABILITY => vec![claim("capability of this type", &[at("Type")])],
        kinds::IDENTITY_PROVIDER => vec![claim("identity provider", &[])],
        kinds::POD_IDENTITY => vec![claim(ASSOCIATION, &[at("Namespace"), at("ServiceAccount")])],
        _ => Vec::new(),
    }
}
