//! Where a new project, and its workflow, get eksmith from.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A source of the eksmith crate.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Registry,
    Git(String),
    Folder(PathBuf),
}

impl Origin {
    /// Where this binary came from, so that the project synthesizes as the binary does.
    pub fn of_this_build() -> Self {
        let sources = Path::new(env!("CARGO_MANIFEST_DIR"));
        if sources.ancestors().any(|folder| folder.ends_with("registry/src")) {
            Self::Registry
        } else if let Some(url) = installed_from() {
            Self::Git(url)
        } else if sources.join("Cargo.toml").is_file() {
            Self::Folder(sources.to_owned())
        } else {
            Self::Registry
        }
    }

    /// Reads the value of `--from`.
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.contains("://") {
            let is_safe = |c: char| c.is_ascii_alphanumeric() || ":/@._-~+%".contains(c);
            let url = text.chars().all(is_safe).then(|| Self::Git(text.to_owned()));
            return url.ok_or_else(|| "percent-encode the URL's special characters".to_owned());
        }
        match std::fs::canonicalize(text) {
            Ok(folder) if folder.join("Cargo.toml").is_file() => Ok(Self::Folder(folder)),
            _ => Err("it is neither a URL nor a folder with a Cargo.toml".to_owned()),
        }
    }

    /// The key of a Cargo dependency that names it. A JSON string is a TOML string too.
    pub fn dependency(&self) -> String {
        match self {
            Self::Registry => format!("version = \"{VERSION}\""),
            Self::Git(url) => format!("git = \"{url}\""),
            Self::Folder(folder) => format!("path = {}", Json::from(folder.to_string_lossy())),
        }
    }

    /// The arguments of `cargo install` that name it, unless only this machine has it.
    pub fn install_arguments(&self) -> Option<String> {
        match self {
            Self::Registry => Some(format!("--version {VERSION}")),
            Self::Git(url) => Some(format!("--git {url} --version {VERSION}")),
            Self::Folder(_) => None,
        }
    }
}

/// The URL of `cargo install --git`, which Cargo notes beside the folder of the binary.
fn installed_from() -> Option<String> {
    let notes = std::env::current_exe().ok()?.parent()?.with_file_name(".crates.toml");
    git_url_in(&std::fs::read_to_string(notes).ok()?)
}

fn git_url_in(notes: &str) -> Option<String> {
    let start = format!("\"eksmith {VERSION} (git+");
    let source = notes.lines().find_map(|line| line.strip_prefix(&start))?;
    source.split(['?', '#']).next().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_url_is_read_from_cargos_notes() {
        let notes =
            |source: &str| format!("[v1]\n\"eksmith {VERSION} ({source})\" = [\"eksmith\"]\n");
        let url = git_url_in(&notes("git+https://example.com/eksmith?tag=v1#0123abc"));
        assert_eq!(url.as_deref(), Some("https://example.com/eksmith"));
        assert_eq!(git_url_in(&notes("path+file:///src/eksmith")), None);
    }
}
