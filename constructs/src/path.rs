//! Places in a cluster's description.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The place of a construct or a setting, such as `nodeGroups.gpu.labels["example.com/tier"]`.
///
/// It reads the same whether the cluster was written in YAML or in Rust.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Path(String);

impl Path {
    /// The cluster itself.
    pub const fn root() -> Self {
        Self(String::new())
    }

    /// The place of `key` inside this one.
    #[must_use]
    pub fn key(&self, key: &str) -> Self {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        if key.is_empty() || !key.chars().all(is_plain) {
            Self(format!("{self}[{}]", serde_json::Value::from(key)))
        } else {
            self.join(key)
        }
    }

    /// The place of a list's item, counted from zero.
    #[must_use]
    pub fn index(&self, index: usize) -> Self {
        Self(format!("{self}[{index}]"))
    }

    /// Follows `rest`, a path as diagnostics print it, from this place.
    #[must_use]
    pub fn join(&self, rest: impl AsRef<str>) -> Self {
        let rest = rest.as_ref();
        let needs_dot = !(self.0.is_empty() || rest.is_empty() || rest.starts_with('['));
        Self([self.as_str(), if needs_dot { "." } else { "" }, rest].concat())
    }

    /// Whether this is `outer`, or lies inside it.
    pub fn is_within(&self, outer: &Path) -> bool {
        self.0.strip_prefix(&outer.0).is_some_and(|rest| {
            outer.0.is_empty() || rest.is_empty() || rest.starts_with(['.', '['])
        })
    }

    /// The path as diagnostics print it.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Path {
    fn from(printed: &str) -> Self {
        Self(printed.to_owned())
    }
}

impl AsRef<str> for Path {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_keys_are_quoted() {
        let labels = Path::root().key("nodeGroups").key("gpu").key("labels");
        assert_eq!(
            labels.key("example.com/tier").as_str(),
            r#"nodeGroups.gpu.labels["example.com/tier"]"#
        );
    }

    #[test]
    fn a_sibling_with_a_longer_name_is_not_inside() {
        let gpu = Path::from("nodeGroups.gpu");
        assert!(gpu.join("taints").index(0).is_within(&gpu));
        assert!(!Path::from("nodeGroups.gpu2").is_within(&gpu));
    }
}
