//! Takes a printed path apart.

use crate::Path;

/// One step into a map or a list.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Step {
    Key(String),
    Index(usize),
}

impl Step {
    pub fn key(&self) -> Option<&str> {
        match self {
            Self::Key(key) => Some(key),
            Self::Index(_) => None,
        }
    }
}

/// The steps of `path`, as far as it is well formed.
pub(super) fn steps(path: &Path) -> Vec<Step> {
    let each = std::iter::successors(first_step(path.as_str()), |(_, rest)| first_step(rest));
    each.map(|(step, _)| step).collect()
}

fn first_step(path: &str) -> Option<(Step, &str)> {
    match path.strip_prefix('[') {
        Some(quoted) if quoted.starts_with('"') => {
            let mut keys = serde_json::Deserializer::from_str(quoted).into_iter();
            let key = keys.next()?.ok()?;
            Some((Step::Key(key), quoted[keys.byte_offset()..].strip_prefix(']')?))
        }
        Some(index) => {
            let (index, rest) = index.split_once(']')?;
            Some((Step::Index(index.parse().ok()?), rest))
        }
        None => {
            let path = path.strip_prefix('.').unwrap_or(path);
            let (key, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
            (!key.is_empty()).then(|| (Step::Key(key.to_owned()), rest))
        }
    }
}
