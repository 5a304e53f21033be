//! Helm charts.

use std::collections::BTreeMap;

use serde_json::json;

use super::{Construct, Scope, manifest};
use crate::base::{Diagnostic, Path, names};
use crate::model::Need;
use crate::model::assembly::{Action, ChartSource, Release, StepRole};
use crate::model::value::Data;
use crate::resolve::InputFile;
use crate::spec::{Chart, ManagedBy};

impl Chart {
    /// Has it wait for another construct.
    pub fn after(self, construct: &impl Construct) -> Self {
        self.needs([construct.path().to_string()])
    }

    /// Has it wait for every add-on and for Karpenter, as a chart must whose webhook would refuse their
    /// objects while it starts.
    pub fn after_addons(self) -> Self {
        Self { follows_addons: true, ..self }
    }

    pub(crate) fn step(&self) -> String {
        format!("charts/{}", self.name)
    }

    /// Adds its step, which waits for `needs` and for nothing else.
    pub(crate) fn install(&self, scope: &mut Scope<'_>, role: StepRole, needs: Vec<Need>) {
        let mut values = Data::from(json!({}));
        for (index, file) in self.values_files.iter().enumerate() {
            let at = scope.path().join("valuesFiles").index(index);
            manifest::read_documents(scope, &at, file)
                .into_iter()
                .flatten()
                .for_each(|document| values.merge(document));
        }
        values.merge(self.values.clone());
        let release = Release {
            release: self.name.clone(),
            namespace: self.namespace.clone().unwrap_or_else(|| "default".to_owned()),
            source: if self.is_folder() { self.copy_folder(scope) } else { self.remote(scope) },
            external: self.managed_by == ManagedBy::External,
            upgrade_crds: self.upgrade_crds,
            foreign_crds: self.foreign_crds.clone(),
            substitutions: Vec::new(),
            values: values.0,
        };
        scope
            .add_step(role, self.step(), needs, Action::Chart(release))
            .provides
            .extend(&self.provides);
        scope.plan.charts.push(scope.place(self.clone()));
    }

    fn remote(&self, scope: &mut Scope<'_>) -> ChartSource {
        // Helm takes a registry only as part of the chart's reference.
        let (chart, repository) = match self.repository.as_deref() {
            Some(registry) if registry.starts_with("oci://") => {
                (format!("{}/{}", registry.trim_end_matches('/'), self.chart), None)
            }
            repository => (self.chart.clone(), repository),
        };
        let implies_version = chart.starts_with("http") && repository.is_none()
            || chart.rsplit('/').next().is_some_and(|name| name.contains(':'));
        let is_open = !implies_version && self.managed_by == ManagedBy::Eksmith;
        let path = scope.path();
        let version = self
            .version
            .clone()
            .or_else(|| is_open.then(|| scope.facts.chart_version(&path, &chart, repository))?);
        ChartSource::Remote { chart, repository: repository.map(str::to_owned), version }
    }

    fn copy_folder(&self, scope: &mut Scope<'_>) -> ChartSource {
        let (at, folder) = (scope.path().join("chart"), self.chart.trim_end_matches('/'));
        let names = scope.files.list(folder).unwrap_or_default();
        let mut files = BTreeMap::new();
        if !names.iter().any(|name| name == "Chart.yaml") {
            let cause = format!("`{folder}` is not a folder with a Chart.yaml");
            let fix =
                "name such a folder, starting at the config's; or give the chart's `repository`";
            scope.report(Diagnostic::error("unreadable-file", at, cause, fix));
            return ChartSource::Folder { digest: String::new(), files };
        }
        for name in names.into_iter().filter(|name| !name.starts_with(".git/")) {
            let file = format!("{folder}/{name}");
            match scope.files.read(&file) {
                Ok(content) => drop(files.insert(name, content)),
                Err(error) => scope.report(manifest::unreadable(&at, &file, &error)),
            }
            scope.plan.files.push(InputFile {
                setting: at.clone(),
                name: file,
                documents: Vec::new(),
            });
        }
        let listing: String = files
            .iter()
            .map(|(name, content)| format!("{} {name}\n", names::sha256(content)))
            .collect();
        ChartSource::Folder { digest: names::sha256(listing.as_bytes()), files }
    }
}

impl Construct for Chart {
    fn path(&self) -> Path {
        Path::from("charts").key(&self.name)
    }

    fn build(&self, scope: &mut Scope<'_>) {
        let first_name = scope.first_name(self.renamed_from.as_deref());
        let renamed = first_name.map(|name| Self { name, ..self.clone() });

        let mut needs = manifest::workload_needs(&scope.path(), &self.needs);
        needs.extend(self.follows_addons.then_some(Need::Addons));
        renamed.as_ref().unwrap_or(self).install(scope, StepRole::Chart, needs);
    }
}
