//! Helm charts.

use super::ManagedBy;
use crate::base::settings::{named, settings};
use crate::model::assembly::Capability;
use crate::model::value::Data;

settings! {
    /// A release of a Helm chart.
    struct Chart {
        #[serde(skip)]
        name: String,
        /// The name that it had before. It keeps its release under that name, so nothing is
        /// replaced. Left out, a new name makes a new one.
        renamed_from: Option<String>,
        /// A name in `repository`, an `oci://` reference, an archive's URL, or a folder, which is
        /// copied into the assembly.
        chart: String,
        /// The URL of the repository that holds it. Left out, `chart` is an address or a folder.
        repository: Option<String>,
        /// Its version. Left out, the newest when it is locked.
        version: Option<String>,
        /// The release's namespace, which is made if it is absent. Left out, `default`.
        namespace: Option<String>,
        /// Its values, merged deeply over those of `valuesFiles`.
        #[serde(default)]
        values: Data,
        /// Files of values, each merged over the one before.
        #[serde(default)]
        values_files: Vec<String>,
        /// What must be deployed first, by path or by name, such as `manifests.crds`. Service
        /// accounts always are. So are nodes, DNS, pools and storage drivers, unless it `provides`
        /// one of those, or the cluster has no pod network yet.
        #[serde(default)]
        needs: Vec<String>,
        /// What the cluster lacks until this is deployed, such as `podNetwork` for a CNI. Other
        /// charts and manifests then wait for it. Left out, nothing.
        #[serde(default)]
        provides: Vec<Capability>,
        /// Whether an upgrade also applies the chart's `crds/` folder, which Helm installs only once.
        /// Left out, it does not.
        #[serde(default)]
        upgrade_crds: bool,
        #[serde(skip)]
        follows_addons: bool,
        #[serde(skip)]
        foreign_crds: Vec<String>,
        /// Who installs it. Left out, eksmith.
        #[serde(default)]
        managed_by: ManagedBy,
    }
}

named!(Chart);

impl Chart {
    /// A release of `chart`: a name in a repository, an `oci://` reference or a folder.
    pub fn new(release: impl Into<String>, chart: impl Into<String>) -> Self {
        Self {
            name: release.into(),
            renamed_from: None,
            chart: chart.into(),
            repository: None,
            version: None,
            namespace: None,
            values: Data::default(),
            values_files: Vec::new(),
            needs: Vec::new(),
            provides: Vec::new(),
            upgrade_crds: false,
            follows_addons: false,
            foreign_crds: Vec::new(),
            managed_by: ManagedBy::Eksmith,
        }
    }

    /// The same release from where a construct's own user says, such as a mirror or a folder.
    ///
    /// Another `chart` alone is in no repository. Another `repository` alone holds this chart under
    /// the last part of its name.
    pub fn mirrored(mut self, chart: Option<&str>, repository: Option<&str>) -> Self {
        let name = repository.and_then(|_| self.chart.rsplit('/').next());
        if let Some(chart) = chart.or(name) {
            (self.chart, self.repository) = (chart.to_owned(), repository.map(str::to_owned));
        }
        self
    }

    pub(crate) fn is_folder(&self) -> bool {
        self.repository.is_none() && !self.chart.contains("://")
    }
}
