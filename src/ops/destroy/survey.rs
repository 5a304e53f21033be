//! What there is of a cluster. Nothing here writes.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use aws_sdk_eks::types::Cluster;
use eksmith_constructs::assembly::{CLUSTER_STEP, EksEndpoint, Identity, StackRecord, StepRole};
use eksmith_constructs::diff::{self, Consent};
use futures::future::try_join_all;
use tokio::sync::OnceCell;

use super::proof::{EKS_CLUSTER_TAG, Owner};
use crate::clients::aws::stacks::{self, DeployedStack};
use crate::clients::aws::{Aws, During, ec2};
use crate::clients::kube::{Denied, Kube};
use crate::failure::{refusal, warn};
use crate::live::tags::{Settings, is_another_configs};
use crate::live::{Listing, Live, Ownership, Stack, resources};
use crate::ops::inside;
use crate::ops::stack::Stacks;
use aws_sdk_cloudformation::types::StackStatus;

/// How long the cluster's API server may take to answer at all.
const PATIENCE: Duration = Duration::from_secs(10);

/// All that `destroy` would remove.
pub struct Survey {
    pub name: String,
    /// A session that reaches the EKS endpoint that the cluster was made on.
    pub aws: Aws,
    pub settings: Settings,
    /// The control plane, if there is one and eksmith made it.
    pub control_plane: Option<Cluster>,
    /// The control plane, if it is another tool's that the stacks add to.
    pub host: Option<Cluster>,
    /// The stacks to delete, by step.
    pub parts: BTreeMap<String, Part>,
    /// The empty stacks of an interrupted deploy, by id.
    pub shells: Vec<String>,
    /// The stack of the bucket that large templates went through.
    pub bucket: Option<DeployedStack>,
    pub(super) owner: Owner,
    /// What is known from the start to stay, and why.
    pub(super) spared: Vec<String>,
    kube: OnceCell<Result<Option<Kube>>>,
}

/// Why no part of a cluster may be deleted.
pub struct Protection {
    pub cause: String,
    pub fix: &'static str,
}

/// One of a cluster's stacks.
pub struct Part {
    pub live: Stack,
    pub(super) record: StackRecord,
    /// The stores of data that would go with it.
    stores: Vec<Consent>,
}

impl From<Stack> for Part {
    fn from(live: Stack) -> Self {
        let step = live.described.step().unwrap_or_default();
        let stores = match Consent::for_kept_stack(step, &live.role) {
            // One that failed as it was made holds nothing.
            Some(_) if live.described.status == StackStatus::RollbackComplete => Vec::new(),
            Some(mut store) => {
                store.what.clone_from(&store.id);
                vec![store]
            }
            None => diff::stores(step, &live.role, &live.template),
        };
        // A record only refines the order, so one that cannot be read does not stop a destroy.
        Self { record: live.record().unwrap_or_default(), stores, live }
    }
}

impl Survey {
    /// Finds the cluster that `identity` names. There is no survey of a protected one, and so no way
    /// to destroy it.
    pub async fn of(
        identity: &Identity,
        aws: &Aws,
        waiter: &Stacks,
    ) -> Result<Result<Self, Protection>> {
        let name = &identity.name;
        let (listing, shells, bucket) = tokio::try_join!(
            Listing::of(aws, name),
            waiter.shells(name),
            waiter.bucket_stack(name)
        )?;
        let mut settings = listing.settings();
        settings.direct_api = match listing.stacks.is_empty() {
            true => aws.direct_api.clone(),
            false => endpoint(&settings, aws.direct_api.clone()),
        };
        let aws = Aws::connect(aws.region(), aws.profile(), settings.direct_api.as_ref()).await?;
        let has_control_plane = listing.stacks.contains_key(CLUSTER_STEP);
        let live = Live::read(&aws, listing).await;
        if has_control_plane && !live.as_ref().is_ok_and(|live| live.control_plane.is_some()) {
            require_headers(&settings)?;
        }
        let live = live?;
        live.check_no_adoption_is_open()?;
        let foreign = live.control_plane_if(Ownership::Foreign);
        // What a host leaves behind is its owner's, even once it is gone.
        let is_attached = settings.is_attached || identity.attached.is_some();
        let runs_on = foreign.is_some();
        let has_namesake = runs_on || is_attached;
        let host = foreign.filter(|_| settings.is_attached).cloned();
        let control_plane = live.control_plane_if(Ownership::Made).cloned();
        if identity.attached.is_some() && control_plane.is_some() {
            return Err(refusal(
                format!("this config only adds to {name}, but eksmith holds that whole cluster"),
                "to destroy all of it, use its own config or `--name`",
            ));
        }
        if is_another_configs(live.stacks.values().map(|it| &it.described), identity) {
            return Err(refusal(
                format!("what eksmith added to {name} was deployed from another config or lock"),
                "to destroy all of it, use that config or `--name`",
            ));
        }
        if let Some(protection) = protection(identity, &live).await? {
            return Ok(Err(protection));
        }
        let parts: BTreeMap<_, Part> =
            live.stacks.into_iter().map(|(step, it)| (step, it.into())).collect();

        let own_vpcs = own_vpcs(&aws, &parts).await?;
        let vpc_in_use = control_plane.iter().filter_map(|it| it.resources_vpc_config()?.vpc_id());
        let owner = Owner {
            cluster: name.clone(),
            has_namesake,
            has_stacks: !parts.is_empty(),
            may_be_released: runs_on && (is_attached || parts.is_empty()),
            on_another_endpoint: settings.direct_api.iter().any(|api| api.endpoint.is_some()),
            vpcs: vpc_in_use.map(str::to_owned).chain(own_vpcs.clone()).collect(),
            own_vpcs,
        };
        let (name, spared) = (name.clone(), Vec::new());
        let mut survey = Self {
            name,
            aws,
            settings,
            control_plane,
            host,
            parts,
            shells,
            bucket,
            owner,
            spared,
            kube: OnceCell::new(),
        };
        survey.spare_what_others_use().await?;
        Ok(Ok(survey))
    }

    /// Whether another tool's cluster has the same name.
    pub fn has_namesake(&self) -> bool {
        self.owner.has_namesake
    }

    /// Whether there is nothing to remove, not even a leftover.
    pub async fn is_empty(&self) -> Result<bool> {
        let is_gone = self.parts.is_empty()
            && self.shells.is_empty()
            && self.bucket.is_none()
            && self.control_plane.is_none();
        Ok(is_gone && !super::sweep::finds_any(&self.aws, &self.owner).await?)
    }

    pub fn stacks(&self) -> BTreeMap<&str, &DeployedStack> {
        self.parts.iter().map(|(step, part)| (step.as_str(), &part.live.described)).collect()
    }

    pub fn spared(&self) -> &[String] {
        &self.spared
    }

    /// The cluster's API, if it has one. A failure is remembered, so that it is waited for once.
    pub(super) async fn kube(&self) -> Result<Option<&Kube>> {
        let connect = async || match self.control_plane.as_ref().or(self.host.as_ref()) {
            Some(cluster) => Kube::connect_to(&self.aws, cluster, PATIENCE).await,
            None => Ok(None),
        };
        let connected = self.kube.get_or_init(connect).await;
        connected.as_ref().map(Option::as_ref).map_err(|error| {
            match error.downcast_ref::<Denied>() {
                Some(denied) => denied.clone().into(),
                None => anyhow::anyhow!("{error:#}"),
            }
        })
    }

    /// The stores of data that would be deleted. Those in a cluster that cannot be read stay.
    pub async fn stores(&self, limit: Duration) -> Vec<Consent> {
        let mut stores: Vec<_> = self.parts.values().flat_map(|part| part.stores.clone()).collect();
        if let Ok(Some(kube)) = self.kube().await {
            match inside::stores(kube, limit).await {
                Ok(inside) => stores.extend(inside),
                Err(error) => {
                    warn(format_args!("cannot list the cluster's claims, so they stay: {error:#}"))
                }
            }
        }
        stores
    }

    /// The data that goes too, but need not be named: the control plane's own, and what a
    /// `DeletionPolicy` gives up.
    pub fn data_given_up(&self) -> Vec<String> {
        let unnamed =
            self.parts.iter().filter(|(_, it)| !matches!(it.live.role, StepRole::Store(_)));
        let stores = unnamed
            .flat_map(|(step, it)| diff::stores_given_up(step, &it.live.role, &it.live.template));
        stores.collect()
    }

    /// Leaves out the stacks of `storage` that `allowed` does not name, and those that they stand on.
    pub fn keep_stores(&mut self, allowed: &[String]) {
        let kept = self.parts.iter().filter(|(_, part)| !part.stores.is_empty()).filter_map(
            |(step, part)| {
                let Consent { id, .. } = Consent::for_kept_stack(step, &part.live.role)
                    .filter(|it| !it.is_given(allowed))?;
                Some((
                    step.clone(),
                    format!("it holds {id}; to delete that, add `--allow-delete {id}`"),
                ))
            },
        );
        self.spare(kept.collect());
    }

    /// The same, for each stack that holds a store of data.
    pub(super) fn spare_stores(&mut self) {
        self.keep_stores(&[]);
        let holders = self.parts.iter().filter(|(_, part)| !part.stores.is_empty());
        let holders = holders.map(|(step, part)| {
            let stores: Vec<_> = part.stores.iter().map(|store| store.what.as_str()).collect();
            (step.clone(), format!("it holds {}", stores.join(" and ")))
        });
        self.spare(holders.collect());
    }

    /// Leaves out these steps, each for a reason, and those that they stand on. A store is of no use
    /// without its policies, mount targets and subnets.
    fn spare(&mut self, mut queue: Vec<(String, String)>) {
        while let Some((step, why)) = queue.pop() {
            let Some(Part { live, record, .. }) = self.parts.remove(&step) else { continue };
            let stack = live.described;
            self.spared.push(format!("the stack {}: {why}", stack.name));
            let used = record.inputs.into_values().map(|output| output.step);
            let used = used.filter(|step| {
                let role = self.parts.get(step).map(|part| &part.live.role);
                !matches!(role, Some(StepRole::ControlPlane | StepRole::Nodes(_)))
            });
            queue.splice(..0, used.map(|step| (step, format!("the stack {} uses it", stack.name))));
            if live.role == StepRole::Network {
                self.owner.own_vpcs.clear();
            }
        }
    }

    /// CloudFormation would take the routes from under another cluster before it failed on a subnet.
    async fn spare_what_others_use(&mut self) -> Result<()> {
        let name = &self.name;
        if self.host.is_some() {
            self.spared.push(format!("the EKS cluster {name}, with all that its owner made"));
        } else if self.owner.has_namesake && !self.settings.is_attached {
            self.spared.push(format!("the EKS cluster {name}: no stack of eksmith's holds it"));
        }
        let tenants = self.tenants().await?;
        if tenants.is_empty() {
            return Ok(());
        }
        self.owner.own_vpcs.clear();
        let is_shared = |_: &String, it: &mut Part| {
            matches!(it.live.role, StepRole::Network | StepRole::Egress)
        };
        for (_, Part { live, .. }) in self.parts.extract_if(.., is_shared) {
            let (stack, tenants) = (live.described.name, tenants.join(" and the cluster "));
            self.spared.push(format!("the stack {stack}: the cluster {tenants} is in its VPC"));
        }
        Ok(())
    }

    /// The other clusters in the VPC that eksmith made, known by the group that EKS gives each.
    async fn tenants(&self) -> Result<Vec<String>> {
        let vpcs: Vec<&str> = self.owner.own_vpcs.iter().map(String::as_str).collect();
        let groups = ec2::matching("vpc-id", &vpcs, |filter| {
            let call = self.aws.ec2.describe_security_groups().filters(filter);
            call.into_paginator().items().send().try_collect()
        });
        let groups = groups.await.during("ec2:DescribeSecurityGroups")?;
        let names: BTreeSet<&str> = (groups.iter())
            .filter_map(|group| ec2::tag(group.tags(), EKS_CLUSTER_TAG))
            .filter(|name| *name != self.name || self.owner.has_namesake)
            .collect();
        let mut tenants = Vec::new();
        for name in names {
            // Only on the region's own endpoint does silence prove that the group is a leftover.
            if self.owner.on_another_endpoint || self.aws.describe_cluster(name).await?.is_some() {
                tenants.push(name.to_owned());
            }
        }
        Ok(tenants)
    }
}

/// The stacks know best where the cluster is, but only a config knows the headers.
fn endpoint(deployed: &Settings, configured: Option<EksEndpoint>) -> Option<EksEndpoint> {
    let recorded = deployed.direct_api.clone()?;
    Some(configured.filter(|it| it.endpoint == recorded.endpoint).unwrap_or(recorded))
}

/// Without its headers an endpoint may hide the cluster, whose role and key would then go first.
fn require_headers(settings: &Settings) -> Result<()> {
    let has_headers = settings.direct_api.iter().any(|api| !api.headers.is_empty());
    if has_headers || settings.header_names.is_empty() {
        return Ok(());
    }
    let names = settings.header_names.join(", ");
    Err(refusal(
        format!(
            "the control plane cannot be seen without the headers that it was made with: {names}"
        ),
        "run `destroy` with the cluster's config, or with `--name` and `--eks-header NAME=VALUE`",
    ))
}

async fn protection(identity: &Identity, live: &Live) -> Result<Option<Protection>> {
    let cause = format!("the cluster {} has deletion protection", identity.name);
    if identity.deletion_protection || live.settings.deletion_protection {
        let fix = "set `controlPlane.deletionProtection: false`, deploy, and then destroy";
        return Ok(Some(Protection { cause, fix }));
    }
    if live.control_plane_if(Ownership::Made).is_some_and(|it| it.deletion_protection == Some(true))
    {
        let fix = "turn it off with `aws eks update-cluster-config --no-deletion-protection`";
        return Ok(Some(Protection { cause, fix }));
    }
    // Only a stack that is asked for by id tells of its termination protection.
    let each = live.stacks.values().map(|stack| stacks::describe(&live.aws, &stack.described.id));
    let guarded =
        try_join_all(each).await?.into_iter().flatten().find(|it| it.termination_protection);
    Ok(guarded.map(|stack| Protection {
        cause: format!("the stack {} has termination protection", stack.name),
        fix: "turn it off with `aws cloudformation update-termination-protection`",
    }))
}

/// The VPC in the stack `network`.
async fn own_vpcs(aws: &Aws, parts: &BTreeMap<String, Part>) -> Result<BTreeSet<String>> {
    let Some(network) = parts.values().find(|part| part.live.role == StepRole::Network) else {
        return Ok(BTreeSet::new());
    };
    let listed = resources::list(aws, &network.live.described).await?.into_values();
    Ok(listed.filter(|it| it.kind == "AWS::EC2::VPC").map(|it| it.physical_id).collect())
}
