//! Failures that say what to do about them.

use std::fmt;

/// The result of running a program that describes a cluster.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure: its cause and, where one is known, its fix.
pub struct Error {
    cause: String,
    fix: Option<String>,
}

impl Error {
    /// A failure with a known fix.
    #[doc(hidden)]
    pub fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { cause: cause.into(), fix: Some(fix.into()) }
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.fix.as_deref()
    }

    /// A failure to do something to a file.
    pub(crate) fn io(verb: &str, path: &std::path::Path, error: std::io::Error) -> Self {
        Self { cause: format!("cannot {verb} {}: {error}", path.display()), fix: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

/// Written for people, as this is what `main` prints when it returns an error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        self.fix.iter().try_for_each(|fix| write!(f, "\n  help: {fix}"))
    }
}

impl std::error::Error for Error {}
