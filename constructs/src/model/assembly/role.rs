//! What a step is for, and what it gives the rest of the cluster.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize, Serializer};

use crate::base::settings::choices;

/// The part of a cluster that a step belongs to. Several steps may share one: a group has its
/// stack, and the steps that roll, await and verify its nodes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum StepRole {
    /// The VPC, its subnets and its route tables.
    Network,
    /// NAT gateways and VPC endpoints.
    Egress,
    /// The control plane, its role, its key and its logs.
    ControlPlane,
    /// Access entries, and what else lets people and pods in.
    Access,
    /// OpenID Connect providers.
    IdentityProviders,
    /// The role of hybrid nodes, its access, and the routes to them.
    HybridNodes,
    /// The EKS capability of this name: its stack, and its role bindings.
    Capability(String),
    /// The node group of this name.
    Nodes(String),
    /// The pool of this name: its stack, and its objects.
    Pool(String),
    /// The add-on of this name.
    Addon(String),
    /// The service account with this `NAMESPACE/NAME`: its role, and its object.
    Account(String),
    /// Karpenter's stack and its charts.
    Karpenter,
    /// The role that Auto Mode's pools share.
    AutoMode,
    /// What lets Karpenter and Auto Mode use the keys that the same deploy makes.
    PoolKeys,
    /// Fargate profiles.
    Fargate,
    /// The config's raw `resources`.
    Resources,
    /// The stack of a construct of the user's.
    Construct,
    /// The stack of the store with this name, which outlives its construct and the cluster.
    Store(String),
    /// A manifest of the user's.
    Manifest,
    /// A chart of the user's.
    Chart,
    /// The chart of a device plugin.
    DevicePlugin,
}

choices! {
    /// Something that other steps wait for. A chart or a manifest waits for all that the cluster
    /// has, or only for those listed before one that it provides itself.
    enum Capability {
        /// The Kubernetes API, and access to it.
        KubernetesApi = "kubernetesApi",
        /// A way from private subnets to AWS's services.
        Egress = "egress",
        /// Service accounts, and their roles.
        ServiceAccounts = "serviceAccounts",
        /// Addresses for pods: a CNI.
        PodNetwork = "podNetwork",
        /// Routing to Services, as by kube-proxy.
        ServiceProxy = "serviceProxy",
        /// Credentials for pods, from the Pod Identity agent.
        PodIdentity = "podIdentity",
        /// The first place for a pod to run, and Fargate.
        Compute = "compute",
        /// Pools, which launch nodes for pods that have none.
        Pools = "pools",
        /// The cluster's DNS.
        Dns = "dns",
        /// Persistent volumes: a storage driver.
        Volumes = "volumes",
        /// Load balancers for Services and Ingresses.
        LoadBalancers = "loadBalancers",
        /// The controllers that EKS runs as `capabilities`, and their kinds of object.
        Controllers = "controllers",
    }
}

impl Serialize for Capability {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl StepRole {
    /// What its stack or its direct call provides.
    pub(crate) fn provided_in_aws(&self) -> BTreeSet<Capability> {
        BTreeSet::from_iter(match self {
            Self::ControlPlane | Self::Access => Some(Capability::KubernetesApi),
            Self::Egress => Some(Capability::Egress),
            Self::Capability(_) => Some(Capability::Controllers),
            Self::Account(_) => Some(Capability::ServiceAccounts),
            Self::Fargate => Some(Capability::Compute),
            Self::Addon(addon) => Capability::of_addon(addon),
            _ => None,
        })
    }

    /// What its Kubernetes objects provide.
    pub(crate) fn provided_in_cluster(&self) -> BTreeSet<Capability> {
        BTreeSet::from_iter(match self {
            Self::Account(_) => Some(Capability::ServiceAccounts),
            Self::Pool(_) => Some(Capability::Pools),
            _ => None,
        })
    }
}

impl Capability {
    pub(crate) fn of_addon(addon: &str) -> Option<Self> {
        match addon {
            "vpc-cni" => Some(Self::PodNetwork),
            "kube-proxy" => Some(Self::ServiceProxy),
            "eks-pod-identity-agent" => Some(Self::PodIdentity),
            "coredns" => Some(Self::Dns),
            "aws-ebs-csi-driver"
            | "aws-efs-csi-driver"
            | "aws-fsx-csi-driver"
            | "aws-mountpoint-s3-csi-driver" => Some(Self::Volumes),
            _ => None,
        }
    }
}
