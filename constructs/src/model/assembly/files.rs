//! An assembly as the files of a folder, and back.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::fmt;
use std::sync::Mutex;

use serde::Deserialize;
use serde_json::Value as Json;

use super::{Action, Assembly, ChartSource, FORMAT, Step, format_1};
use crate::base::threads::{Threads, lock};
use crate::base::{document, yaml};

/// The file that lists an assembly's steps.
pub const INDEX_FILE: &str = "assembly.json";

/// How CloudFormation templates are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TemplateFormat {
    /// YAML, in which user data reads as plain text.
    #[default]
    Yaml,
    /// JSON.
    Json,
}

/// Why some files are not an assembly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InvalidAssembly {
    /// A later release wrote them, in this format.
    Newer(u32),
    /// They are incomplete, or were edited.
    Damaged(String),
}

impl fmt::Display for InvalidAssembly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Newer(format) => {
                write!(f, "it has format {format}, and this eksmith reads formats up to {FORMAT}")
            }
            Self::Damaged(cause) => f.write_str(cause),
        }
    }
}

impl std::error::Error for InvalidAssembly {}

impl Assembly {
    /// The content of every file, by its path in the folder, with `/` between names.
    pub fn files(&self, format: TemplateFormat) -> BTreeMap<String, Vec<u8>> {
        let files = Mutex::new(BTreeMap::new());
        let Ok(_) = self.each_file::<Infallible>(format, |path, content| {
            lock(&files).insert(path, content);
            Ok(())
        });
        std::mem::take(&mut lock(&files))
    }

    /// Hands each of those files to `take` as soon as it is made, in no fixed order, and counts them.
    pub fn each_file<E: Send>(
        &self,
        format: TemplateFormat,
        take: impl Fn(String, Vec<u8>) -> Result<(), E> + Sync,
    ) -> Result<usize, E> {
        // The index takes the longest, so it goes first.
        let parts = Vec::from_iter([None].into_iter().chain(self.steps.iter().map(Some)));
        let counts = Threads::Two.map(parts.into_iter(), |part| {
            let files = match part {
                None => vec![(INDEX_FILE.to_owned(), pretty_json(self))],
                Some((name, step)) => files_of(name, step, format),
            };
            let count = files.len();
            files.into_iter().try_for_each(|(path, content)| take(path, content)).map(|()| count)
        });
        counts.into_iter().sum()
    }

    /// Reads back what [`Assembly::files`] gave, in either format.
    pub fn from_files(files: &BTreeMap<String, Vec<u8>>) -> Result<Self, InvalidAssembly> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }

        let index = content(files, INDEX_FILE)?;
        let unreadable = |error| damaged(INDEX_FILE, error);
        let Header { format } = serde_json::from_slice(index).map_err(unreadable)?;
        if format > FORMAT {
            return Err(InvalidAssembly::Newer(format));
        }
        let mut assembly: Self = match format {
            FORMAT => serde_json::from_slice(index),
            _ => serde_json::from_slice::<format_1::Index>(index).map(Self::from),
        }
        .map_err(unreadable)?;
        assembly.check_graph().map_err(|cause| damaged(INDEX_FILE, cause))?;
        for (name, step) in &mut assembly.steps {
            fill(name, step, files)?;
        }
        Ok(assembly)
    }

    fn check_graph(&self) -> Result<(), String> {
        for (name, step) in &self.steps {
            if !stays_inside(name) {
                return Err(format!("`{name}` cannot be the name of a step"));
            }
            for need in &step.needs {
                if !self.steps.contains_key(need) {
                    return Err(format!("the step `{name}` needs `{need}`, which is not there"));
                }
            }
        }
        let stuck = Vec::from_iter(super::stuck(&self.steps));
        if stuck.is_empty() {
            return Ok(());
        }
        Err(format!("a cycle keeps these steps from starting: {}", stuck.join(", ")))
    }

    /// The paths that [`Assembly::files`] gives in either format, going by `index` alone. A path
    /// that ends in `/` stands for all below it. `None` if `index` is no assembly's.
    pub fn paths_listed_in(index: &[u8]) -> Option<BTreeSet<String>> {
        let assembly = Self::from(serde_json::from_slice::<format_1::Index>(index).ok()?);
        let mut paths = BTreeSet::from([INDEX_FILE.to_owned()]);
        for (name, step) in &assembly.steps {
            paths.insert(file_of(name, step, TemplateFormat::Yaml));
            paths.insert(file_of(name, step, TemplateFormat::Json));
            if let Action::Chart(_) = step.action {
                paths.insert(format!("{name}/"));
            }
        }
        Some(paths)
    }
}

/// The files of one step, each with its path.
fn files_of(name: &str, step: &Step, format: TemplateFormat) -> Vec<(String, Vec<u8>)> {
    let mut files = Vec::new();
    let content = match (&step.action, format) {
        (Action::Stack(stack), TemplateFormat::Json) => pretty_json(&stack.template),
        (Action::Stack(stack), _) => yaml::document(&stack.template).into(),
        (Action::Manifests(manifests), _) => yaml::documents(&manifests.objects).into(),
        (Action::Chart(chart), _) => {
            if let ChartSource::Folder { files: copied, .. } = &chart.source {
                files
                    .extend(copied.iter().map(|(path, it)| (format!("{name}/{path}"), it.clone())));
            }
            yaml::document(&chart.values).into()
        }
        _ => return files,
    };
    files.push((file_of(name, step, format), content));
    files
}

/// Gives a step the parts that `assembly.json` leaves to other files.
fn fill(
    name: &str,
    step: &mut Step,
    files: &BTreeMap<String, Vec<u8>>,
) -> Result<(), InvalidAssembly> {
    let path = file_of(name, step, TemplateFormat::Yaml);
    let json_path = file_of(name, step, TemplateFormat::Json);
    let documents = || document::documents(content(files, &path)?).map_err(|e| damaged(&path, e));
    let only_document = || match <[Json; 1]>::try_from(documents()?) {
        Ok([document]) => Ok(document),
        Err(_) => Err(damaged(&path, "it must hold one document")),
    };
    match &mut step.action {
        Action::Stack(stack) => {
            stack.template = match files.get(&json_path) {
                Some(json) => serde_json::from_slice(json).map_err(|e| damaged(&json_path, e))?,
                None => only_document()?,
            };
        }
        Action::Manifests(manifests) => manifests.objects = documents()?,
        Action::Chart(chart) => {
            chart.values = documents()?.pop().unwrap_or_default();
            if let ChartSource::Folder { files: copied, .. } = &mut chart.source {
                let folder = format!("{name}/");
                for (path, content) in files.range(folder.clone()..) {
                    let Some(inside) = path.strip_prefix(&folder) else { break };
                    if !stays_inside(inside) {
                        return Err(damaged(path, "it lies outside its chart"));
                    }
                    copied.insert(inside.to_owned(), content.clone());
                }
                if copied.is_empty() {
                    return Err(InvalidAssembly::Damaged(format!("{folder} is missing")));
                }
            }
        }
        _ => {}
    }
    Ok(())
}

fn file_of(name: &str, step: &Step, format: TemplateFormat) -> String {
    match (&step.action, format) {
        (Action::Stack(_), TemplateFormat::Json) => format!("stacks/{name}.json"),
        (Action::Stack(_), TemplateFormat::Yaml) => format!("stacks/{name}.yaml"),
        _ => format!("{name}.yaml"),
    }
}

/// Whether `path`, joined to a folder, names something inside that folder.
pub fn stays_inside(path: &str) -> bool {
    !path.contains(['\\', '\0']) && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

fn content<'a>(
    files: &'a BTreeMap<String, Vec<u8>>,
    path: &str,
) -> Result<&'a [u8], InvalidAssembly> {
    let missing = || InvalidAssembly::Damaged(format!("{path} is missing"));
    files.get(path).map(Vec::as_slice).ok_or_else(missing)
}

fn damaged(path: &str, cause: impl fmt::Display) -> InvalidAssembly {
    InvalidAssembly::Damaged(format!("{path}: {cause}"))
}

fn pretty_json(value: &impl serde::Serialize) -> Vec<u8> {
    let mut json = serde_json::to_vec_pretty(value).expect("every key of an assembly is a string");
    json.push(b'\n');
    json
}
