//! IAM roles, and who may assume them.

pub(crate) mod auto_mode_tags;
pub(crate) mod cni;
mod load_balancer;
mod presets;
mod trust;
pub(crate) mod volume_keys;

use super::Scope;
use crate::base::names;
use crate::model::cfn::iam::{self, Policy, PolicyDocument};
use crate::model::cfn::{Stack, function};
use crate::model::value::{Data, PolicyArn, RoleArn, Text};
use crate::resolve::RolePlan;
use crate::spec::{Cluster, Preset, Role, Trust};

impl Role {
    /// This role with what every node of its kind needs.
    pub(crate) fn for_nodes(&self) -> Self {
        let base = Self::new()
            .managed_policies(["AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly"]);
        self.on_top_of(base.presets([Preset::VpcCni]))
    }

    /// This role under a name that is known before it is made, unless it has one.
    pub(crate) fn with_fixed_name(mut self, cluster: &Cluster, purpose: &str) -> Self {
        if self.arn.is_none() {
            self.name.get_or_insert_with(|| fixed_name(cluster, purpose));
        }
        self
    }
}

/// A name that no other cluster or purpose shares. It holds the region, as IAM is global.
pub(crate) fn fixed_name(cluster: &Cluster, purpose: &str) -> String {
    let (name, region) = (&cluster.name, &cluster.region);
    let hash = names::short_hash(&format!("{name}/{region}/{purpose}"));
    let readable = format!("eksmith-{name}-{region}-{purpose}")
        .replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    format!("{}-{hash}", readable.get(..55).unwrap_or(&readable).trim_end_matches('-'))
}

/// A role that other resources can use.
#[derive(Clone, Debug)]
pub struct RoleHandle {
    arn: RoleArn,
    name: Text,
}

impl RoleHandle {
    /// Its ARN.
    pub fn arn(&self) -> RoleArn {
        self.arn.clone()
    }

    /// Its name.
    pub fn name(&self) -> Text {
        self.name.clone()
    }
}

impl Scope<'_> {
    /// Adds a role to `stack`, with the cluster's permissions boundary and tags. An existing role
    /// is only referred to.
    pub fn add_role(
        &mut self,
        stack: &mut Stack,
        logical_id: &str,
        role: &Role,
        trust: Trust,
    ) -> RoleHandle {
        let handle = match (&role.arn, role.existing_name()) {
            (Some(arn), Some(name)) => RoleHandle { arn: arn.as_str().into(), name: name.into() },
            _ => {
                let made = stack.add_lazily(logical_id, self.role_resource(role, &trust));
                RoleHandle { arn: made.arn(), name: made.reference() }
            }
        };
        let custom_id = stack.is_custom().then(|| logical_id.to_owned());
        let plan = self.place(RolePlan { role: role.clone(), trust, custom_id });
        self.plan.roles.push(plan);
        handle
    }

    /// The ARN of a role as a literal, where that can be known, so that a manifest that holds it
    /// also suits GitOps.
    pub(crate) fn early_arn(&self, role: &Role, handle: &RoleHandle) -> RoleArn {
        let account = self.cluster.account.as_ref().or(self.facts.used.account.as_ref());
        match (&role.arn, &role.name, account) {
            (None, Some(name), Some(account)) => {
                format!("arn:{}:iam::{account}:role/{name}", self.partition.name).into()
            }
            _ => handle.arn(),
        }
    }

    fn role_resource(&self, role: &Role, trust: &Trust) -> iam::Role {
        let mut managed = role.managed_policies.clone();
        let mut policies = Vec::new();
        for preset in role.presets.iter().collect::<std::collections::BTreeSet<_>>() {
            let permissions = preset.permissions(self);
            managed.extend(permissions.managed.iter().map(|name| PolicyArn::from(*name)));
            if !permissions.statements.is_empty() {
                policies.push(policy(preset.as_str(), PolicyDocument::new(permissions.statements)));
            }
        }
        if !role.statements.is_empty() {
            let statements = role.statements.iter().cloned().map(Data::with_pieces_joined);
            policies.push(policy("statements", PolicyDocument::new(statements)));
        }
        let mut managed_policy_arns = Vec::new();
        for arn in managed.into_iter().map(|policy| self.policy_arn(policy)) {
            if !managed_policy_arns.contains(&arn) {
                managed_policy_arns.push(arn);
            }
        }
        iam::Role {
            role_name: role.name.clone(),
            assume_role_policy_document: trust.document(self),
            permissions_boundary: role
                .permissions_boundary
                .clone()
                .or_else(|| self.cluster.permissions_boundary.clone()),
            managed_policy_arns,
            policies,
        }
    }

    /// One spelling for each of AWS's own policies, as IAM refuses the same one twice.
    fn policy_arn(&self, policy: PolicyArn) -> PolicyArn {
        let own_prefix = format!("arn:{}:iam::aws:policy/", self.partition.name);
        match policy.as_literal().map(|text| text.strip_prefix(&own_prefix).unwrap_or(text)) {
            Some(name) if !name.starts_with("arn:") => {
                PolicyArn::new(function::local("arn:{partition}:iam::aws:policy/", name).expr)
            }
            _ => policy,
        }
    }
}

fn policy(name: &str, policy_document: PolicyDocument) -> Policy {
    Policy { policy_name: name.to_owned(), policy_document }
}
