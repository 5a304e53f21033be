//! Writes the config and the lock of a cluster that is running. Nothing here changes AWS.
//!
//! Each topic takes from a [`Model`](model::Model) the fields that a setting holds. What is left at
//! the end is kept in the lock or else reported, so a field that no topic knows cannot be dropped
//! silently.

mod access;
mod addons;
mod boot;
mod capabilities;
mod components;
mod control_plane;
mod draft;
mod found;
mod groups;
mod launch;
mod model;
mod network;
mod pod_subnets;
mod profiles;
mod scaling_groups;
#[cfg(test)]
mod tests;

use anyhow::Result;
use eksmith_constructs::lock::Lock;

use super::lock;
use crate::clients::aws::Aws;
use crate::live::Listing;
use crate::source::Source;
use draft::Draft;
use found::Found;

/// A running cluster, described.
pub struct Imported {
    /// The config's text, which holds the notes as comments.
    pub config: String,
    pub lock: Lock,
    /// All that the config does not say, or says in another way.
    pub notes: Vec<String>,
}

pub async fn cluster(aws: &Aws, name: &str) -> Result<Imported> {
    let (found, listing) = tokio::try_join!(Found::read(aws, name), Listing::of(aws, name))?;
    let mut draft = Draft::of(&found, aws.region());
    draft.lock.account = Some(aws.caller().await?.account.clone());
    if !listing.stacks.is_empty() {
        let text = "eksmith has stacks for this cluster, and this config is not theirs; before \
                    you adopt with it, run `eksmith release`";
        draft.note(&"name".into(), text);
    }
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("eksmith.yaml");
    let source = Source::Config(file.clone());
    // Facts can show more that eksmith would add or refuse, and leaving that out can ask for others.
    let mut has_facts = false;
    loop {
        std::fs::write(&file, draft.text())?;
        let synthesis = source.synthesize(&draft.lock)?;
        if draft.leave_out_additions(&synthesis) || draft.take_back_pod_subnets(&synthesis) {
            continue;
        }
        if !has_facts {
            let seed = draft.lock.clone();
            draft.lock = lock::resolve(&source, aws, synthesis, seed.clone(), &seed).await?.lock;
            // What an error kept synthesis from using must not be lost.
            (draft.lock.adopted, has_facts) = (seed.adopted, true);
            draft.lock.addons.extend(seed.addons);
        } else if !draft.allow_errors(&synthesis) {
            return Ok(Imported { config: draft.text(), lock: draft.lock, notes: draft.notes });
        }
    }
}
