//! Turns drafts into an assembly: deploy-time values become outputs, parameters and
//! substitutions, and needs become edges.

mod direct_api;
mod document;
mod join;
mod order;
mod outputs;
mod patches;
mod refusal;
mod resolve;
mod retention;
mod template;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use crate::base::document::Node;
use crate::base::threads::Threads;
use crate::base::{Diagnostic, Path, names};
use crate::model::Need;
use crate::model::assembly::{self, Action, Input, METADATA_KEY, StackRecord, Step};
use crate::render::{Body, Draft, Scope};
use crate::resolve::Sources;
use outputs::Outputs;
use refusal::Refusal;
use resolve::Resolver;

/// What linking one step needs and finds.
struct Linker<'a> {
    step: &'a str,
    path: &'a Path,
    resolver: &'a Resolver<'a>,
    outputs: &'a Outputs,
    /// The names being resolved, first the one that the user wrote. A construct could export one in
    /// terms of itself.
    open: Vec<String>,
    /// The steps whose values it uses.
    uses: BTreeSet<String>,
    refusals: Vec<Refusal>,
}

pub(crate) struct Linked {
    pub steps: BTreeMap<String, Step>,
    /// Whether linking the steps in another order would have given other names.
    pub depends_on_order: bool,
}

pub(crate) fn link(scope: &mut Scope<'_>, config: Option<&Node>, threads: Threads) -> Linked {
    let mut drafts = unique(std::mem::take(&mut scope.drafts), &mut scope.diagnostics);
    patches::apply(&scope.cluster.patches, &mut drafts, &mut scope.diagnostics);
    retention::extend_to_replacement(&mut drafts);
    let mut outputs = Outputs::new(&drafts);
    direct_api::split_off(scope.cluster, &mut drafts, &mut outputs);
    let mut needs = order::resolve(scope, &drafts);
    let names_where = |test: fn(&Draft) -> bool| {
        drafts.values().filter(move |it| test(it)).map(|it| it.name.clone())
    };
    let in_aws: BTreeSet<String> = names_where(Draft::is_in_aws).collect();
    let workloads: Vec<String> =
        names_where(|it| it.needs.iter().any(|need| matches!(need, Need::Platform))).collect();

    let cluster = scope.cluster;
    let resolver = Resolver::new(cluster, &scope.exports, scope.facts.used.account.as_deref());
    let with_edges = |(name, draft)| (needs.remove(&name).unwrap_or_default(), name, draft);
    let linked = threads.map(drafts.into_iter().map(with_edges), |(mut edges, name, draft)| {
        let Draft { lineage, role, finishes, provides, body, .. } = draft;
        let path = lineage.path();
        let mut linker = Linker {
            step: &name,
            path: &path,
            resolver: &resolver,
            outputs: &outputs,
            open: Vec::new(),
            uses: BTreeSet::new(),
            refusals: Vec::new(),
        };
        let mut action = match body {
            Body::Stack(stack) => Action::Stack(template::link(&mut linker, stack)),
            Body::Other(action) => document::link(&mut linker, action),
        };
        let Linker { mut uses, refusals, .. } = linker;
        edges.lasting.append(&mut uses);
        if let Action::Stack(stack) = &mut action {
            stack.stack_name = names::stack_name(&cluster.name, &name);
            let needs = edges.lasting.intersection(&in_aws).cloned().collect();
            let provides = provides.difference(&role.provided_in_aws()).copied().collect();
            stack.template["Metadata"] = record(&cluster.name, &name, stack, needs, provides);
        }
        edges.lasting.append(&mut edges.shifting);
        ((name, Step { path, role, finishes, provides, needs: edges.lasting, action }), refusals)
    });
    let (mut steps, refusals): (BTreeMap<_, _>, Vec<_>) = linked.into_iter().unzip();
    let sources = Sources { cluster, plan: &scope.plan, config };
    scope.diagnostics.extend(refusals.into_iter().flatten().flat_map(|it| it.locate(sources)));
    let depends_on_order = outputs.has_clash();
    outputs.attach(&mut steps);
    order::wait_for_platform(scope, &workloads, &mut steps);
    order::refuse_cycles(&steps, &mut scope.diagnostics);
    Linked { steps, depends_on_order }
}

fn unique(drafts: Vec<Draft>, problems: &mut Vec<Diagnostic>) -> BTreeMap<String, Draft> {
    let mut by_name = BTreeMap::new();
    // Steps become files, and some file systems ignore letter case.
    let mut owners: BTreeMap<String, Path> = BTreeMap::new();
    for draft in drafts {
        let path = draft.lineage.path();
        if let Some(owner) = owners.get(&draft.name.to_lowercase()) {
            // A construct's steps follow each other, and one of them is enough to name.
            if problems.last().is_some_and(|it| it.rule == "duplicate-name" && it.path == path) {
                continue;
            }
            let cause = format!("this makes the step `{}`, and so does `{owner}`", draft.name);
            problems.push(Diagnostic::error("duplicate-name", path, cause, "rename one of them"));
        } else {
            owners.insert(draft.name.to_lowercase(), path);
            by_name.insert(draft.name.clone(), draft);
        }
    }
    by_name
}

fn record(
    cluster: &str,
    step: &str,
    stack: &assembly::Stack,
    needs: Vec<String>,
    provides: Vec<assembly::Capability>,
) -> Json {
    let wired = |(name, input): (&String, &Input)| match input {
        Input::Output(output) => Some((name.clone(), output.clone())),
        Input::DesiredSize | Input::Missing => None,
    };
    let record = StackRecord {
        format: assembly::RECORD_FORMAT,
        cluster: cluster.to_owned(),
        step: step.to_owned(),
        needs,
        inputs: stack.parameters.iter().filter_map(wired).collect(),
        group: stack.group.clone(),
        provides,
    };
    json!({ METADATA_KEY: record })
}
