//! Where a cluster comes from: a config file, a Rust program or an assembly folder.

pub mod approvals;
pub mod diagnostics;
pub mod environments;
mod program;
mod revision;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use anyhow::{Result, anyhow};
use eksmith::project::{self, Disk, folder, lock_file};
use eksmith_constructs::assembly::{Assembly, Identity};
use eksmith_constructs::lock::Lock;
use eksmith_constructs::{Diagnostic, Synthesis, config};

use crate::failure::refusal;
use crate::memory;

/// The config that is read when none is named.
pub const DEFAULT_CONFIG: &str = "eksmith.yaml";

/// Where a cluster comes from.
#[derive(Clone, Debug)]
pub enum Source {
    /// A YAML or JSON file.
    Config(PathBuf),
    /// A shell command that runs a Rust program.
    Program(String),
    /// A folder that `synth` wrote.
    Assembly(PathBuf),
}

impl Source {
    /// The current folder's config, or else its program.
    pub fn discover() -> Result<Self> {
        Self::in_folder(Path::new("")).ok_or_else(|| {
            refusal(
                format!("there is no {DEFAULT_CONFIG} in this folder"),
                "name a config with `-f` or a program with `--app`, or start one with `eksmith init`",
            )
        })
    }

    /// What [`discover`](Self::discover) would find if `folder` were the current one.
    pub fn in_folder(folder: &Path) -> Option<Self> {
        let configs = [DEFAULT_CONFIG, "eksmith.yml", "eksmith.json"];
        if let Some(config) = configs.iter().find(|name| folder.join(name).exists()) {
            return Some(Self::Config(config.into()));
        }
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).ok()?;
        let is_mark = |line: &str| line.trim_start().starts_with("[package.metadata.eksmith]");
        manifest.lines().any(is_mark).then(|| Self::Program("cargo run -q".to_owned()))
    }

    /// Where its lock is. An assembly has none, as its facts are in it.
    pub fn lock_path(&self) -> Option<PathBuf> {
        match self {
            Self::Config(file) => Some(beside(file, "lock")),
            Self::Program(_) => Some(project::program_lock()),
            Self::Assembly(_) => None,
        }
    }

    /// Where its assembly goes.
    pub fn out_dir(&self) -> PathBuf {
        match self {
            Self::Config(file) => beside(file, "out"),
            Self::Program(_) => project::program_out(),
            Self::Assembly(folder) => folder.clone(),
        }
    }

    /// The folder at which the paths in it start.
    #[cfg(feature = "deploy")]
    pub fn folder(&self) -> &Path {
        match self {
            Self::Config(file) => project::parent(file),
            Self::Program(_) | Self::Assembly(_) => Path::new("."),
        }
    }

    /// Its lock, which is empty if there is no file.
    pub fn read_lock(&self) -> Result<Lock> {
        Ok(self.lock_path().map(|path| lock_file::read(&path)).transpose()?.unwrap_or_default())
    }

    /// The lock to price its `assembly` by. For a folder that is the one beside it, as `prod.lock`
    /// is beside `prod.out`, if that is the same cluster's.
    pub fn lock_for(&self, assembly: &Assembly) -> Result<Lock> {
        let Self::Assembly(folder) = self else { return self.read_lock() };
        let Identity { name, region, .. } = &assembly.cluster;
        let is_its =
            |lock: &Lock| lock.name.as_ref() == Some(name) && lock.region.as_ref() == Some(region);
        Ok(lock_file::read(&folder.with_extension("lock")).ok().filter(is_its).unwrap_or_default())
    }

    /// Replaces its lock, whole or not at all.
    #[cfg(feature = "deploy")]
    pub fn write_lock(&self, lock: &Lock) -> Result<()> {
        let path = self.lock_path().ok_or_else(|| anyhow!("an assembly has no lock"))?;
        Ok(lock_file::write(&path, lock)?)
    }

    /// Synthesizes with `lock`, printing and writing nothing.
    pub fn synthesize(&self, lock: &Lock) -> Result<Synthesis> {
        self.synthesize_in(Path::new(""), lock)
    }

    /// Synthesizes as if `directory` were the current folder, such as that of another checkout.
    pub fn synthesize_in(&self, directory: &Path, lock: &Lock) -> Result<Synthesis> {
        match self {
            Self::Config(file) => {
                let file = directory.join(file);
                let files = Disk(project::parent(&file).to_owned());
                let bytes = read_config(&file)?;
                memory::prepare_for(&bytes);
                Ok(config::synthesize(&bytes, &file.display().to_string(), lock, &files))
            }
            Self::Program(command) => {
                program::synthesize(command, &Path::new(".").join(directory), lock)
            }
            Self::Assembly(folder) => {
                let assembly = folder::read(&directory.join(folder))?;
                let mut synthesis = Synthesis::default();
                synthesis.missing.clone_from(&assembly.missing);
                synthesis.assembly = Some(assembly);
                Ok(synthesis)
            }
        }
    }

    /// Gives each diagnostic that lacks a place the file, line and column of its path.
    pub fn locate(&self, diagnostics: &mut [Diagnostic]) {
        let is_readable = matches!(self, Self::Config(file) if file.is_file());
        let unplaced = diagnostics.iter_mut().filter(|it| is_readable && it.file.is_none());
        let merged = LazyCell::new(|| self.merged().ok().filter(|it| it.root.is_some()));
        for diagnostic in unplaced {
            merged.iter().for_each(|merged| merged.locate(std::slice::from_mut(diagnostic)));
        }
    }

    /// Its config, with the bases merged in.
    pub fn merged(&self) -> Result<config::Merged> {
        let Self::Config(file) = self else {
            return Err(refusal(format!("{self} is not a config"), "name a config with `-f`"));
        };
        let files = Disk(project::parent(file).to_owned());
        Ok(config::Merged::read(&read_config(file)?, &self.to_string(), &files))
    }

    /// Synthesizes with its own lock, prints the diagnostics, and fails if any is an error.
    pub fn assembly(&self) -> Result<Assembly> {
        self.accept(self.synthesize(&self.read_lock()?)?)
    }

    /// Prints the diagnostics of `synthesis`, and fails if any is an error.
    pub fn accept(&self, synthesis: Synthesis) -> Result<Assembly> {
        let found = &synthesis.diagnostics;
        diagnostics::print(found);
        synthesis.assembly.ok_or_else(|| anyhow!("found {} in {self}", diagnostics::tally(found)))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Config(path) | Self::Assembly(path) => path.display().fmt(f),
            Self::Program(command) => write!(f, "`{command}`"),
        }
    }
}

/// `prod.yaml` gives `prod.lock`. Any other ending is part of the name, so that `prod.eu` and
/// `prod.us` share nothing.
fn beside(config: &Path, extension: &str) -> PathBuf {
    let is_format = |ending: &std::ffi::OsStr| {
        ["yaml", "yml", "json"].iter().any(|format| ending.eq_ignore_ascii_case(format))
    };
    if config.extension().is_some_and(is_format) {
        config.with_extension(extension)
    } else {
        config.with_added_extension(extension)
    }
}

fn read_config(file: &Path) -> Result<Vec<u8>> {
    fs::read(file).map_err(|error| {
        let name = file.display();
        match error.kind() {
            io::ErrorKind::NotFound => refusal(
                format!("{name} does not exist"),
                "check the path after `-f`, or start a config with `eksmith init`",
            ),
            _ => anyhow!("cannot read {name}: {error}"),
        }
    })
}
