//! `eksmith init`.

mod origin;
mod scaffold;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result};
use eksmith::project::parent;
use eksmith::testing::Synthesized;
use eksmith_constructs::assembly::Assembly;
use eksmith_constructs::config;
use eksmith_constructs::lock::Lock;

use crate::failure::{refusal, warn};
use crate::source::{DEFAULT_CONFIG, Source};
use origin::Origin;
use scaffold::{Preset, Scaffold};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to start it in
    #[arg(default_value = ".", value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,

    /// Describe the cluster in Rust, with a snapshot test, and not in YAML
    #[arg(long)]
    rust: bool,

    /// The cluster to start from [default: minimal]
    #[arg(long, value_enum, value_name = "NAME")]
    preset: Option<Preset>,

    /// The cluster's name [default: the folder's]
    #[arg(long, value_parser = word)]
    name: Option<String>,

    /// The cluster's region
    #[arg(long, env = "AWS_REGION", hide_env_values = true, value_parser = word)]
    #[arg(default_value = "us-west-2")]
    region: String,

    /// Add a GitHub Actions workflow that posts the diff on pull requests, even to an existing project
    #[arg(long)]
    workflow: bool,

    /// The git URL or folder that Rust projects and workflows get eksmith from [default: where this one came from]
    #[arg(long, value_name = "URL_OR_DIR", value_parser = Origin::parse)]
    from: Option<Origin>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let asks_for_cluster = args.rust || args.preset.is_some() || args.name.is_some();
    let only_workflow =
        args.workflow && !asks_for_cluster && Source::in_folder(&args.dir).is_some();
    let scaffold = Scaffold {
        name: args.name.unwrap_or_else(|| name_after(&args.dir)),
        region: args.region,
        preset: args.preset.unwrap_or_default(),
        origin: args.from.unwrap_or_else(Origin::of_this_build),
    };

    let mut files = Vec::new();
    if !only_workflow {
        if let Some(existing) = Source::in_folder(&args.dir) {
            return Err(refusal(
                format!("{} already has a cluster, in {existing}", args.dir.display()),
                "name another folder; `eksmith init --workflow` alone adds to this one",
            ));
        }
        let assembly = synthesize(&scaffold)?;
        let project = if args.rust {
            scaffold.rust_project(&Synthesized::from(assembly).to_string())?
        } else {
            scaffold.yaml_project()?
        };
        files.extend(project.into_iter().map(|(name, text)| (args.dir.join(name), text)));
    }
    let ignore = args.dir.join(".gitignore");
    if args.rust && !ignore.exists() {
        files.push((ignore, "/target\n*.snap.new\n".to_owned()));
    }
    if args.workflow {
        let (path, folder) = workflow_place(&args.dir)?;
        files.push((path, scaffold.workflow(&folder)?));
    }
    create_all(&files)?;

    if let (Origin::Folder(folder), true) = (&scaffold.origin, args.rust) {
        let folder = folder.display();
        warn(format!("Cargo.toml takes eksmith from {folder}; use a git URL there to share it"));
    }
    if args.workflow && scaffold.origin.install_arguments().is_none() {
        warn(
            "set the repository variable EKSMITH_GIT_URL, which the workflow installs eksmith from",
        );
    }
    let place = if args.dir == Path::new(".") { "" } else { " in that folder" };
    anstream::eprintln!("Next, run `eksmith synth`{place}. It needs no AWS account.");
    Ok(ExitCode::SUCCESS)
}

/// Text that can stand in YAML, TOML and Rust as it is.
fn word(text: &str) -> Result<String, &'static str> {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    let fix = "use letters, digits, `-` and `_`, and start with a letter or a digit";
    is_word.then(|| text.to_owned()).ok_or(fix)
}

fn name_after(dir: &Path) -> String {
    const LONGEST: usize = 40;
    let dir = fs::canonicalize(dir).unwrap_or_else(|_| dir.to_owned());
    let folder = dir.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let words = folder.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("-");
    name.truncate(LONGEST);
    if name.is_empty() { "cluster".to_owned() } else { name.trim_end_matches('-').to_owned() }
}

/// Makes sure that the name and the region give a cluster before anything is written.
fn synthesize(scaffold: &Scaffold) -> Result<Assembly> {
    let text = scaffold.config()?;
    let outcome =
        config::synthesize(text.as_bytes(), DEFAULT_CONFIG, &Lock::default(), &BTreeMap::new());
    outcome.assembly.ok_or_else(|| {
        let first = &outcome.diagnostics[0];
        refusal(format!("{}: {}", first.path, first.message), &first.help)
    })
}

/// Where the workflow goes, and where the project lies from its repository's root. GitHub looks for
/// workflows only at that root.
fn workflow_place(dir: &Path) -> Result<(PathBuf, String)> {
    let project = resolve(dir).with_context(|| format!("cannot find {}", dir.display()))?;
    let root = project.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&project);
    let parts: Vec<_> = project.strip_prefix(root)?.iter().map(|p| p.to_string_lossy()).collect();
    let (file, folder) = match parts.as_slice() {
        [] => ("eksmith.yml".to_owned(), ".".to_owned()),
        parts => (format!("eksmith-{}.yml", parts.join("-")), parts.join("/")),
    };
    let path = root.join(".github/workflows").join(file);
    let shown =
        env::current_dir().ok().and_then(|here| Some(path.strip_prefix(here).ok()?.to_owned()));
    Ok((shown.unwrap_or(path), folder))
}

/// The real path of a folder that need not exist yet.
fn resolve(dir: &Path) -> std::io::Result<PathBuf> {
    let dir = path::absolute(dir)?;
    match (fs::canonicalize(&dir), dir.parent().zip(dir.file_name())) {
        (Err(_), Some((outer, name))) => Ok(resolve(outer)?.join(name)),
        (found, _) => found,
    }
}

fn create_all(files: &[(PathBuf, String)]) -> Result<()> {
    let shown = |path: &Path| path.strip_prefix(".").unwrap_or(path).display().to_string();
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(refusal(
            format!("{} already exists, so nothing was written", shown(taken)),
            "move it away, or name another folder",
        ));
    }
    for (path, text) in files {
        fs::create_dir_all(parent(path))
            .and_then(|()| fs::File::create_new(path)?.write_all(text.as_bytes()))
            .with_context(|| format!("cannot write {}", shown(path)))?;
        anstream::eprintln!("Wrote {}", shown(path));
    }
    Ok(())
}
