//! Reads back what is deployed, as the assembly that would have made it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::{authority, creator, host};
use crate::clients::aws::stacks::{DeployedStack, is_busy, is_spent};
use crate::clients::kube::{Denied, Unreachable};
use crate::failure::{refusal, warn};
use crate::live::direct::{Found, survey};
use crate::live::tags::{self, CREATOR_TAG, Settings};
use crate::live::{self, CLUSTER_TYPE, Creator, Live, Ownership};
use crate::ops::direct;
use crate::ops::drift::Survey;
use crate::ops::inside::{Outputs, Steps};
use crate::ops::session::Session;
use crate::ops::stack::revision::Revision;
use anyhow::Result;
use aws_sdk_eks::types::ClusterStatus;
use eksmith_constructs::Path;
use eksmith_constructs::assembly::{
    Action, Assembly, DirectApi, Group, HELD_VERSION_PARAMETER, Identity, Input, Output, Stack,
    StackRecord, Step, StepRole,
};
use eksmith_constructs::diff::{self, Diff, Observed};
use futures::FutureExt;
use serde_json::Value as Json;

/// Stands in a stack whose every resource is gone, as no stack may be empty.
pub(super) const PLACEHOLDER: &str = "EksmithPlaceholder";

/// What is live, written as the assembly that would have made it.
pub struct Deployed {
    pub assembly: Assembly,
    /// By step, in whatever state.
    pub stacks: BTreeMap<String, Held>,
    /// The step whose stack is the control plane's.
    control_plane_step: Option<String>,
    /// Whether EKS has a cluster of this name that eksmith did not make.
    has_namesake: bool,
    /// Whether a stack holds a control plane that EKS has deleted, or is deleting.
    pub(super) has_lost_its_control_plane: bool,
    pub(super) direct: Vec<Found>,
    pub(super) outputs: Outputs,
    /// The control plane's certificate authority, as EKS has it now.
    pub(super) authority: Option<String>,
    pub(super) creator: Option<Creator>,
    pub(super) inside: Inside,
    /// What was changed or deleted outside eksmith.
    pub survey: Survey,
    /// What else decides whether a change needs consent.
    pub(super) observed: Observed,
}

/// A stack, with what it was last told.
#[derive(Clone)]
pub struct Held {
    pub stack: DeployedStack,
    pub revision: Revision,
}

/// What is known of the manifests and charts.
pub(super) enum Inside {
    NoCluster,
    Read(Box<Steps>),
    OutOfReach,
}

impl From<live::Stack> for Held {
    fn from(live::Stack { described: stack, template, .. }: live::Stack) -> Self {
        let (parameters, tags) = (stack.parameters.clone(), stack.tags.clone());
        Self::new(stack, Revision { template, parameters, tags, imports: false })
    }
}

impl Held {
    pub fn new(stack: DeployedStack, mut revision: Revision) -> Self {
        if let Some(Json::Object(resources)) = revision.template.get_mut("Resources") {
            resources.shift_remove(PLACEHOLDER);
        }
        Self { stack, revision }
    }

    pub async fn read(session: &Session, stack: DeployedStack) -> Result<Self> {
        live::Stack::read(&session.aws, stack).await.map(Self::from)
    }

    /// Its outputs, with the cluster's live certificate `authority`.
    pub(super) fn outputs(&self, authority: Option<&str>) -> BTreeMap<String, String> {
        authority::outputs(&self.stack, &self.revision.template, authority)
    }

    /// Whether it exists, and is neither busy nor in need of repair.
    pub fn is_at_rest(&self) -> bool {
        self.stack.status.as_str().ends_with("_COMPLETE") && !is_spent(&self.stack.status)
    }
}

impl Deployed {
    /// Reads the cluster that `wanted` names. What AWS does not keep is taken to be as wanted.
    pub async fn read(session: &Session, wanted: &Assembly) -> Result<Self> {
        let live = Live::of(&session.aws, &session.cluster).await?;
        live.check_no_adoption_is_open()?;
        if let Some(locked) = &wanted.cluster.attached {
            host::check_is_as_locked(&live, wanted, locked)?;
        }
        let direct = async {
            let is_direct = live.settings.direct_api.is_some();
            if is_direct { survey(&live.aws, &live.name).await } else { Ok(Vec::new()) }
        };
        let inside = async {
            let inside = Inside::read(session, &live, wanted).await?;
            let survey = match &inside {
                Inside::Read(it) => Survey::inside(&live, &it.kube, &it.inventory.records()).await,
                Inside::OutOfReach => {
                    Survey::out_of_reach("the Kubernetes API is out of reach".into())
                }
                Inside::NoCluster => Survey::default(),
            };
            Ok((inside, survey))
        };
        let outside = Survey::outside(&live).map(Ok);
        let (direct, (inside, within), without) = tokio::try_join!(direct, inside, outside)?;
        let stacks: BTreeMap<_, Held> =
            live.stacks.iter().map(|(step, it)| (step.clone(), it.clone().into())).collect();

        let authority = (live.control_plane_if(Ownership::Made))
            .and_then(|it| it.certificate_authority()?.data.clone());
        let mut outputs: Outputs = (stacks.iter())
            .map(|(step, held)| (step.clone(), held.outputs(authority.as_deref())))
            .collect();
        for (name, step) in &wanted.steps {
            if let Action::DirectApi(call) = &step.action {
                outputs.insert(name.clone(), Found::outputs(&direct, name, call));
            }
        }
        let holder =
            live.stack(&StepRole::ControlPlane).filter(|it| !is_spent(&it.described.status));
        let creator = match holder {
            Some(holder) => holder.described.tags.get(CREATOR_TAG).cloned().map(Creator),
            None => Creator::to_be(wanted, &session.aws.caller().await?.arn),
        };

        let mut assembly = Assembly::default();
        assembly.format = wanted.format;
        assembly.cluster = identity(&wanted.cluster, &live);
        let has_namesake = wanted.cluster.attached.is_none()
            && live.control_plane_if(Ownership::Foreign).is_some();
        let own = live.control_plane_if(Ownership::Made);
        let has_lost_its_control_plane = holder.is_some_and(|holder| {
            !is_busy(&holder.described.status)
                && holder.holds(CLUSTER_TYPE)
                && own.is_none_or(|it| it.status() == Some(&ClusterStatus::Deleting))
        });
        // No template may hold it, and EKS upgrades a cluster whose support has ended by itself.
        if let Some(version) = own.and_then(|it| it.version.clone()) {
            assembly.cluster.version = version;
        }

        let mut deployed = Self {
            assembly,
            stacks,
            control_plane_step: (live.stack(&StepRole::ControlPlane))
                .and_then(|it| it.described.step().map(str::to_owned)),
            has_namesake,
            has_lost_its_control_plane,
            direct,
            outputs,
            authority,
            creator,
            inside,
            survey: [without, within].into_iter().collect(),
            observed: Observed::default(),
        };
        deployed.add_stacks(&live, wanted)?;
        deployed.add_direct_calls(wanted);
        deployed.add_inside(wanted);
        Ok(deployed)
    }

    /// The control plane's stack, in whatever state.
    pub(super) fn control_plane(&self) -> Option<&Held> {
        self.stacks.get(self.control_plane_step.as_ref()?)
    }

    /// Refuses a name that another tool's cluster has.
    pub fn check_name_is_free(&self) -> Result<()> {
        let name = &self.assembly.cluster.name;
        let cause = format!("EKS already has a cluster called {name}, which eksmith did not make");
        let fix = "to add to it, set `controlPlane.existing: true`; to take it over, run \
                   `eksmith import cluster` and `eksmith adopt`; or give this one another name";
        if self.has_namesake { Err(refusal(cause, fix)) } else { Ok(()) }
    }

    /// What deploying `wanted` would change.
    pub fn diff(&self, wanted: &Assembly) -> Diff {
        diff::compare_deployed(&self.assembly, wanted, &self.observed)
    }

    fn add_stacks(&mut self, live: &Live, wanted: &Assembly) -> Result<()> {
        for (name, held) in &self.stacks {
            let step = wanted.steps.get(name);
            let is_store = step.is_some_and(|it| matches!(it.role, StepRole::Store(_)));
            if is_store && held.stack.status.as_str().starts_with("DELETE_") {
                // Making it again would first finish that deletion.
                return Err(refusal(
                    format!(
                        "the stack {} was being deleted, and may still hold its data",
                        held.stack.name
                    ),
                    "to keep the data, run `aws cloudformation delete-stack --retain-resources` and \
                     name the store under `existing`; or else finish deleting the stack",
                ));
            }
            if step.is_some() && is_spent(&held.stack.status) {
                continue;
            }
            let record = live.stacks[name].record()?;
            let like = step.and_then(|step| as_stack(step));
            let mut parameters = BTreeMap::new();
            for (parameter, value) in &held.stack.parameters {
                let has_value = |from: &Output| match self
                    .outputs
                    .get(&from.step)
                    .and_then(|all| all.get(&from.output))
                {
                    Some(output) => output == value,
                    // A stack may show no outputs while it is busy.
                    None => self.stacks.get(&from.step).is_some_and(|it| {
                        is_busy(&it.stack.status)
                            && it.revision.template["Outputs"].get(&from.output).is_some()
                    }),
                };
                // The record may lag, so wiring that gives the deployed value is as good as deployed.
                let input = match (
                    like.and_then(|it| it.parameters.get(parameter)),
                    record.inputs.get(parameter),
                ) {
                    (Some(Input::Output(from)), _) if has_value(from) => {
                        Input::Output(from.clone())
                    }
                    (_, Some(from)) => Input::Output(from.clone()),
                    _ if parameter == HELD_VERSION_PARAMETER => continue,
                    (Some(Input::DesiredSize), _) => Input::DesiredSize,
                    _ if held.revision.template["Parameters"][parameter]["Default"] == ""
                        && record.group.is_some() =>
                    {
                        Input::DesiredSize
                    }
                    _ if held.revision.template["Parameters"][parameter]
                        .get("Default")
                        .is_some() =>
                    {
                        continue;
                    }
                    _ => Input::Missing,
                };
                if input == Input::Missing
                    || matches!(&input, Input::Output(from) if !has_value(from))
                {
                    self.observed.stale.insert((name.clone(), parameter.clone()), value.clone());
                }
                parameters.insert(parameter.clone(), input);
            }
            let stack = Stack {
                stack_name: held.stack.name.clone(),
                parameters,
                group: group(&record, like),
                template: creator::reveal_entry(&held.revision.template),
            };
            let producers = record.inputs.into_values().map(|output| output.step);
            let needs = record.needs.into_iter().chain(producers).collect();
            let mut step = Step::from_format_1(name, path(step), needs, Action::Stack(stack));
            step.provides.extend(record.provides);
            self.assembly.steps.insert(name.clone(), step);
        }
        Ok(())
    }

    fn add_direct_calls(&mut self, wanted: &Assembly) {
        for name in self.direct.iter().map(|found| &found.step).collect::<BTreeSet<_>>() {
            let (step, none) = (wanted.steps.get(name), DirectApi::default());
            let like = match step.map(|step| &step.action) {
                Some(Action::DirectApi(call)) => call,
                _ => &none,
            };
            let found = self.direct.iter().filter(|found| found.step == *name);
            let call = direct::as_deployed(found, like, &self.outputs, self.creator.as_ref());
            let step =
                Step::from_format_1(name, path(step), BTreeSet::new(), Action::DirectApi(call));
            self.assembly.steps.insert(name.clone(), step);
        }
        // Each needs the control plane, and the stack that it finishes, which holds its roles.
        let steps = &mut self.assembly.steps;
        let is_direct = |step: &Step| matches!(step.action, Action::DirectApi(_));
        let first = steps.iter().find(|(_, it)| is_direct(it) && it.role == StepRole::ControlPlane);
        let first = first.map(|(name, _)| name.clone());
        for (name, step) in steps.iter_mut().filter(|(_, step)| is_direct(step)) {
            step.needs =
                first.iter().chain(&step.finishes).filter(|it| *it != name).cloned().collect();
        }
    }

    fn add_inside(&mut self, wanted: &Assembly) {
        match &self.inside {
            Inside::NoCluster => {}
            Inside::Read(steps) => self.assembly.steps.extend(steps.deployed()),
            Inside::OutOfReach => {
                let inside = wanted.steps.iter().filter(|(_, step)| is_inside(step));
                self.assembly.steps.extend(inside.map(|(name, step)| (name.clone(), step.clone())));
            }
        }
    }
}

impl Inside {
    async fn read(session: &Session, live: &Live, wanted: &Assembly) -> Result<Self> {
        let patience = session.limit.min(Duration::from_secs(10));
        let open = async {
            if live.stack(&StepRole::ControlPlane).is_none() && wanted.cluster.attached.is_none() {
                return Ok(Self::NoCluster);
            }
            let Some(kube) = live.connect(patience).await? else { return Ok(Self::NoCluster) };
            Ok(Self::Read(Steps::open(&kube, &wanted.steps, &session.secrets).await?.into()))
        };
        let open: Result<Self> = open.await;
        match open {
            // This very deploy may be the one that opens the endpoint or grants the access.
            Err(error)
                if error.chain().any(|cause| cause.is::<Unreachable>() || cause.is::<Denied>()) =>
            {
                warn(format_args!(
                    "manifests and charts are left out of the comparison: {error:#}"
                ));
                Ok(Self::OutOfReach)
            }
            other => other,
        }
    }
}

pub fn as_stack(step: &Step) -> Option<&Stack> {
    if let Action::Stack(stack) = &step.action { Some(stack) } else { None }
}

/// Whether a step is a manifest or a chart.
pub(super) fn is_inside(step: &Step) -> bool {
    matches!(step.action, Action::Manifests(_) | Action::Chart(_))
}

fn identity(wanted: &Identity, live: &Live) -> Identity {
    let mut identity = wanted.clone();
    let first = live.stack(&StepRole::ControlPlane).or(live.stacks.values().next());
    let Some(first) = first else { return identity };
    let Settings { ttl_seconds, deletion_protection, direct_api, .. } = live.settings.clone();
    identity.deploy_role.clone_from(&live.settings.deploy_role);
    identity.tags = tags::users_own(&first.described.tags);
    (identity.ttl_seconds, identity.deletion_protection) = (ttl_seconds, deletion_protection);
    // Until there is a control plane, the way to make it is free to change.
    if first.role == StepRole::ControlPlane && !is_spent(&first.described.status) {
        identity.direct_api = direct_api;
        identity.attached =
            live.settings.is_attached.then(|| wanted.attached.clone().unwrap_or_default());
    }
    if let (Some(api), Some(wanted)) = (&mut identity.direct_api, &wanted.direct_api) {
        api.headers.clone_from(&wanted.headers);
    }
    identity
}

/// The deployed kind, version and sizes, with the wanted way of rolling, which no resource holds.
fn group(record: &StackRecord, wanted: Option<&Stack>) -> Option<Group> {
    let deployed = record.group.as_ref()?;
    let mut group = wanted.and_then(|stack| stack.group.as_ref()).unwrap_or(deployed).clone();
    (group.managed, group.min, group.max) = (deployed.managed, deployed.min, deployed.max);
    group.version.clone_from(&deployed.version);
    group.block.clone_from(&deployed.block);
    group.suspended_processes.clone_from(&deployed.suspended_processes);
    Some(group)
}

fn path(wanted: Option<&Step>) -> Path {
    wanted.map_or_else(Path::root, |step| step.path.clone())
}
