//! Times whole processes of eksmith and of the AWS CDK, side by side.

mod measure;
mod program;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::binary::Binary;
use crate::in_repository;
use measure::{in_turns, median, succeed};

const ROUNDS: usize = 7;
/// eksmith's runs are short, so they need more of them for a steady median.
const RUNS_A_ROUND: usize = 5;

/// Time `synth` and `diff` against the AWS CDK, and a Rust program's build. Needs Node.js
#[derive(clap::Args)]
pub struct Bench {
    #[command(flatten)]
    binary: Binary,

    /// Leave out the Rust program, whose cold build takes a minute or more
    #[arg(long)]
    no_program: bool,
}

/// A bound that a measured figure must keep.
struct Target {
    what: String,
    measured: f64,
    bound: Bound,
}

enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let folder = in_repository("target/bench");
        let cdk = install_cdk(&folder)?;
        // A copy, as an installed one is: the system maps a file that was just linked in larger blocks.
        let binary = folder.join("eksmith");
        let built = self.binary.or_release()?;
        fs::copy(&built, &binary).with_context(|| format!("cannot copy {}", built.display()))?;
        let eksmith = |args: &[&str]| {
            let mut command = Command::new(&binary);
            command.args(args).current_dir(&folder);
            command
        };
        // Each run starts with no output, so that all of its files are written.
        let synth = |groups: u32| {
            remove(&folder.join("out"))?;
            let file = write_config(&folder, groups, "m6i.xlarge")?;
            Ok(eksmith(&["synth", "-f", &file, "--out", "out"]))
        };
        let beside_cdk = |groups: u32| {
            let [shipped, unchecked] = [true, false].map(|validates| {
                let cdk = &cdk;
                move || Ok(synth_cdk(cdk, groups, validates))
            });
            in_turns(ROUNDS, [(RUNS_A_ROUND, &|| synth(groups)), (1, &shipped), (1, &unchecked)])
        };
        // Every group changes, which is the most that a diff can have to say.
        for groups in [100, 1000] {
            let before = write_config(&folder, groups, "m6i.large")?;
            succeed(&mut eksmith(&["synth", "-f", &before, "--out", &format!("before-{groups}")]))?;
        }
        let diff = |groups: u32| {
            let file = write_config(&folder, groups, "m6i.xlarge")?;
            Ok(eksmith(&["diff", "-f", &file, "--against", &format!("before-{groups}")]))
        };

        println!(
            "| Run | eksmith | CDK as shipped | CDK with its validation off |\n|---|---|---|---|"
        );
        let version = median(ROUNDS * RUNS_A_ROUND, || Ok(eksmith(&["--version"])))?;
        println!("| `eksmith --version` | {version} | | |");
        let [small, shipped, cdk_small] = beside_cdk(0)?;
        println!("| `reference.yaml` | {small} | {shipped} | {cdk_small} |");
        let [hundred, shipped, cdk_hundred] = beside_cdk(100)?;
        println!("| plus 100 groups | {hundred} | {shipped} | {cdk_hundred} |");
        let thousand = median(ROUNDS * RUNS_A_ROUND, || synth(1000))?;
        println!("| plus 1,000 groups | {thousand} | | |");
        let [diff_hundred, diff_thousand] =
            in_turns(ROUNDS, [(RUNS_A_ROUND, &|| diff(100)), (RUNS_A_ROUND, &|| diff(1000))])?;
        println!("| `diff` of 100 changed groups | {diff_hundred} | | |");
        println!("| `diff` of 1,000 changed groups | {diff_thousand} | | |");

        let mut targets = vec![
            Target::new(
                "`reference.yaml`: times faster",
                cdk_small.seconds / small.seconds,
                Bound::AtLeast(200.0),
            ),
            Target::new(
                "`reference.yaml`: times less memory",
                cdk_small.mib / small.mib,
                Bound::AtLeast(8.8),
            ),
            Target::new(
                "plus 100 groups: times faster",
                cdk_hundred.seconds / hundred.seconds,
                Bound::AtLeast(60.0),
            ),
        ];
        for (name, from, to) in
            [("synth", hundred, thousand), ("diff", diff_hundred, diff_thousand)]
        {
            for (what, growth) in
                [("time", to.seconds / from.seconds), ("memory", to.mib / from.mib)]
            {
                targets.push(Target::new(
                    format!("`{name}`, 100 to 1,000 groups: growth in {what}"),
                    growth,
                    Bound::AtMost(11.0),
                ));
            }
        }
        if !self.no_program {
            let (cold, edit) = program::measure(&binary, &folder.join("program"))?;
            targets.push(Target::new(
                "Rust program: cold build, seconds",
                cold,
                Bound::AtMost(90.0),
            ));
            targets.push(Target::new(
                "Rust program: edit to new snapshot, seconds",
                edit,
                Bound::AtMost(2.0),
            ));
        }
        report(&targets)
    }
}

impl Target {
    fn new(what: impl Into<String>, measured: f64, bound: Bound) -> Self {
        Self { what: what.into(), measured, bound }
    }
}

fn report(targets: &[Target]) -> Result<()> {
    println!("\n| Figure | Measured | Target | Met |\n|---|---|---|---|");
    let mut missed = 0;
    for Target { what, measured, bound } in targets {
        let (words, bound, is_met) = match *bound {
            Bound::AtLeast(bound) => ("at least", bound, *measured >= bound),
            Bound::AtMost(bound) => ("at most", bound, *measured <= bound),
        };
        missed += usize::from(!is_met);
        println!(
            "| {what} | {measured:.1} | {words} {bound} | {} |",
            if is_met { "yes" } else { "no" }
        );
    }
    ensure!(missed == 0, "{missed} of the targets were missed");
    Ok(())
}

/// Writes `reference.yaml` with more groups, like those of the CDK app, and returns the file's name.
fn write_config(folder: &Path, groups: u32, instance_type: &str) -> Result<String> {
    let group = |index| {
        format!(
            "  group{index}:\n    instanceTypes: [{instance_type}]\n    size: {{min: 1, max: 3}}\n"
        )
    };
    let more: String = (0..groups).map(group).collect();
    let reference = fs::read_to_string(in_repository("examples/reference.yaml"))?;
    let name = format!("{groups}-{instance_type}.yaml");
    fs::write(
        folder.join(&name),
        reference.replace("nodeGroups:\n", &format!("nodeGroups:\n{more}")),
    )?;
    Ok(name)
}

fn install_cdk(folder: &Path) -> Result<PathBuf> {
    let cdk = folder.join("cdk");
    fs::create_dir_all(&cdk)?;
    for file in ["app.js", "package.json"] {
        fs::copy(in_repository("xtask/peers/cdk").join(file), cdk.join(file))?;
    }
    succeed(Command::new("npm").args(["install", "--no-audit", "--no-fund"]).current_dir(&cdk))?;
    Ok(cdk)
}

fn synth_cdk(cdk: &Path, groups: u32, validates: bool) -> Command {
    let mut command = Command::new("node");
    command.arg("app.js").current_dir(cdk).env("GROUPS", groups.to_string());
    if !validates {
        command.env("CDK_VALIDATION", "false");
    }
    command
}

fn remove(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}
