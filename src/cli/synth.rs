//! `eksmith synth`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use eksmith::project::folder::{self, Contents};
use eksmith_constructs::assembly::{Assembly, TemplateFormat};
use eksmith_constructs::diff;

use super::DIFFERENT;
use super::several::{SourcesArgs, conclude};
use crate::failure::refusal;
use crate::report;
use crate::source::Source;
use crate::words::count;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourcesArgs,

    /// The folder to write [default: eksmith.out, or prod.out beside prod.yaml]
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    out: Option<PathBuf>,

    /// The format of the CloudFormation templates
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Fail if the lock lacks a fact
    #[arg(long)]
    locked: bool,

    /// Write nothing, and exit with 3 if the folder is out of date
    #[arg(long)]
    check: bool,
}

#[derive(clap::ValueEnum, Clone, Copy, Default)]
enum Format {
    #[default]
    Yaml,
    Json,
}

pub fn run(args: Args) -> Result<ExitCode> {
    args.source.refuse_with("--out", args.out.is_some())?;
    Ok(conclude(args.source.sources()?.iter().map(|source| synth(source, &args))))
}

fn synth(source: &Source, args: &Args) -> Result<ExitCode> {
    let assembly = source.assembly()?;
    let missing = &assembly.missing;
    if args.locked && !missing.is_empty() {
        let whose = if args.source.are_several() { format!(" of {source}") } else { String::new() };
        let list: String = missing.iter().map(|fact| format!("\n  - {fact}")).collect();
        return Err(refusal(
            format!("the lock{whose} lacks {}:{list}", count(missing.len(), "fact")),
            "run `eksmith lock`, and commit the lock file",
        ));
    }

    let out = args.out.clone().unwrap_or_else(|| source.out_dir());
    let format = match args.format {
        Format::Yaml => TemplateFormat::Yaml,
        Format::Json => TemplateFormat::Json,
    };
    if args.check {
        return check(&out, &assembly.files(format), &assembly);
    }
    let written = folder::write(&out, &assembly, format)?;
    anstream::eprintln!("Wrote {} to {}.", count(written, "file"), out.display());
    if !missing.is_empty() {
        let facts = count(missing.len(), "fact");
        anstream::eprintln!("The lock lacks {facts}, which `eksmith lock` or `deploy` will pin.");
    }
    // Freeing it piece by piece would take a tenth of the run.
    std::mem::forget(assembly);
    Ok(ExitCode::SUCCESS)
}

fn check(out: &Path, wanted: &Contents, assembly: &Assembly) -> Result<ExitCode> {
    let found = folder::contents(out)?;
    let names: BTreeSet<&String> = found.keys().chain(wanted.keys()).collect();
    let stale: Vec<_> = names.into_iter().filter(|n| found.get(*n) != wanted.get(*n)).collect();
    if stale.is_empty() {
        anstream::eprintln!("{} is up to date.", out.display());
        return Ok(ExitCode::SUCCESS);
    }

    let mut stdout = anstream::stdout().lock();
    for name in &stale {
        let how = match (found.get(*name), wanted.get(*name)) {
            (Some(old), Some(new)) => difference(old, new),
            (Some(_), None) => "is no part of the assembly".to_owned(),
            (None, _) => "is missing".to_owned(),
        };
        writeln!(stdout, "{} {how}", out.join(name).display())?;
    }
    // Not the lines themselves: this ends up in CI logs, and a diff's report masks secrets.
    let changes = Assembly::from_files(&found).map(|old| diff::compare(&old, assembly));
    if let Some(changes) = changes.ok().filter(|diff| !diff.changes.is_empty()) {
        write!(stdout, "\n{}", report::text(&changes))?;
    }
    let files = count(stale.len(), "file");
    let is_json = |files: &Contents| {
        files.keys().any(|it| it.starts_with("stacks/") && it.ends_with(".json"))
    };
    let fix = match (is_json(&found), is_json(wanted)) {
        (true, false) => "Its templates are JSON; if that is meant, add `--format json`",
        _ => "To update it, run the same `eksmith synth` without `--check`",
    };
    anstream::eprintln!("{} is stale in {files}. {fix}.", out.display());
    Ok(ExitCode::from(DIFFERENT))
}

fn difference(old: &[u8], new: &[u8]) -> String {
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
    if old != new && old.lines().eq(new.lines()) {
        return "differs only in its line endings".to_owned();
    }
    let equal = old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count();
    format!("differs from line {}", equal + 1)
}
