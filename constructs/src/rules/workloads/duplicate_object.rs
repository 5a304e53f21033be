use std::collections::BTreeMap;

use super::objects;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// One object is applied twice.
    ///
    /// Each copy would overwrite the other, and removing either would prune both.
    ///
    /// ```yaml
    /// manifests:
    ///   api: {objects: [{apiVersion: v1, kind: Namespace, metadata: {name: apps}}]}
    ///   web: {objects: [{apiVersion: v1, kind: Namespace, metadata: {name: apps}}]}
    /// ```
    ///
    /// Keep one copy, and have the rest wait for it.
    ///
    /// ```yaml
    /// manifests:
    ///   api: {objects: [{apiVersion: v1, kind: Namespace, metadata: {name: apps}}]}
    ///   web: {needs: [api]}
    /// ```
    Error "duplicate-object",
    check: check,
    unless: ["bad-object"],
    example_fails_at: "manifests.web.objects[0]",
    fires: [
        "manifests.a.objects: [{apiVersion: v1, kind: ServiceAccount, metadata: {name: b, namespace: a}}], \
         serviceAccounts: {a/b: {}}" => "[0]",
    ],
    passes: [
        "manifests.a.objects: [{apiVersion: v1, kind: Secret, metadata: {name: a}}, \
         {apiVersion: v1, kind: Secret, metadata: {name: a, namespace: b}}]",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    if subject.plan.manifests.is_empty() {
        return;
    }
    // The copy to blame is the one that the user wrote.
    let (written, derived): (Vec<_>, Vec<_>) =
        objects(subject).filter(|it| !it.is_external).partition(|it| it.manifest.is_some());
    let mut owners = BTreeMap::new();
    for object in derived.into_iter().chain(written) {
        let field = |pointer| object.data.pointer(pointer).and_then(Json::as_str);
        let (Some(kind), Some(name)) = (field("/kind"), field("/metadata/name")) else { continue };
        let group = field("/apiVersion").and_then(|it| it.split_once('/')).map(|(group, _)| group);
        let namespace = field("/metadata/namespace").unwrap_or("default");
        if let Some(owner) = owners.insert((group, kind, namespace, name), object.owner) {
            found.add(
                object.path(),
                format!("`{owner}` already has {kind}/{name}"),
                "keep one copy",
            );
        }
    }
}
