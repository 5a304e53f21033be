//! Looks up the facts that synthesis asks for, and records them in the lock.

mod access;
mod answer;
mod changes;
mod departed;
mod file_systems;
mod files;
mod host;
mod images;
mod instance_types;
pub(super) mod network;
mod prices;
mod promote;
mod refusal;
mod reservations;
mod update;
mod versions;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use eksmith_constructs::assembly::{Assembly, Identity};
use eksmith_constructs::lock::{Lock, Question};
use eksmith_constructs::{Diagnostic, Path, Synthesis};

use crate::clients::aws::{Aws, AwsArgs};
use crate::failure::refusal;
use crate::source::{Source, diagnostics};
pub use changes::Change;
pub use promote::{Promoted, promote};
use refusal::Refusal;
use reservations::Circumstances;
pub use update::Update;

/// The rule of a question that has no answer.
const RULE: &str = "lookup";

/// A cluster with every fact pinned.
pub struct Locked {
    /// It has no missing fact.
    pub assembly: Assembly,
    /// A session in its region and account.
    pub aws: Aws,
    /// How the lock changes.
    pub changes: Vec<Change>,
    /// What to write, if the file does not hold it yet.
    pub next: Option<Lock>,
}

/// Adds what the lock lacks, drops what is unused, and looks `updates` up afresh.
///
/// It prints the diagnostics, and fails if any is an error. It writes only the files that it fetches.
pub async fn lock(source: &Source, access: &AwsArgs, updates: &[Update]) -> Result<Locked> {
    relock(source, access, updates, true).await
}

/// The same, for a deploy of every step, which removes the groups and pools that have left the config.
pub async fn lock_to_deploy(source: &Source, access: &AwsArgs) -> Result<Locked> {
    relock(source, access, &[], false).await
}

async fn relock(
    source: &Source,
    access: &AwsArgs,
    updates: &[Update],
    keeps_departed: bool,
) -> Result<Locked> {
    let earlier = source.read_lock()?;
    let first = source.synthesize(&earlier)?;
    let has_errors = first.assembly.is_none();
    let aws_may_help = !(first.missing.is_empty() && updates.is_empty());
    let is_elsewhere = earlier.region.as_ref().is_some_and(|it| *it != first.cluster.region)
        || earlier.name.as_ref().is_some_and(|it| *it != first.cluster.name);
    if has_errors && (first.cluster.region.is_empty() || is_elsewhere || !aws_may_help) {
        return Err(source.accept(first).expect_err("there is no assembly"));
    }

    let mut lock = earlier.clone();
    let known_problems = first.diagnostics.clone();
    let looked_up = async {
        // A rename may be newer than the lock.
        let mut named = earlier.clone();
        named.former_names.clone_from(&first.lock.former_names);
        for update in updates {
            update.forget(&first.asked, &named, &mut lock)?;
        }
        let aws = connect(source, access, &first.cluster, &mut lock).await?;
        let start = if lock == earlier { first } else { source.synthesize(&lock)? };
        Ok((resolve(source, &aws, start, lock, &earlier).await?, aws))
    };
    // A fault in the config, such as a mistyped region, may be why AWS could not be asked.
    let outcome: Result<_> = looked_up.await;
    let (synthesis, aws) = outcome.inspect_err(|_| diagnostics::print(&known_problems))?;

    let (mut next, asked) = (synthesis.lock.clone(), synthesis.asked.clone());
    let assembly = source.accept(synthesis)?;
    next.account = Some(aws.caller().await?.account.clone());
    next.region = Some(aws.region().to_owned());
    next.name = Some(assembly.cluster.name.clone());
    let renews = updates.iter().any(|it| matches!(it, Update::Everything | Update::Prices));
    next.prices = prices::next(&aws, &assembly, &next, &earlier.prices, renews).await;
    if keeps_departed {
        departed::keep(&aws, &assembly, &earlier, &mut next).await;
    }
    let changes = changes::between(&earlier, &next, &asked);
    Ok(Locked { assembly, aws, changes, next: (next != earlier).then_some(next) })
}

/// Refuses a lock or a config of another account, and otherwise notes the place in `lock`.
async fn connect(
    source: &Source,
    access: &AwsArgs,
    cluster: &Identity,
    lock: &mut Lock,
) -> Result<Aws> {
    let path = source.lock_path().context("an assembly has no lock")?;
    let file = path.display();
    let aws = access.connect_to(cluster, source.folder()).await?;
    let account = aws.caller().await?.account.clone();
    if let Some(locked) = lock.account.as_ref().filter(|locked| **locked != account) {
        return Err(refusal(
            format!("{file} belongs to account {locked}, but the credentials are for {account}"),
            format!("choose others with `--profile`, or delete {file} to lock for this account"),
        ));
    }
    aws.require_account(cluster.account.as_deref()).await?;
    lock.account = Some(account);
    lock.region = Some(cluster.region.clone());
    Ok(aws)
}

/// Answers and synthesizes in turn until nothing new is asked. Errors do not stop it, as an answer
/// may clear them; a question that stays open becomes one.
pub(super) async fn resolve(
    source: &Source,
    aws: &Aws,
    mut synthesis: Synthesis,
    mut lock: Lock,
    earlier: &Lock,
) -> Result<Synthesis> {
    let mut tried = BTreeSet::new();
    let mut refusals = BTreeMap::new();
    loop {
        let is_new = |question: &&Question| tried.insert((*question).clone());
        let open = synthesis.missing.iter().chain(&synthesis.wanted);
        let questions: Vec<Question> = open.filter(is_new).cloned().collect();
        if questions.is_empty() {
            break;
        }
        if questions.contains(&Question::Cluster) {
            match host::find(aws, &synthesis.cluster.name, earlier.cluster.as_ref()).await? {
                Ok(fact) => lock.cluster = Some(fact),
                Err(refusal) => drop(refusals.insert(Question::Cluster, refusal)),
            }
        }
        let circumstances = Circumstances::of(&synthesis, earlier, &lock);
        refusals.extend(answer::answer(aws, &questions, &circumstances, &mut lock).await?);
        refusals.extend(files::fetch(&questions, source.folder()).await?);
        synthesis = source.synthesize(&lock)?;
    }

    let mut errors: Vec<Diagnostic> = (synthesis.missing.iter())
        .flat_map(|question| unanswered(question, refusals.get(question), &synthesis))
        .collect();
    if !errors.is_empty() {
        source.locate(&mut errors);
        synthesis.diagnostics.splice(..0, errors);
        synthesis.assembly = None;
    }
    Ok(synthesis)
}

/// An error at each place that asks `question`.
fn unanswered(
    question: &Question,
    why: Option<&Refusal>,
    synthesis: &Synthesis,
) -> Vec<Diagnostic> {
    let Refusal { cause, fix } = why.cloned().unwrap_or_else(|| {
        Refusal::new(
            format!("what AWS gives for {question} does not suit the cluster"),
            "change this setting to fit what the account has",
        )
    });
    let askers = synthesis.asked.iter().filter(|asked| asked.question == *question);
    let mut paths: BTreeSet<Path> = askers.map(|asked| asked.path.clone()).collect();
    if paths.is_empty() {
        paths.insert(Path::root());
    }
    paths.into_iter().map(|path| Diagnostic::error(RULE, path, &cause, &fix)).collect()
}
