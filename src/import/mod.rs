//! Converts an eksctl `ClusterConfig` into a config.
//!
//! Each topic reads its fields through a [`Field`], which remembers what was read. Whatever is
//! left at the end is reported, so a field that no topic knows cannot be dropped silently.

mod access;
mod addons;
mod boot;
mod capabilities;
mod cluster;
mod edge;
mod field;
mod group;
mod launch;
mod network;
pub mod notes;
mod placeholders;
mod reasons;
mod roles;
mod settings;
mod ssh;
#[cfg(test)]
mod tests;
mod volumes;

use eksmith_constructs::Path;
use eksmith_constructs::config::Node;

#[cfg(feature = "deploy")]
pub use access::ENTRY_TYPES;
use field::{Field, Ledger};
pub use notes::Note;
#[cfg(feature = "deploy")]
pub use settings::Settings;

/// What every result starts with.
pub const PREFACE: &str = "This describes a new cluster like the one in the eksctl file. To take \
    over the one that is running, use `eksmith import cluster`.";

/// What eksctl would take from outside its file.
pub trait Surroundings {
    /// An environment variable.
    fn variable(&self, name: &str) -> Option<String>;
    /// A small text file, at a path as an eksctl file gives it.
    fn read(&self, path: &str) -> std::io::Result<String>;
}

/// A config, and how it differs from what the eksctl file said.
pub struct Imported {
    /// The config's text, which holds the notes as comments.
    pub config: String,
    pub notes: Vec<Note>,
}

/// Converts the document with the number `chosen`, or else the first `ClusterConfig`. The error
/// holds all that stands in the way.
pub fn eksctl(
    bytes: &[u8],
    chosen: Option<usize>,
    surroundings: &dyn Surroundings,
) -> Result<Imported, Vec<Note>> {
    let mut documents = placeholders::parse(bytes).map_err(|note| vec![note])?;
    let index = choose(&documents, chosen).map_err(|note| vec![note])?;
    let mut notes = placeholders::fill(&mut documents[index], surroundings);
    let others = documents.iter().enumerate().filter(|(other, _)| *other != index);
    notes.extend(others.map(|(other, document)| skipped(other + 1, document)));

    let ledger = Ledger::default();
    let settings = cluster::convert(&Field::root(&documents[index], &ledger), surroundings);
    notes.extend(ledger.close(&documents[index])?);
    notes.sort_by_key(|note| note.line);

    let config = notes::comment(&notes) + &settings.into_text();
    Ok(Imported { config, notes })
}

fn is_cluster(document: &Node) -> bool {
    let text = |key| document.get(key).and_then(Node::text);
    text("kind").map_or_else(
        || text("apiVersion").is_some_and(|api| api.starts_with("eksctl.io/")),
        |kind| kind == "ClusterConfig",
    )
}

fn choose(documents: &[Node], chosen: Option<usize>) -> Result<usize, Note> {
    let mut clusters = (0..documents.len()).filter(|index| is_cluster(&documents[*index]));
    let found = clusters.find(|index| chosen.is_none_or(|number| number == index + 1));
    found.ok_or_else(|| {
        if let [only] = documents
            && let Some(kind) = only.get("kind").filter(|_| !is_cluster(only))
        {
            let found = kind.text().unwrap_or_default();
            let text =
                format!("`{found}` is not `ClusterConfig`; name what you give to `eksctl -f`");
            return Note::new(kind.position.line, Path::from("kind"), text);
        }
        let cause = match chosen {
            Some(number) => format!("the file has no `ClusterConfig` as its document {number}"),
            None => "the file has no document with `kind: ClusterConfig`".to_owned(),
        };
        Note::new(1, Path::root(), format!("{cause}; name what you give to `eksctl -f`"))
    })
}

fn skipped(number: usize, document: &Node) -> Note {
    let way = if is_cluster(document) {
        format!("a config holds one cluster; convert this one with `--document {number}`")
    } else {
        "it is not a `ClusterConfig`; list Kubernetes objects under `manifests`".to_owned()
    };
    Note::new(document.position.line, Path::root(), format!("document {number} is left out: {way}"))
}
