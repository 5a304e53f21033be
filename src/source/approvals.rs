//! Consent that is given in the repository, in a file beside the config.
//!
//! An approval names what its step is to become, so it covers no other change. It also has a token
//! by which it is known once it is spent.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result};
use eksmith_constructs::assembly::{Action, Assembly, StepRole};
use eksmith_constructs::names::sha256;
use eksmith_constructs::{Diagnostic, config, yaml};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Source;
use crate::failure::{refusal, warn};

const HEADER: &str = "\
# Written by `eksmith approve`. Whoever merges this file agrees to the changes below.
# Each counts for one deploy. After that the file does nothing, and may be deleted.
";

/// Agreement to one loss.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Approval {
    /// What is agreed to, for the reviewer.
    pub what: String,
    /// The value of `--allow-delete` that it stands for.
    pub allow_delete: String,
    pub step: String,
    /// `removed`, or else a digest of the step as it is wanted.
    becomes: String,
    pub token: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    approvals: Vec<Approval>,
}

impl Approval {
    pub fn new(what: &str, id: &str, step: &str, wanted: &Assembly) -> Self {
        Self {
            what: what.to_owned(),
            allow_delete: id.to_owned(),
            step: step.to_owned(),
            becomes: fate(step, wanted),
            token: format!("once-{:016x}", RandomState::new().hash_one(id)),
        }
    }

    /// Whether it was given for the change that leads to `wanted`.
    pub fn fits(&self, wanted: &Assembly) -> bool {
        self.becomes == fate(&self.step, wanted)
    }
}

/// The values of `--allow-delete` that `approvals` give to a deploy of `wanted`.
pub fn granted(approvals: &[Approval], wanted: &Assembly) -> Vec<String> {
    let fitting = approvals.iter().filter(|it| it.fits(wanted));
    fitting.map(|approval| approval.allow_delete.clone()).collect()
}

fn fate(step: &str, wanted: &Assembly) -> String {
    let Some(step) = wanted.steps.get(step) else { return "removed".to_owned() };
    let content = match &step.action {
        Action::Stack(stack) => json!(stack.template),
        Action::Manifests(manifests) => json!(manifests.objects),
        Action::Chart(chart) => json!(chart.values),
        _ => json!(null),
    };
    let guard = (step.role == StepRole::ControlPlane).then_some(wanted.cluster.deletion_protection);
    let mut all = json!([step.action, content, guard]);
    all.sort_all_objects();
    format!("sha256-{:.24}", sha256(all.to_string().as_bytes()))
}

impl Source {
    /// `prod.yaml` and `prod.out` have `prod.approvals`.
    pub fn approvals_path(&self) -> Option<PathBuf> {
        let out = Some(self.out_dir()).filter(|out| out.extension().is_some_and(|it| it == "out"));
        Some(self.lock_path().or(out)?.with_extension("approvals"))
    }

    /// Its approvals, spent or not.
    pub fn approvals(&self) -> Result<Vec<Approval>> {
        let Some(path) = self.approvals_path() else { return Ok(Vec::new()) };
        let name = path.display();
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            read => parse(&read.with_context(|| format!("cannot read {name}"))?).map_err(|found| {
                let cause = format!("{name}:{}: {}", found.line.unwrap_or(1), found.message);
                refusal(cause, "delete the file, and run `eksmith approve` if anything needs it")
            }),
        }
    }

    /// Those that were given after `revision`. The others went with an earlier change.
    pub fn approvals_since(&self, revision: &str) -> Result<Vec<Approval>> {
        let mut approvals = self.approvals()?;
        if let Some(path) = self.approvals_path().filter(|_| !approvals.is_empty()) {
            let then = self.file_at(&path, revision)?.and_then(|bytes| parse(&bytes).ok());
            approvals.retain(|it| then.iter().flatten().all(|old| old.token != it.token));
        }
        Ok(approvals)
    }

    /// Where consent is lacking, says why an approvals file does not give it.
    pub fn warn_of_idle_approvals(&self, granted: &[String]) {
        let is_idle = |approval: &Approval| !granted.contains(&approval.allow_delete);
        if let (Some(path), Ok(all)) = (self.approvals_path(), self.approvals())
            && all.iter().any(is_idle)
        {
            let path = path.display();
            warn(format_args!("approvals in {path} are spent, or were given for another change"));
        }
    }

    /// Makes these its only approvals. With none, there is no file.
    pub fn write_approvals(&self, approvals: Vec<Approval>) -> Result<PathBuf> {
        let path = self.approvals_path().context("an assembly has no approvals")?;
        let written = match approvals.is_empty() {
            true if path.exists() => fs::remove_file(&path),
            true => Ok(()),
            false => {
                fs::write(&path, HEADER.to_owned() + &yaml::document(&json!(File { approvals })))
            }
        };
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

fn parse(bytes: &[u8]) -> Result<Vec<Approval>, Box<Diagnostic>> {
    let mut approvals = Vec::new();
    for document in config::parse_all(bytes)? {
        let reading = config::read::<File>(&document);
        if let Some(problem) = reading.diagnostics.into_iter().next() {
            return Err(problem.into());
        }
        approvals.extend(reading.value.into_iter().flat_map(|file| file.approvals));
    }
    Ok(approvals)
}
