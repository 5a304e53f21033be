//! Gives one environment the versions that another has tested.

use std::collections::BTreeSet;

use anyhow::Result;
use eksmith_constructs::lock::{Asked, Lock, Question, addon_key, chart_key};
use eksmith_constructs::{Diagnostic, Path};
use futures::future::try_join_all;

use super::refusal::Refusal;
use super::{Locked, RULE, changes, departed, images, resolve, versions};
use crate::clients::aws::{Aws, AwsArgs};
use crate::source::Source;

/// A lock with another's versions.
pub struct Promoted {
    pub locked: Locked,
    /// What this cluster uses and the other does not, which therefore stays as it is.
    pub untested: Vec<Question>,
    /// What this cluster has a newer release of than the other, as after a hotfix.
    pub ahead: Vec<Lead>,
}

pub struct Lead {
    pub question: Question,
    pub own: String,
    pub tested: String,
}

/// Locks `source`, with each image, add-on and chart at its release in `tested`. It writes nothing.
/// One that is locked at a newer release stays, unless it `may_go_back`.
pub async fn promote(
    source: &Source,
    access: &AwsArgs,
    tested: &Lock,
    may_go_back: bool,
) -> Result<Promoted> {
    let earlier = source.read_lock()?;
    let Locked { aws, next, .. } = super::lock(source, access, &[]).await?;
    let mut lock = next.unwrap_or_else(|| earlier.clone());
    lock.revision = lock.revision.max(tested.revision);
    let asked = source.synthesize(&lock)?.asked;

    let mut questions: BTreeSet<&Question> = asked.iter().map(|asked| &asked.question).collect();
    let ahead = Vec::from_iter(questions.iter().filter_map(|it| lead(it, &earlier, tested)));
    questions.retain(|question| may_go_back || ahead.iter().all(|it| it.question != **question));
    let lookups = questions.iter().map(|question| look_up(&aws, question, tested, &lock));
    let answers = try_join_all(lookups).await?;
    let (mut untested, mut errors) = (Vec::new(), Vec::new());
    for (question, answer) in questions.into_iter().zip(answers) {
        match answer {
            Answer::Stays => {}
            Answer::Untested => untested.push(question.clone()),
            Answer::Refused(Refusal { cause, fix }) => errors.extend(
                askers(&asked, question).map(|path| Diagnostic::error(RULE, path, &cause, &fix)),
            ),
            Answer::Addon(key, version) => _ = lock.addons.insert(key, version),
            Answer::Chart(key, version) => _ = lock.charts.insert(key, version),
            Answer::Image(key, image) => _ = lock.images.insert(key, image),
        }
    }

    let prices = lock.prices.clone();
    let mut synthesis = resolve(source, &aws, source.synthesize(&lock)?, lock, &earlier).await?;
    // Locking has printed the warnings.
    synthesis.diagnostics.retain(Diagnostic::is_error);
    if !errors.is_empty() {
        source.locate(&mut errors);
        synthesis.diagnostics.splice(..0, errors);
        synthesis.assembly = None;
    }
    let (mut next, asked) = (synthesis.lock.clone(), synthesis.asked.clone());
    next.prices = prices;
    let assembly = source.accept(synthesis)?;
    departed::keep(&aws, &assembly, &earlier, &mut next).await;
    let changes = changes::between(&earlier, &next, &asked);
    let locked = Locked { assembly, aws, changes, next: (next != earlier).then_some(next) };
    Ok(Promoted { locked, untested, ahead })
}

fn lead(question: &Question, own: &Lock, tested: &Lock) -> Option<Lead> {
    let release = |lock: &Lock| match question {
        Question::Addon { name, kubernetes } => {
            lock.addons.get(&addon_key(name, kubernetes)).cloned()
        }
        Question::Chart { chart, repository } => {
            lock.charts.get(&chart_key(chart, repository.as_deref())).cloned()
        }
        Question::Image { source } => lock.images.get(source).map(|image| image.name.clone()),
        _ => None,
    };
    let (own, tested) = (release(own)?, release(tested)?);
    is_newer(&own, &tested).then(|| Lead { question: question.clone(), own, tested })
}

/// Goes by the first word in which two versions or names differ, if that is a number in both.
fn is_newer(one: &str, other: &str) -> bool {
    if other.strip_prefix(one).is_some_and(|prerelease| prerelease.starts_with('-')) {
        return true;
    }
    let words = |text| str::split(text, |c: char| !c.is_ascii_alphanumeric());
    let number = |word: &str| word.trim_start_matches('v').parse::<u64>().ok();
    let differing = words(one).zip(words(other)).find(|(a, b)| a != b);
    differing.and_then(|(a, b)| number(a).zip(number(b))).is_some_and(|(a, b)| a > b)
}

enum Answer {
    Stays,
    Untested,
    Refused(Refusal),
    Addon(String, String),
    Chart(String, String),
    Image(String, eksmith_constructs::lock::ImageFact),
}

async fn look_up(aws: &Aws, question: &Question, tested: &Lock, own: &Lock) -> Result<Answer> {
    Ok(match question {
        Question::Addon { name, kubernetes } => {
            let key = addon_key(name, kubernetes);
            match tested.addons.get(&key) {
                None => Answer::Untested,
                same if same == own.addons.get(&key) => Answer::Stays,
                Some(version) => match versions::offered(aws, name, kubernetes, version).await? {
                    Ok(()) => Answer::Addon(key, version.clone()),
                    Err(refusal) => Answer::Refused(refusal),
                },
            }
        }
        Question::Chart { chart, repository } => {
            let key = chart_key(chart, repository.as_deref());
            let version = tested.charts.get(&key).cloned();
            version.map_or(Answer::Untested, |version| Answer::Chart(key, version))
        }
        Question::Image { source } if !images::is_id(source) => {
            match tested.images.get(source).zip(own.images.get(source)) {
                None => Answer::Untested,
                Some((tested, own)) if tested.name == own.name => Answer::Stays,
                Some((tested, _)) => match images::same_release(aws, source, tested).await? {
                    Ok(image) => Answer::Image(source.clone(), image),
                    Err(refusal) => Answer::Refused(refusal),
                },
            }
        }
        _ => Answer::Stays,
    })
}

fn askers<'a>(asked: &'a [Asked], question: &'a Question) -> impl Iterator<Item = Path> + 'a {
    asked.iter().filter(move |it| it.question == *question).map(|it| it.path.clone())
}

#[cfg(test)]
mod tests {
    use super::is_newer;

    #[test]
    fn releases_are_ordered_by_their_numbers_and_hashes_not_at_all() {
        for (newer, older) in [
            ("v1.10.0-eksbuild.1", "v1.9.0-eksbuild.7"),
            ("v1.9.0-eksbuild.12", "v1.9.0-eksbuild.7"),
            ("2.0.0", "2.0.0-rc.1"),
            ("node-al2023-x86_64-1.36-v20260801", "node-al2023-x86_64-1.36-v20260714"),
            ("k8s-1.36-x86_64-v1.65.0-0a1b2c3d", "k8s-1.36-x86_64-v1.64.2-9f8e7d6c"),
        ] {
            assert!(is_newer(newer, older) && !is_newer(older, newer) && !is_newer(newer, newer));
        }
        assert!(!is_newer("own-9f8e", "own-0a1b") && !is_newer("own-0a1b", "own-9f8e"));
    }
}
