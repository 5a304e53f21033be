//! The edges of the graph.

use std::collections::{BTreeMap, BTreeSet};

use super::direct_api;
use crate::assembly::{self, CLUSTER_STEP, Step};
use crate::compute::Compute;
use crate::diagnostic::nearest;
use crate::scope::{Draft, Need, Plan, Scope};
use crate::{Diagnostic, Path, addon};

/// The config's sections whose entries a `needs` list can name.
const SECTIONS: [&str; 6] =
    ["addons", "charts", "manifests", "nodeGroups", "nodePools", "serviceAccounts"];

#[derive(Default)]
pub(super) struct Edges {
    pub lasting: BTreeSet<String>,
    /// Those that change as other constructs come and go. They stay out of the stack's own record,
    /// so that adding a group leaves other templates as they are.
    pub shifting: BTreeSet<String>,
}

pub(super) fn resolve(
    scope: &mut Scope<'_>,
    drafts: &BTreeMap<String, Draft>,
) -> BTreeMap<String, Edges> {
    let kubernetes = names([CLUSTER_STEP, "access"]);
    let mut networking = [kubernetes.clone(), names(["egress"])].concat();
    networking.extend(addon::BEFORE_NODES.map(addon::step));
    let first_compute: Vec<String> =
        Compute::first(scope).and_then(|compute| compute.step()).into_iter().collect();
    let platform = platform(scope, drafts, &first_compute);
    let owners = owners(drafts, &scope.plan);

    let mut edges = BTreeMap::new();
    for (name, draft) in drafts {
        let present = |steps: &[String]| -> Vec<String> {
            let with_calls = steps
                .iter()
                .flat_map(|step| [step.clone(), format!("{}{step}", direct_api::PREFIX)]);
            with_calls.filter(|step| step != name && drafts.contains_key(step)).collect()
        };
        let mut found = Edges::default();
        for need in &draft.needs {
            match need {
                Need::Step(step) => found.lasting.extend(present(std::slice::from_ref(step))),
                Need::Kubernetes => found.lasting.extend(present(&kubernetes)),
                Need::Networking => found.shifting.extend(present(&networking)),
                Need::FirstCompute => found.shifting.extend(present(&first_compute)),
                Need::Platform => found.shifting.extend(present(&platform)),
                Need::Construct { name: wanted, written_at } => {
                    match find(wanted, &owners, drafts, name) {
                        Ok(steps) => found.lasting.extend(present(&steps)),
                        Err(fix) => {
                            let cause =
                                format!("nothing else in this cluster is called `{wanted}`");
                            scope.report(Diagnostic::error(
                                "unknown-need",
                                written_at.clone(),
                                cause,
                                fix,
                            ));
                        }
                    }
                }
            }
        }
        edges.insert(name.clone(), found);
    }
    edges
}

fn names<const N: usize>(steps: [&str; N]) -> Vec<String> {
    steps.map(str::to_owned).to_vec()
}

fn platform(
    scope: &Scope<'_>,
    drafts: &BTreeMap<String, Draft>,
    first_compute: &[String],
) -> Vec<String> {
    // Where nodes wait for a chart or a manifest, those cannot wait for the nodes.
    let nodes_come_first = scope.cluster.auto_mode.is_on()
        || !scope.plan.addons.iter().any(|addon| addon.leaves_network_to_others());
    let mut prefixes = vec!["account-", "manifests/account-"];
    let mut steps = if nodes_come_first {
        prefixes.push("manifests/pool-");
        let addons = [addon::COREDNS, addon::POD_IDENTITY_AGENT].map(addon::step);
        [first_compute, &names(["fargate"]), &addons].concat()
    } else {
        vec![addon::step(addon::VPC_CNI)]
    };
    let underlies = |step: &&String| prefixes.iter().any(|prefix| step.starts_with(prefix));
    let is_built_in =
        |step: &&String| !scope.plan.manifests.iter().any(|manifest| manifest.step() == **step);
    steps.extend(drafts.keys().filter(underlies).filter(is_built_in).cloned());
    steps
}

/// The steps of each construct, those of the constructs inside it included.
fn owners(drafts: &BTreeMap<String, Draft>, plan: &Plan) -> BTreeMap<Path, Vec<String>> {
    // These share one stack among all of their kind.
    let sharing = (plan.fargate_profiles.iter().map(|it| ("fargate", &it.lineage)))
        .chain(plan.access.iter().map(|it| ("access", &it.lineage)))
        .chain(plan.identity_providers.iter().map(|it| ("identity", &it.lineage)));
    let own = drafts.iter().map(|(name, draft)| (name.as_str(), &draft.lineage));
    let mut owners: BTreeMap<Path, Vec<String>> = BTreeMap::new();
    for (step, lineage) in own.chain(sharing) {
        for path in &lineage.0 {
            owners.entry(path.clone()).or_default().push(step.to_owned());
        }
    }
    owners
}

/// The steps that a `needs` entry means: a path, a bare name or a step's name. Or else the fix.
fn find(
    wanted: &str,
    owners: &BTreeMap<Path, Vec<String>>,
    drafts: &BTreeMap<String, Draft>,
    asker: &str,
) -> Result<Vec<String>, String> {
    let mut paths = vec![Path::from(wanted)];
    for section in SECTIONS {
        let inside = wanted.strip_prefix(section).and_then(|rest| rest.strip_prefix(['.', '/']));
        paths.push(Path::from(section).key(inside.unwrap_or(wanted)));
    }
    let mut steps: Vec<String> =
        paths.iter().filter_map(|path| owners.get(path)).flatten().cloned().collect();
    if drafts.contains_key(wanted) {
        steps.push(wanted.to_owned());
    }
    steps.retain(|step| step != asker);
    if !steps.is_empty() {
        return Ok(steps);
    }
    let others =
        || owners.iter().filter(|(_, steps)| **steps != [asker]).map(|(path, _)| path.as_str());
    let short_names = others().filter_map(|path| Some(path.split_once('.')?.1));
    Err(match nearest(wanted, others().chain(short_names)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "name a chart, manifest, add-on, group or pool, such as `charts.cert-manager`"
            .to_owned(),
    })
}

/// Reports one cycle, if there is any.
pub(super) fn refuse_cycles(steps: &BTreeMap<String, Step>, problems: &mut Vec<Diagnostic>) {
    let waiting = assembly::stuck(steps);
    let (mut trail, mut seen) = (Vec::new(), BTreeSet::new());
    let mut next = waiting.first().copied();
    while let Some(name) = next {
        if !seen.insert(name) {
            let cycle: Vec<&str> =
                trail.into_iter().skip_while(|step| *step != name).chain([name]).collect();
            let cause = format!("these steps wait for each other: {}", cycle.join(" -> "));
            let fix = "remove one of the `needs` entries or references that link them";
            return problems.push(Diagnostic::error(
                "dependency-cycle",
                steps[name].path.clone(),
                cause,
                fix,
            ));
        }
        trail.push(name);
        next = steps[name].needs.iter().map(String::as_str).find(|need| waiting.contains(need));
    }
}
