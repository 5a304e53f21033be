use super::objects;
use crate::model::assembly::Capability;
use crate::rules::prelude::*;
use crate::spec::{Addon, Role};

pub(super) const RULE: Rule = rule! {
    /// A storage class or a volume names one of AWS's drivers, and the cluster has none that can serve it.
    ///
    /// Its claims would stay pending. The drivers that `storage.lustre` and `storage.efs` bring may only
    /// mount; listing one under `addons` gives it the role that a class needs. Nothing is said if a
    /// chart or a manifest of yours `provides` volumes, or seems to be that driver.
    ///
    /// ```yaml
    /// nodeGroups: {web: {}}
    /// manifests:
    ///   disks:
    ///     objects:
    ///       - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: ebs.csi.aws.com}
    /// ```
    ///
    /// Add the driver.
    ///
    /// ```yaml
    /// nodeGroups: {web: {}}
    /// storage: {ebs: true}
    /// manifests:
    ///   disks:
    ///     objects:
    ///       - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: ebs.csi.aws.com}
    /// ```
    Warning "no-driver",
    check: check,
    unless: ["no-instances"],
    example_fails_at: "manifests.disks.objects[0]",
    fires: [
        "manifests.a.objects: [{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, \
         provisioner: ebs.csi.eks.amazonaws.com}], group: {}" => "[0]",
        "manifests.a.objects: [{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, \
         provisioner: efs.csi.aws.com}], group: {}, storage.efs.a: {}" => "[0]",
        "manifests.a.objects: [{apiVersion: v1, kind: PersistentVolume, metadata: {name: a}, \
         spec: {csi: {driver: s3.csi.aws.com}}}], group: {}" => "[0]",
    ],
    passes: [
        "manifests.a.objects: [{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, \
         provisioner: efs.csi.aws.com}], group: {}, storage.efs.a: {}, addons.aws-efs-csi-driver: {}",
        "manifests.a.objects: [{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, \
         provisioner: ebs.csi.aws.com}], chart.provides: [volumes]",
        "manifests.a.objects: [{apiVersion: v1, kind: PersistentVolume, metadata: {name: a}, \
         spec: {csi: {driver: efs.csi.aws.com}}}], profile: {}",
    ],
};

const EBS: &str = "aws-ebs-csi-driver";
const EFS: &str = "aws-efs-csi-driver";
const AUTO_MODE: &str = "ebs.csi.eks.amazonaws.com";

/// Each driver's name in Kubernetes, and that of its add-on and its chart.
const DRIVERS: [(&str, &str); 5] = [
    ("ebs.csi.aws.com", EBS),
    ("kubernetes.io/aws-ebs", EBS),
    ("efs.csi.aws.com", EFS),
    ("fsx.csi.aws.com", "aws-fsx-csi-driver"),
    ("s3.csi.aws.com", "aws-mountpoint-s3-csi-driver"),
];

/// Whether its role is that of `storage`, with no policy beside it.
fn only_mounts(driver: &Addon) -> bool {
    let is_bare = |role: &Role| role.presets.is_empty() && role.managed_policies.is_empty();
    driver.has_exact_role && driver.role.as_ref().is_some_and(is_bare)
}

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let is_written = |path: &Path| !path.is_within(&"storage".into());
    for object in objects(subject).filter(|it| it.manifest.is_some()) {
        let (driver, is_class) = match object.data["kind"].as_str() {
            Some("StorageClass") => (&object.data["provisioner"], true),
            Some("PersistentVolume") => (&object.data["spec"]["csi"]["driver"], false),
            _ => continue,
        };
        let (plan, driver) = (subject.plan, driver.as_str().unwrap_or_default());
        if driver == AUTO_MODE && !subject.cluster.auto_mode.is_on() {
            let cause = format!("only Auto Mode has the driver {driver}");
            found.add(object.path(), cause, "use `ebs.csi.aws.com`, with `storage.ebs: true`");
        }
        let Some((_, name)) = DRIVERS.iter().find(|(known, _)| *known == driver) else { continue };
        let provides = |it: &[Capability]| it.contains(&Capability::Volumes);
        let is_brought =
            plan.charts.iter().any(|it| it.chart.contains(name) || provides(&it.provides))
                || plan.manifests.iter().any(|it| provides(&it.provides) && is_written(&it.path))
                || objects(subject).any(|it| {
                    it.data["kind"] == "CSIDriver" && it.data["metadata"]["name"] == driver
                })
                || (*name == EFS && !is_class && !plan.fargate_profiles.is_empty());
        let cause = match plan.addons.iter().find(|it| it.name == *name && !it.is_off) {
            _ if is_brought || subject.cluster.host_runs(name) => continue,
            None => format!("the cluster has no driver for {driver}"),
            Some(_) if !is_written(object.owner) => continue,
            Some(it) if is_class && only_mounts(it) && *name != EBS => {
                format!("the role of the driver for {driver} may not make volumes")
            }
            Some(_) => continue,
        };
        let fix = match *name {
            EBS if subject.nodes().all(|it| it.target == Target::Auto)
                && subject.cluster.auto_mode.is_on() =>
            {
                format!("use `{AUTO_MODE}`, which is Auto Mode's")
            }
            EBS => "set `storage.ebs: true`".to_owned(),
            _ => format!("list `{name}` under `addons`"),
        };
        found.add(object.path(), cause, fix);
    }
}
