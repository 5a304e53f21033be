//! Flags that several commands share.

use std::path::PathBuf;

use anyhow::Result;

use crate::failure::refusal;
use crate::source::{DEFAULT_CONFIG, Source};

// Where a cluster is described.
#[derive(clap::Args, Clone, Debug, Default)]
#[group(skip)]
pub struct SourceArgs {
    /// The config file [default: eksmith.yaml]
    #[arg(short, long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    pub file: Option<PathBuf>,

    /// The command that runs a Rust program, such as 'cargo run -q'
    #[arg(long, value_name = "COMMAND", conflicts_with = "file")]
    pub app: Option<String>,
}

impl SourceArgs {
    /// The source that was named, or else the current folder's.
    pub fn source(&self) -> Result<Source> {
        match (&self.file, &self.app) {
            (Some(folder), _) if folder.is_dir() => Err(refusal(
                format!("{} is a folder", folder.display()),
                format!("name the config in it, such as {}", folder.join(DEFAULT_CONFIG).display()),
            )),
            (Some(file), _) => Ok(Source::Config(file.clone())),
            (None, Some(command)) => Ok(Source::Program(command.clone())),
            (None, None) => Source::discover(),
        }
    }
}

// Where an assembly comes from, for commands that need nothing else.
#[derive(clap::Args, Clone, Debug, Default)]
#[group(skip)]
pub struct AssemblyArgs {
    #[command(flatten)]
    pub described: SourceArgs,

    /// A folder that `synth` wrote, in place of a config or program
    #[arg(long, value_name = "DIR", conflicts_with_all = ["file", "app"])]
    #[arg(value_hint = clap::ValueHint::DirPath)]
    pub assembly: Option<PathBuf>,
}

impl AssemblyArgs {
    /// The source that was named, or else the current folder's.
    pub fn source(&self) -> Result<Source> {
        match &self.assembly {
            Some(folder) => Ok(Source::Assembly(folder.clone())),
            None => self.described.source(),
        }
    }
}

// The form of a command's result.
#[derive(clap::Args, Clone, Copy, Debug)]
#[group(skip)]
pub struct OutputArgs {
    /// The form of the result
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t)]
    pub output: Output,
}

/// Who a result is for.
#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    #[default]
    Text,
    Json,
}

/// Parses a flag's length of time, such as `90s`, `1h30m` or `7d`.
#[cfg(feature = "deploy")]
pub fn duration(text: &str) -> Result<std::time::Duration, &'static str> {
    let day = jiff::SpanRelativeTo::days_are_24_hours();
    let span = text.parse::<jiff::Span>().and_then(|span| span.to_duration(day));
    let duration = span.ok().and_then(|duration| duration.try_into().ok());
    duration.ok_or("write a length of time with its unit, such as 90s, 40m or 1h30m")
}
