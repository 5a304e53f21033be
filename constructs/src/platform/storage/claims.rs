//! A volume and a claim for each entry of `claims`.

use serde_json::{Value as Json, json};

use super::store::{Store, entries};
use crate::api::{Capability, Construct, Diagnostic, Manifest, STORE_LABEL, Scope, Stack};

/// No driver holds a store to this, and a bound claim could never follow one that grows.
const NOMINAL_SIZE: &str = "1Gi";

/// How the volumes of one store are mounted.
pub(super) struct Mount<F: Fn(&str) -> Json> {
    /// The `csi` field of the volume with the given name.
    pub source: F,
    pub options: Vec<String>,
    pub works_on_fargate: bool,
}

/// Adds the volumes and claims, and the stack that gives `access`. Workloads wait for both.
pub(super) fn add(
    scope: &mut Scope<'_>,
    store: &Store,
    claims: &[String],
    access: Option<Stack>,
    mount: Mount<impl Fn(&str) -> Json>,
) {
    // The claims go first, and wait for their pods, so that no mount is cut off.
    let way_in = access.as_ref().map(|_| format!("custom-mount-{}", store.label));
    if let Some(mut stack) = access {
        stack.provides(Capability::Volumes);
        scope.add_stack(stack);
    }
    let claims = entries(scope, "claims", claims);
    if claims.is_empty() {
        return;
    }
    let has_instances = scope.has_linux_instances();
    let labels = json!({STORE_LABEL: store.label});
    let mut manifest = Manifest::new(format!("claims-{}", store.label));
    for claim in claims {
        let (namespace, name) = (claim.namespace, claim.name);
        if !mount.works_on_fargate && (!has_instances || scope.is_on_fargate(namespace)) {
            let cause =
                format!("only Linux instances mount this, and no pod of {namespace} runs on one");
            let fix = "run those pods on a group or a pool; Fargate mounts only EFS";
            scope.report(Diagnostic::error("no-instances", claim.path, cause, fix));
        }
        // A namespace has no dot, so no two claims share this.
        let volume = format!("{}.{namespace}.{name}", store.label);
        let mut spec = json!({
            "accessModes": ["ReadWriteMany"],
            "capacity": {"storage": NOMINAL_SIZE},
            "claimRef": {"namespace": namespace, "name": name},
            "csi": (mount.source)(&volume),
            "persistentVolumeReclaimPolicy": "Retain",
        });
        if !mount.options.is_empty() {
            spec["mountOptions"] = json!(mount.options);
        }
        manifest = manifest.create_namespaces([namespace]).objects([
            json!({
                "apiVersion": "v1",
                "kind": "PersistentVolume",
                "metadata": {"name": volume, "labels": labels},
                "spec": spec,
            }),
            json!({
                "apiVersion": "v1",
                "kind": "PersistentVolumeClaim",
                "metadata": {"name": name, "namespace": namespace, "labels": labels},
                "spec": {
                    "accessModes": ["ReadWriteMany"],
                    "resources": {"requests": {"storage": NOMINAL_SIZE}},
                    // Left out, it would be the default class.
                    "storageClassName": "",
                    "volumeName": volume,
                },
            }),
        ]);
    }
    manifest.needs(way_in).provides([Capability::Volumes]).build(scope);
}
