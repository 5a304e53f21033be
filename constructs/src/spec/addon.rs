//! EKS add-ons.

use super::{Cluster, Identity, Role, known_addons};
use crate::base::settings::{Map, Named, Switch, settings};
use crate::model::value::Data;

pub(crate) const VPC_CNI: &str = "vpc-cni";

pub(crate) const CERT_MANAGER: &str = "cert-manager";

pub(crate) const COREDNS: &str = "coredns";

pub(crate) const POD_IDENTITY_AGENT: &str = "eks-pod-identity-agent";

pub(crate) const KUBE_PROXY: &str = "kube-proxy";

pub(crate) const DNS_LABEL: (&str, &str) = ("k8s-app", "kube-dns");

/// A node is not Ready without these. Any other add-on stays degraded until there is a node.
pub(crate) const BEFORE_NODES: [&str; 3] = [VPC_CNI, KUBE_PROXY, POD_IDENTITY_AGENT];

settings! {
    /// Software that EKS installs and upgrades.
    #[derive(Default)]
    #[serde(default)]
    struct Addon {
        #[serde(skip)]
        name: String,
        #[serde(skip)]
        is_off: bool,
        #[serde(skip)]
        has_exact_role: bool,
        /// Its version, such as `v1.20.4-eksbuild.1`. Left out, the one that EKS recommends when it
        /// is locked.
        version: Option<String>,
        /// Its configuration, merged deeply over eksmith's own.
        configuration: Data,
        /// A role for its pods. A new one also gets the permissions that the add-on is known to need.
        /// Left out, the EBS, EFS and FSx drivers, the CloudWatch and network flow agents, the Private
        /// CA connector and external-dns get such a role, and the rest get none.
        role: Option<Role>,
        /// How its pods get that role. Left out, by Pod Identity; where a Fargate profile takes its
        /// whole namespace, by IRSA.
        identity: Option<Identity>,
        /// The service account that takes the role, as `NAMESPACE/NAME`. Left out, it is known for
        /// AWS's common add-ons.
        service_account: Option<String>,
        /// The namespace that it is installed in. It cannot change later. Left out, its usual one.
        namespace: Option<String>,
        /// Leaves its software running, unmanaged, when it is removed. Left out, that goes too.
        preserve: bool,
        /// Tags for it and its role, besides the cluster's.
        tags: Map<String>,
    }
}

impl Addon {
    /// The add-on with this name, such as `aws-ebs-csi-driver`.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Turns off one of the core add-ons, which are otherwise on where needed.
    pub fn off(name: impl Into<String>) -> Self {
        Self { is_off: true, ..Self::new(name) }
    }

    /// The namespace and name of the account that takes its role, if they are known.
    pub(crate) fn account(&self) -> Option<(&str, &str)> {
        let known = known_addons::find(&self.name).map(|known| known.service_account);
        let (usual, name) = self.service_account.as_deref().or(known)?.split_once('/')?;
        let moved = self.namespace.as_deref().filter(|_| self.service_account.is_none());
        Some((moved.unwrap_or(usual), name))
    }

    /// Its role, with the permissions that it is known to need.
    pub(crate) fn full_role(&self) -> Option<Role> {
        let known = known_addons::find(&self.name);
        let role = self
            .role
            .clone()
            .or_else(|| known.is_some_and(|known| known.needs_role).then(Role::new))?;
        Some(if role.arn.is_some() || self.has_exact_role {
            role
        } else {
            role.on_top_of(Role::new().presets(known.and_then(|known| known.preset)))
        })
    }

    /// Whether it is the VPC CNI, and leaves nodes without a network until a chart or a manifest
    /// brings another CNI or an `ENIConfig`.
    pub(crate) fn leaves_network_to_others(&self) -> bool {
        (self.name == VPC_CNI && self.is_off)
            || (self.is_cni_with("AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG")
                && self.configuration.0["eniConfig"]["create"] != true)
    }

    /// Whether it is the VPC CNI, with this variable of its environment on.
    pub(crate) fn is_cni_with(&self, variable: &str) -> bool {
        self.name == VPC_CNI && self.configuration.is_on(&format!("/env/{variable}"))
    }
}

impl Cluster {
    /// The VPC CNI's settings, which nodes and their roles need before the add-ons are built.
    pub(crate) fn cni(&self) -> Option<&Addon> {
        let added = self.constructs.0.iter().filter_map(|it| it.downcast_ref::<Addon>());
        self.addons.0.iter().chain(added).find(|addon| addon.name == VPC_CNI)
    }
}

impl Named for Addon {
    type Entry = Option<Switch<Self>>;

    fn from_entry(name: String, entry: Self::Entry) -> Self {
        match entry {
            Some(Switch::On(addon)) => Self { name, ..addon },
            Some(Switch::Off) => Self::off(name),
            Some(Switch::Unset) | None => Self::new(name),
        }
    }
}

/// The names of the core add-ons, and of others that many clusters have.
pub(crate) fn well_known() -> impl Iterator<Item = &'static str> {
    BEFORE_NODES.into_iter().chain([COREDNS, "metrics-server"]).chain(known_addons::names())
}
