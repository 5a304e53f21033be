//! Reads and writes lock files.

use std::io::{self, Write};
use std::path::Path;
use std::{fs, process};

use eksmith_constructs::lock::Lock;

use crate::{Error, Result};

/// Reads a lock, which is empty if there is no file.
pub fn read(path: &Path) -> Result<Lock> {
    match fs::read(path) {
        Ok(bytes) => parse(&bytes, &path.display().to_string()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Lock::default()),
        Err(error) => Err(Error::io("read", path, error)),
    }
}

/// Reads the content of a lock, which errors call `name`.
pub fn parse(bytes: &[u8], name: &str) -> Result<Lock> {
    Lock::parse(bytes).map_err(|problem| {
        let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
        Error::new(format!("{name}{line}: {}", problem.message), problem.help)
    })
}

/// Replaces a lock whole or not at all.
pub fn write(path: &Path, lock: &Lock) -> Result<()> {
    // Through a link, the file that it leads to is the one to replace.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let draft = target.with_added_extension(format!("{}.tmp", process::id()));
    let replace = || {
        let mut file = fs::File::create(&draft)?;
        file.write_all(lock.to_yaml().as_bytes())?;
        file.sync_all()?;
        fs::rename(&draft, &target)
    };
    replace().map_err(|error| {
        fs::remove_file(&draft).ok();
        Error::io("write", path, error)
    })
}
