//! Reads and writes assembly folders.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::{fs, io};

use eksmith_constructs::assembly::{
    Assembly, INDEX_FILE, InvalidAssembly, TemplateFormat, stays_inside,
};
use tempfile::TempDir;

use super::disk::files_below;
use super::parent;
use crate::{Error, Result};

/// The content of a folder's files, by path.
pub type Contents = BTreeMap<String, Vec<u8>>;

/// Reads the assembly in `folder`.
pub fn read(folder: &Path) -> Result<Assembly> {
    if !folder.join(INDEX_FILE).is_file() {
        return Err(Error::new(
            format!("{} is not an assembly: it has no {INDEX_FILE}", folder.display()),
            "name a folder that `eksmith synth` wrote",
        ));
    }
    parse(&contents(folder)?, &folder.display().to_string())
}

/// Reads an assembly from its files. Errors call it `name`.
pub fn parse(files: &Contents, name: &str) -> Result<Assembly> {
    Assembly::from_files(files).map_err(|problem| {
        let fix = match problem {
            InvalidAssembly::Newer(_) => "upgrade eksmith",
            InvalidAssembly::Damaged(_) => "write it again with `eksmith synth`",
        };
        Error::new(format!("cannot read the assembly in {name}: {problem}"), fix)
    })
}

/// Reads every file below `folder`, which need not exist.
pub fn contents(folder: &Path) -> Result<Contents> {
    let read = |name: String| {
        let path = folder.join(&name);
        fs::read(&path).map(|content| (name, content)).map_err(|e| Error::io("read", &path, e))
    };
    names(folder)?.into_iter().map(read).collect()
}

/// Makes the files of `assembly` the content of `folder`, whole or not at all, and counts them.
///
/// Refuses a folder that holds anything but an earlier assembly.
pub fn write(folder: &Path, assembly: &Assembly, format: TemplateFormat) -> Result<usize> {
    refuse_foreign_files(folder)?;
    // Through a link, the folder that it leads to is the one to replace.
    let target = fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
    if std::env::current_dir().is_ok_and(|current| current.starts_with(&target)) {
        return Err(Error::new(
            format!("cannot replace {}, as it is or holds the current folder", folder.display()),
            "run eksmith from outside it, or choose another folder with `--out`",
        ));
    }
    let write = || {
        fs::create_dir_all(parent(&target))?;
        // What is at this path in the end is removed: the old folder, or a new one that failed.
        let new = scratch_beside(&target)?;
        let count = assembly.each_file(format, |name, content| add(new.path(), &name, &content))?;
        replace(&target, new.path()).map(|()| count)
    };
    write().map_err(|error| Error::io("write", folder, error))
}

fn scratch_beside(target: &Path) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix(".eksmith-").tempdir_in(parent(target))
}

fn replace(target: &Path, new: &Path) -> io::Result<()> {
    if !target.exists() {
        return fs::rename(new, target);
    }
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        // In one step where the file system can, so that not even a kill leaves no folder.
        if renameat_with(CWD, new, CWD, target, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    let aside = scratch_beside(target)?;
    let old = aside.path().join("old");
    fs::rename(target, &old)?;
    fs::rename(new, target).inspect_err(|_| {
        fs::rename(&old, target).ok();
    })
}

fn add(folder: &Path, name: &str, content: &[u8]) -> io::Result<()> {
    if !stays_inside(name) {
        return Err(io::Error::other(format!("`{name}` would lie outside it")));
    }
    let path = folder.join(name);
    // Where names ignore case, two files may be one; neither may silently win.
    let write = || fs::File::create_new(&path)?.write_all(content);
    match write() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            fs::create_dir_all(parent(&path)).and_then(|()| write())
        }
        written => written,
    }
}

fn refuse_foreign_files(folder: &Path) -> Result<()> {
    let names = names(folder)?;
    let index = fs::read(folder.join(INDEX_FILE)).ok();
    let listed = index.and_then(|index| Assembly::paths_listed_in(&index)).unwrap_or_default();
    let is_listed = |name: &String| {
        listed.contains(name)
            || name.match_indices('/').any(|(at, _)| listed.contains(&name[..=at]))
    };
    match names.iter().find(|name| !is_listed(name)) {
        None => Ok(()),
        Some(_) if listed.is_empty() && names.iter().any(|name| name == INDEX_FILE) => {
            Err(Error::new(
                format!("refusing to replace {}: its {INDEX_FILE} is unreadable", folder.display()),
                "if a merge damaged the folder, delete it and run this again",
            ))
        }
        Some(name) if listed.is_empty() => Err(Error::new(
            format!("refusing to replace {}: it holds {name}, and no assembly", folder.display()),
            "choose a new or empty folder with `--out`, or delete this one yourself",
        )),
        Some(name) => Err(Error::new(
            format!("refusing to replace {}: eksmith did not write {name}", folder.display()),
            "move that file out of the folder, or delete it",
        )),
    }
}

fn names(folder: &Path) -> Result<Vec<String>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    if !folder.is_dir() {
        return Err(Error::new(format!("{} is not a folder", folder.display()), "name a folder"));
    }
    let mut names = files_below(folder).map_err(|error| Error::io("read", folder, error))?;
    // macOS leaves these in any folder that someone looks at.
    names.retain(|name| name.rsplit('/').next() != Some(".DS_Store"));
    Ok(names)
}
