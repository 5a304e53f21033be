//! Karpenter, which launches the nodes of pools.

pub(crate) mod huge_pages;
mod interruption;
mod policy;

use serde_json::json;

use super::{Construct, Scope, access, addon, iam, service_account};
use crate::base::Path;
use crate::base::settings::Overlay;
use crate::model::Need;
use crate::model::assembly::StepRole;
use crate::model::cfn::Stack;
use crate::model::cfn::iam::InstanceProfile;
use crate::model::value::{Data, RoleArn};
use crate::resolve::{Addressing, Compute};
use crate::spec::{
    COREDNS, Chart, Cluster, DNS_LABEL, EntryType, FargateProfile, FargateSelector, Identity,
    IpFamily, Karpenter, ManagedBy, Nat, POD_IDENTITY_AGENT, PoolType, Role, RunOn, Trust,
};

pub(crate) const STACK: &str = "karpenter";

pub(crate) const CONTROLLER_ROLE_ID: &str = "ControllerRole";

/// The CRDs that EKS installs for Auto Mode, and keeps at a version of its own.
const AUTO_MODES_CRDS: [&str; 2] = ["nodeclaims.karpenter.sh", "nodepools.karpenter.sh"];

const SERVICE_ACCOUNT: &str = "karpenter";

const SHARED_ROLE: &str = "karpenter-node";

impl Karpenter {
    /// Adds the stack, and returns the controller's role and the queue's name.
    fn add_stack(&self, scope: &mut Scope<'_>) -> (RoleArn, String) {
        let mut stack = scope.stack_named(
            StepRole::Karpenter,
            STACK,
            "Karpenter's roles and interruption queue",
        );
        let (_, node_role) =
            add_node_identity(scope, &mut stack, &self.node_role, SHARED_ROLE, false);
        let (queue_name, queue) = interruption::add(&mut stack, &scope.cluster.name);
        let (identity, namespace) = (self.own_identity(&scope.plan), self.own_namespace());
        let role = Role::new()
            .statements(policy::statements(scope, node_role.clone(), queue))
            .with_fixed_name(scope.cluster, "karpenter");
        let controller = scope.add_role(
            &mut stack,
            CONTROLLER_ROLE_ID,
            &role,
            Trust::pods(identity, namespace, SERVICE_ACCOUNT),
        );
        if identity == Identity::PodIdentity {
            stack.add(
                "ControllerIdentity",
                service_account::association(
                    scope.cluster,
                    namespace,
                    SERVICE_ACCOUNT,
                    controller.arn(),
                ),
            );
        }
        scope.add_stack(stack);
        scope.export("karpenter.nodeRoleArn", node_role);
        scope.export("karpenter.instanceProfile", shared_instance_profile(scope.cluster));
        scope.export("karpenter.queueName", &queue_name);
        (scope.early_arn(&role, &controller), queue_name)
    }

    /// The controller, its role and its queue are the host's owner's.
    fn add_only_node_role(&self, scope: &mut Scope<'_>) {
        let mut stack =
            scope.stack_named(StepRole::Karpenter, STACK, "the role of its pools' nodes");
        let (profile, role) =
            add_node_identity(scope, &mut stack, &self.node_role, SHARED_ROLE, false);
        scope.add_stack(stack);
        scope.export("karpenter.nodeRoleArn", role);
        scope.export("karpenter.instanceProfile", profile);
    }

    fn own_values(&self, scope: &Scope<'_>, role: RoleArn, queue: &str) -> Data {
        let size = json!({"cpu": "1", "memory": "1Gi"});
        let mut values = json!({
            "controller": {"resources": {"requests": size, "limits": size}},
            // The cluster's DNS may be waiting for the very nodes that Karpenter is to launch.
            "dnsPolicy": "Default",
            "serviceAccount": {"name": SERVICE_ACCOUNT},
            "settings": {"clusterName": scope.cluster.name, "interruptionQueue": queue},
        });
        if self.own_identity(&scope.plan) == Identity::Irsa {
            values["serviceAccount"]["annotations"][service_account::ROLE_ANNOTATION] = json!(role);
        }
        if scope.cluster.network.nat == Some(Nat::None) && !scope.plan.network.public_is_used {
            values["settings"]["isolatedVPC"] = json!(true);
        } else if scope.cluster.control_plane.zonal_shift == Some(true) {
            values["settings"]["enableZonalShift"] = json!(true);
        }
        if scope
            .plan
            .pools
            .iter()
            .any(|plan| plan.kind == PoolType::Karpenter && plan.pool.replicas.is_some())
        {
            values["settings"]["featureGates"]["staticCapacity"] = json!(true);
        }
        if scope.plan.pools.iter().any(|plan| huge_pages::mebibytes(plan, scope).is_some()) {
            values["settings"]["featureGates"]["nodeOverlay"] = json!(true);
        }
        let reserved = Addressing::followed(scope.cluster, &scope.facts).reserved_interfaces();
        if reserved > 0 {
            values["settings"]["reservedENIs"] = json!(reserved.to_string());
        }
        if let Some(compute) = Compute::for_karpenter(self, &scope.plan) {
            // The chart's two replicas need two nodes in different zones.
            let is_cramped = match compute {
                Compute::Group(plan) => {
                    plan.group.size.initial() < 2 || plan.launch.subnets.len() < 2
                }
                Compute::Host => scope.plan.hosts_zones < 2,
                _ => false,
            };
            if is_cramped {
                values["replicas"] = json!(1);
            }
            if !compute.tolerations().is_empty() {
                values["tolerations"] = json!(compute.tolerations());
            }
        }
        values.into()
    }

    fn chart(&self, name: &str) -> Chart {
        let repository = self
            .repository
            .as_deref()
            .unwrap_or("oci://public.ecr.aws/karpenter")
            .trim_end_matches('/');
        let version = self.version.trim_start_matches('v');
        let chart = match repository.split_once("://") {
            Some(("oci", _)) => Chart::new(name, format!("{repository}/{name}")).version(version),
            Some(_) => Chart::new(name, name).repository(repository).version(version),
            None => Chart::new(name, format!("{repository}/{name}")),
        };
        chart.namespace(self.own_namespace()).managed_by(self.managed_by)
    }

    /// Only the controller and CoreDNS, so that the rest of their namespaces still runs on nodes.
    /// Another tool's CoreDNS stays where it is.
    fn fargate_profile(&self, cluster: &Cluster) -> FargateProfile {
        let dns = FargateSelector::new("kube-system").labels([DNS_LABEL]);
        FargateProfile::new("karpenter")
            .selectors([FargateSelector::new(self.own_namespace()).labels([Self::POD_LABEL])])
            .selectors((!cluster.host_runs(COREDNS)).then_some(dns))
    }
}

impl Construct for Karpenter {
    fn path(&self) -> Path {
        Path::from("karpenter")
    }

    fn build(&self, scope: &mut Scope<'_>) {
        if !scope.is_slot(self, scope.cluster.karpenter.on()) {
            return;
        }
        if scope.cluster.borrows_karpenter() {
            return self.add_only_node_role(scope);
        }
        let (role, queue) = self.add_stack(scope);
        let step = |name: &str| Need::Step(name.to_owned());
        let mut needs = vec![
            Need::Networking,
            step(STACK),
            step("charts/karpenter-crd"),
            step(&addon::step(POD_IDENTITY_AGENT)),
        ];
        if scope.cluster.network.ip_family == IpFamily::Ipv6 {
            // It reads the IP family off the DNS Service, once, and with none assumes IPv4.
            needs.push(step(&addon::step(COREDNS)));
        }
        if self.run_on == RunOn::Fargate {
            self.fargate_profile(scope.cluster).build(scope);
        }
        let host = Compute::for_karpenter(self, &scope.plan);
        needs.extend(host.and_then(Compute::step).map(Need::Step));
        // The main chart never upgrades its CRDs. Their release could not follow a new namespace.
        let mut definitions = self.chart("karpenter-crd").namespace("kube-system");
        let mut controller = self.chart("karpenter");
        if scope.cluster.auto_mode.is_on() {
            // Removing an earlier release would delete every pool.
            definitions = definitions.managed_by(ManagedBy::External);
            controller.foreign_crds = AUTO_MODES_CRDS.map(str::to_owned).into();
        }
        definitions.install(scope, StepRole::Karpenter, vec![Need::Kubernetes]);
        let values = self.own_values(scope, role, &queue);
        controller.values(values).values(&self.values).install(scope, StepRole::Karpenter, needs);
    }

    fn join(self, cluster: &mut Cluster) {
        cluster.karpenter.overlay(self.into());
    }
}

pub(crate) fn shared_instance_profile(cluster: &Cluster) -> String {
    iam::fixed_name(cluster, SHARED_ROLE)
}

/// Adds a node role with its access entry and an instance profile, and returns the profile's name
/// and the role. With a ready-made profile, the controller needs no right to write to IAM.
pub(crate) fn add_node_identity(
    scope: &mut Scope<'_>,
    stack: &mut Stack,
    role: &Role,
    purpose: &str,
    is_windows: bool,
) -> (String, RoleArn) {
    let kind = if is_windows { EntryType::Ec2Windows } else { EntryType::Ec2Linux };
    let role = role.for_nodes().with_fixed_name(scope.cluster, purpose);
    let (role, _) = access::add_node_role(scope, stack, "NodeRole", &role, kind);
    let name = iam::fixed_name(scope.cluster, purpose);
    stack.add(
        "NodeInstanceProfile",
        InstanceProfile { instance_profile_name: Some(name.clone()), roles: vec![role.name()] },
    );
    (name, role.arn())
}
