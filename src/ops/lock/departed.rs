//! Keeps the choices of groups and pools that have left the config, but may still run.
//!
//! One that was renamed without `renamedFrom` needs them once that key is added.

use std::collections::{BTreeMap, BTreeSet};

use eksmith_constructs::Path;
use eksmith_constructs::assembly::{Assembly, StepRole};
use eksmith_constructs::lock::Lock;

use crate::clients::aws::Aws;
use crate::live::Listing;

/// Adds to `next` what `earlier` has of each deployed group or pool that `assembly` lacks.
pub(super) async fn keep(aws: &Aws, assembly: &Assembly, earlier: &Lock, next: &mut Lock) {
    let Lock { adopted, former_names, placements, reservations, selections, .. } = earlier;
    let first_names = Vec::from_iter(former_names.keys().map(|path| earlier.key_of(path)));
    let keys = (adopted.keys().chain(placements.keys()).chain(reservations.keys()))
        .chain(selections.keys().chain(&first_names));
    let mut departed = Vec::from_iter(keys.filter_map(owner));
    departed.retain(|role| assembly.steps.values().all(|step| step.role != *role));
    if departed.is_empty() {
        return;
    }
    // If AWS does not say, they stay, which does no harm.
    if let Ok(listing) = Listing::of(aws, &assembly.cluster.name).await {
        departed.retain(|role| match role {
            // A pool may have no stack to show it.
            StepRole::Pool(_) => !listing.stacks.is_empty(),
            _ => listing.has(role),
        });
    }
    let stays = |key: &Path| owner(key).is_some_and(|role| departed.contains(&role));
    copy(adopted, &mut next.adopted, stays);
    copy(placements, &mut next.placements, stays);
    copy(reservations, &mut next.reservations, stays);
    copy(selections, &mut next.selections, stays);
    // A name that the config has given to another part no longer leads to the first one.
    let in_use = BTreeSet::from_iter(assembly.steps.values().map(|step| &step.path));
    copy(former_names, &mut next.former_names, |path| {
        stays(&earlier.key_of(path)) && !in_use.contains(path)
    });
}

/// The group or pool that a key of the lock belongs to.
fn owner(key: &Path) -> Option<StepRole> {
    let segments = key.segments();
    let name = segments.get(1)?.key()?.to_owned();
    match segments.first()?.key()? {
        "nodeGroups" => Some(StepRole::Nodes(name)),
        "nodePools" => Some(StepRole::Pool(name)),
        _ => None,
    }
}

fn copy<V: Clone>(
    from: &BTreeMap<Path, V>,
    to: &mut BTreeMap<Path, V>,
    is: impl Fn(&Path) -> bool,
) {
    for (key, value) in from.iter().filter(|(key, _)| is(key)) {
        to.entry(key.clone()).or_insert_with(|| value.clone());
    }
}
