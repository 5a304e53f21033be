use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// An existing EFS file system has its mount targets from a stack that has left the config.
    ///
    /// A deploy would delete them. This happens when its entry is renamed.
    ///
    /// ```yaml
    /// # eksmith.lock
    /// fileSystems:
    ///   fs-0123456789abcdef0:
    ///     {vpc: vpc-00000001, vpcMadeFor: demo, securityGroupMadeBy: demo/custom-mount-efs-home}
    /// ```
    ///
    /// ```yaml
    /// autoMode: true
    /// storage:
    ///   efs: {shared: {existing: fs-0123456789abcdef0}}
    /// ```
    ///
    /// Keep the name. To change it, remove the entry in one deploy and add it in the next.
    ///
    /// ```yaml
    /// autoMode: true
    /// storage:
    ///   efs: {home: {existing: fs-0123456789abcdef0}}
    /// ```
    Error "lost-targets",
    check: check,
    example_fails_at: "storage.efs.shared.existing",
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for efs in &subject.cluster.storage.efs.0 {
        let fact = efs.existing.as_ref().and_then(|id| subject.lock.file_systems.get(id));
        let maker = fact.and_then(|it| it.security_group_made_by.as_ref()?.split_once('/'));
        if let Some((cluster, step)) = maker
            && cluster == subject.cluster.name
            && !subject.assembly.steps.contains_key(step)
        {
            found.add(
                Path::from("storage.efs").key(&efs.name).join("existing"),
                format!("its mount targets come from {step}, which is not in the config"),
                "put back its former name; or remove it in one deploy, and add it in the next",
            );
        }
    }
}
