//! Kubernetes objects.

use std::io;

use serde_json::Value as Json;

use crate::assembly::{Action, Manifests};
use crate::scope::{Construct, Need, Scope};
use crate::settings::{Data, choices, named, settings};
use crate::{Diagnostic, Path, config};

settings! {
    /// Kubernetes objects that are applied, waited for and pruned together.
    #[derive(Default)]
    #[serde(default)]
    struct Manifest {
        #[serde(skip)]
        name: String,
        /// Objects: any data in their shape, such as the types of `k8s-openapi`.
        objects: Vec<Data>,
        /// YAML or JSON files of objects, or folders of such files.
        files: Vec<String>,
        /// What must be deployed first, by path or by name, such as `charts.cert-manager`. Service
        /// accounts always are. So are nodes, DNS and pools, unless `vpc-cni` is off or waits for an
        /// `ENIConfig`.
        needs: Vec<String>,
        /// Who applies them. Left out, eksmith.
        managed_by: ManagedBy,
    }
}
named!(Manifest);

choices! {
    /// Who applies something inside the cluster.
    #[derive(Default)]
    enum ManagedBy {
        /// `eksmith deploy`.
        #[default]
        Eksmith = "eksmith",
        /// Another tool, such as Argo CD or Flux. The IAM and the output file stay, but `deploy`
        /// neither applies nor prunes it.
        External = "external",
    }
}

impl Manifest {
    /// A manifest with no objects yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Adds one object.
    pub fn object(self, object: impl serde::Serialize) -> Self {
        self.objects([object])
    }

    /// Has it wait for another construct.
    pub fn after(self, construct: &impl Construct) -> Self {
        self.needs([construct.path().to_string()])
    }

    pub(crate) fn step(&self) -> String {
        format!("manifests/{}", self.name)
    }
}

impl Construct for Manifest {
    fn path(&self) -> Path {
        Path::from("manifests").key(&self.name)
    }

    fn build(&self, scope: &mut Scope<'_>) {
        let mut documents: Vec<Json> = self.objects.iter().map(|object| object.0.clone()).collect();
        for (index, entry) in self.files.iter().enumerate() {
            let at = scope.path().join("files").index(index);
            for file in files_in(scope, entry) {
                documents.extend(read_documents(scope, &at, &file).into_iter().map(|data| data.0));
            }
        }
        let mut objects: Vec<Json> = documents.into_iter().flat_map(unpack_list).collect();
        objects.sort_by_key(|object| match object["kind"].as_str() {
            Some("Namespace") => 0,
            Some("CustomResourceDefinition") => 1,
            _ => 2,
        });
        let needs = workload_needs(&scope.path(), &self.needs);
        scope.add_step(self.step(), needs, action(objects, None, self.managed_by));
        scope.plan.manifests.push(scope.place(self.clone()));
    }
}

pub(crate) fn action(objects: Vec<Json>, namespace: Option<&str>, managed_by: ManagedBy) -> Action {
    Action::Manifests(Manifests {
        external: managed_by == ManagedBy::External,
        create_namespaces: namespace.map(str::to_owned).into_iter().collect(),
        substitutions: Vec::new(),
        objects,
    })
}

/// What a user's chart or manifest waits for: the platform, and what its `needs` list names.
pub(crate) fn workload_needs(path: &Path, names: &[String]) -> Vec<Need> {
    [vec![Need::Kubernetes, Need::Platform], listed_needs(path, names)].concat()
}

pub(crate) fn listed_needs(path: &Path, names: &[String]) -> Vec<Need> {
    let need = |(index, name): (usize, &String)| Need::Construct {
        name: name.clone(),
        written_at: path.join("needs").index(index),
    };
    names.iter().enumerate().map(need).collect()
}

/// The documents of one of the user's files; none, after a diagnostic, if it cannot be read.
pub(crate) fn read_documents(scope: &mut Scope<'_>, at: &Path, file: &str) -> Vec<Data> {
    let documents = match scope.files.read(file) {
        Ok(bytes) => config::documents(&bytes).map_err(|problem| {
            let (cause, fix) = problem.split_once("; ").unwrap_or((&problem, "mend the file"));
            Diagnostic::error("unreadable-file", at.clone(), format!("`{file}`, {cause}"), fix)
        }),
        Err(error) => Err(unreadable(at, file, &error)),
    };
    let documents = documents.unwrap_or_else(|problem| {
        scope.report(problem);
        Vec::new()
    });
    documents.into_iter().map(Data::from).collect()
}

pub(crate) fn unreadable(at: &Path, file: &str, error: &io::Error) -> Diagnostic {
    let fix = "check the path, which starts at the config's folder";
    Diagnostic::error("unreadable-file", at.clone(), format!("cannot read `{file}`: {error}"), fix)
}

/// `entry` itself, or the YAML and JSON files below it by name.
fn files_in(scope: &Scope<'_>, entry: &str) -> Vec<String> {
    let Ok(mut inside) = scope.files.list(entry) else { return vec![entry.to_owned()] };
    inside.retain(|file| [".yaml", ".yml", ".json"].iter().any(|ending| file.ends_with(ending)));
    inside.sort();
    inside.iter().map(|file| format!("{}/{file}", entry.trim_end_matches('/'))).collect()
}

/// The items of what `kubectl get` prints, or else the one object.
fn unpack_list(mut document: Json) -> Vec<Json> {
    let is_list = document["kind"].as_str().is_some_and(|kind| kind.ends_with("List"));
    match document.get_mut("items") {
        Some(Json::Array(items)) if is_list => std::mem::take(items),
        _ => vec![document],
    }
}
