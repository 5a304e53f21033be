//! `eksmith synth`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use eksmith::project::folder::{self, Contents};
use eksmith_constructs::assembly::TemplateFormat;
use similar::TextDiff;

use super::{DIFFERENT, SourceArgs};
use crate::failure::refusal;
use crate::source::diagnostics::count;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,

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
    let source = args.source.source()?;
    let assembly = source.assembly()?;
    let missing = &assembly.missing;
    if args.locked && !missing.is_empty() {
        let list: String = missing.iter().map(|fact| format!("\n  - {fact}")).collect();
        return Err(refusal(
            format!("the lock lacks {}:{list}", count(missing.len(), "fact")),
            "run `eksmith lock`, and commit the lock file",
        ));
    }

    let out = args.out.unwrap_or_else(|| source.out_dir());
    let files = assembly.files(match args.format {
        Format::Yaml => TemplateFormat::Yaml,
        Format::Json => TemplateFormat::Json,
    });
    if args.check {
        return check(&out, &files);
    }
    folder::write(&out, &files)?;
    anstream::eprintln!("Wrote {} to {}.", count(files.len(), "file"), out.display());
    if !missing.is_empty() {
        let facts = count(missing.len(), "fact");
        anstream::eprintln!("The lock lacks {facts}, which `eksmith lock` or `deploy` will pin.");
    }
    Ok(ExitCode::SUCCESS)
}

fn check(out: &Path, wanted: &Contents) -> Result<ExitCode> {
    let found = folder::contents(out)?;
    let names: BTreeSet<&String> = found.keys().chain(wanted.keys()).collect();
    let stale: Vec<_> = names.into_iter().filter(|n| found.get(*n) != wanted.get(*n)).collect();
    if stale.is_empty() {
        anstream::eprintln!("{} is up to date.", out.display());
        return Ok(ExitCode::SUCCESS);
    }

    let mut stdout = anstream::stdout().lock();
    for name in &stale {
        let path = out.join(name).display().to_string();
        match (found.get(*name), wanted.get(*name)) {
            (Some(old), Some(new)) => show_change(&mut stdout, &path, old, new)?,
            (Some(_), None) => writeln!(stdout, "{path} is no longer part of the assembly")?,
            (None, _) => writeln!(stdout, "{path} is missing")?,
        }
    }
    anstream::eprintln!(
        "{} is stale in {}. Run `eksmith synth`, and commit the result.",
        out.display(),
        count(stale.len(), "file")
    );
    Ok(ExitCode::from(DIFFERENT))
}

fn show_change(out: &mut impl Write, path: &str, old: &[u8], new: &[u8]) -> std::io::Result<()> {
    let (Ok(old), Ok(new)) = (str::from_utf8(old), str::from_utf8(new)) else {
        return writeln!(out, "{path} differs");
    };
    if old.lines().eq(new.lines()) {
        return writeln!(out, "{path} differs only in its line endings");
    }
    // This output ends up in CI logs, which more people can read than the files.
    let may_hold_secrets =
        |line: &str| matches!(line.trim_start(), "kind: Secret" | "\"headers\": {");
    if old.lines().chain(new.lines()).any(may_hold_secrets) {
        return writeln!(out, "{path} differs, and may hold secrets; see `eksmith diff --against`");
    }

    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(old, new);
    for line in diff.unified_diff().header(path, &format!("{path} (synthesized)")).to_string().lines() {
        let style = match line.as_bytes() {
            [b'-', ..] => AnsiColor::Red.on_default(),
            [b'+', ..] => AnsiColor::Green.on_default(),
            [b'@', ..] => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        writeln!(out, "{style}{line}{style:#}")?;
    }
    Ok(())
}
