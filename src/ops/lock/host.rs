//! Looks up the cluster that `controlPlane.existing` adds to.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use aws_sdk_eks::types::{AuthenticationMode, Cluster};
use eksmith_constructs::lock::{ClusterFact, DefaultRoute, SubnetFact};

use super::network;
use super::refusal::Refusal;
use crate::clients::aws::Aws;
use crate::clients::kube::{Denied, Unreachable};
use crate::failure::warn;
use crate::live::host::{Nodes, Software};
use crate::live::{Live, Ownership};

const PATIENCE: Duration = Duration::from_secs(10);

/// A control plane is often given subnets of its own, which are no larger than it needs.
const LONGEST_PREFIX: u8 = 26;

/// `earlier` is what the lock file has. It answers for what the cluster does not show just now.
pub async fn find(
    aws: &Aws,
    name: &str,
    earlier: Option<&ClusterFact>,
) -> Result<Result<ClusterFact, Refusal>> {
    let live = Live::of(aws, name).await?;
    let cluster = match attachable(&live) {
        Ok(cluster) => cluster,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let mut fact = described(cluster);
    fact.config_id = earlier.map_or_else(|| Some(new_id()), |it| it.config_id.clone());
    let earlier = earlier.filter(|it| it.endpoint == fact.endpoint);
    let nodes;
    (nodes, fact.addons, fact.principals, fact.oidc_provider) = tokio::try_join!(
        Nodes::read(&live, &fact.vpc, &fact.security_group),
        live.owners_addons(),
        live.owners_principals(),
        live.owners_oidc_provider(&fact.oidc_issuer),
    )?;
    let Software { core_addons, cni, device_plugins, karpenter } =
        software(&live, &fact, earlier).await?;
    fact.addons.extend(core_addons);
    (fact.cni, fact.device_plugins, fact.karpenter) = (cni, device_plugins, karpenter);

    fact.node_zones = nodes.zones;
    fact.node_security_groups = (nodes.security_groups)
        .or_else(|| earlier.map(|it| it.node_security_groups.clone()))
        .unwrap_or_else(|| [fact.security_group.clone()].into());
    // A group may be in a subnet that the owner's nodes have since left.
    let had = earlier.iter().flat_map(|it| it.private_subnets.union(&it.public_subnets));
    let proven = nodes.subnets.iter().chain(had).map(String::as_str).collect();
    for (id, subnet) in subnets(aws, cluster, proven).await? {
        let tier =
            if is_public(&subnet) { &mut fact.public_subnets } else { &mut fact.private_subnets };
        tier.insert(id);
    }
    Ok(Ok(fact))
}

fn new_id() -> String {
    format!("{:016x}", fastrand::u64(..))
}

fn attachable(live: &Live) -> Result<&Cluster, Refusal> {
    let (name, region) = (&live.name, live.aws.region());
    let Some(control_plane) = &live.control_plane else {
        let fix = "check `name`, `region` and `--profile`; for a new cluster, remove `existing`";
        return Err(Refusal::new(format!("this account has no cluster {name} in {region}"), fix));
    };
    let cluster = &control_plane.cluster;
    let mode = cluster.access_config().and_then(|it| it.authentication_mode());
    if control_plane.ownership == Ownership::Made {
        let fix =
            "remove `existing`; to give the cluster to another tool, run `eksmith release` first";
        Err(Refusal::new(format!("eksmith made the cluster {name}, and still holds it"), fix))
    } else if mode.is_none_or(|mode| *mode == AuthenticationMode::ConfigMap) {
        Err(Refusal::new(
            format!(
                "the cluster {name} is in CONFIG_MAP mode, so new nodes could join only through the \
                 owner's aws-auth ConfigMap"
            ),
            "have its owner set the authentication mode to API_AND_CONFIG_MAP, which keeps aws-auth working",
        ))
    } else if cluster.endpoint().is_none() || cluster.certificate_authority().is_none() {
        let status = cluster.status().map_or("new", |status| status.as_str());
        Err(Refusal::new(format!("the cluster {name} is {status}"), "wait until it is ACTIVE"))
    } else {
        Ok(cluster)
    }
}

/// As much of the fact as `DescribeCluster` gives.
fn described(cluster: &Cluster) -> ClusterFact {
    let text = |value: Option<&str>| value.unwrap_or_default().to_owned();
    let (vpc, network) = (cluster.resources_vpc_config(), cluster.kubernetes_network_config());
    let auto_mode = cluster.compute_config().filter(|it| it.enabled == Some(true));
    ClusterFact {
        version: text(cluster.version()),
        arn: text(cluster.arn()),
        role_arn: text(cluster.role_arn()),
        endpoint: text(cluster.endpoint()),
        private_endpoint: vpc.is_some_and(|it| it.endpoint_private_access),
        certificate_authority: text(cluster.certificate_authority().and_then(|it| it.data())),
        oidc_issuer: text(cluster.identity().and_then(|it| it.oidc()?.issuer())),
        service_cidr: text(
            network.and_then(|it| it.service_ipv6_cidr().or(it.service_ipv4_cidr())),
        ),
        vpc: text(vpc.and_then(|it| it.vpc_id())),
        security_group: text(vpc.and_then(|it| it.cluster_security_group_id())),
        auto_mode: auto_mode.map(|it| it.node_pools().iter().cloned().collect()),
        ..ClusterFact::default()
    }
}

/// The deploy that follows may be the one that lets the caller in.
async fn software(
    live: &Live,
    fact: &ClusterFact,
    earlier: Option<&ClusterFact>,
) -> Result<Software> {
    let obstacle = match live.connect(PATIENCE).await {
        Ok(Some(kube)) => return Software::read(live, &kube, &fact.principals).await,
        Ok(None) => "it is not ACTIVE".to_owned(),
        Err(error) if error.chain().any(|it| it.is::<Unreachable>() || it.is::<Denied>()) => {
            format!("{error:#}")
        }
        Err(error) => return Err(error),
    };
    warn(format_args!(
        "cannot see what runs in the cluster, so run `eksmith lock --update controlPlane` once you \
         can: {obstacle}"
    ));
    let Some(earlier) = earlier.cloned() else { return Software::known_to_eks(live).await };
    let ClusterFact { addons, cni, device_plugins, karpenter, .. } = earlier;
    Ok(Software { core_addons: addons, cni, device_plugins, karpenter })
}

/// The subnets that are `proven` to suit nodes, and those of the control plane that add a zone to
/// their tier. Without any such, all of the control plane's.
async fn subnets(
    aws: &Aws,
    cluster: &Cluster,
    proven: BTreeSet<&str>,
) -> Result<Vec<(String, SubnetFact)>> {
    let own = cluster.resources_vpc_config().into_iter().flat_map(|it| it.subnet_ids());
    let ids: BTreeSet<&str> = own.map(String::as_str).chain(proven.iter().copied()).collect();
    let found = network::subnets(aws, &Vec::from_iter(ids)).await?.into_iter();
    let found = found.filter_map(|(id, subnet)| Some((id, subnet.ok()?)));
    let (mut chosen, others): (Vec<_>, Vec<_>) = found.partition(|(id, _)| proven.contains(&**id));
    let place = |subnet: &SubnetFact| (subnet.zone.clone(), is_public(subnet));
    let served: BTreeSet<_> = chosen.iter().map(|(_, subnet)| place(subnet)).collect();
    let suits = |subnet: &SubnetFact| {
        let prefix = subnet.cidr.rsplit('/').next().and_then(|it| it.parse::<u8>().ok());
        prefix.is_some_and(|it| it <= LONGEST_PREFIX) && subnet.default_route != DefaultRoute::None
    };
    let more = others.iter().filter(|(_, it)| suits(it) && !served.contains(&place(it)));
    chosen.extend(more.cloned());
    Ok(if chosen.is_empty() { others } else { chosen })
}

fn is_public(subnet: &SubnetFact) -> bool {
    subnet.default_route == DefaultRoute::Internet
}
