use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A `needs` entry names nothing else in this cluster.
    ///
    /// ```yaml
    /// manifests:
    ///   crds: {}
    ///   app: {needs: [crd]}
    /// ```
    ///
    /// Name a chart, manifest, add-on, group, pool or service account, alone or with its section.
    ///
    /// ```yaml
    /// manifests:
    ///   crds: {}
    ///   app: {needs: [manifests.crds]}
    /// ```
    Fatal "unknown-need",
    example_fails_at: "manifests.app.needs[0]",
};
