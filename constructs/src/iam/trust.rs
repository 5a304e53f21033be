use serde_json::{Value as Json, json};

use super::Statement;
use crate::cfn::function;
use crate::cfn::iam::PolicyDocument;
use crate::settings::choices;
use crate::value::{Expr, Text, with_holes};
use crate::{access, control_plane};

choices! {
    /// How a pod gets its service account's role.
    enum Identity {
        /// EKS Pod Identity, through an agent on each node. It does not work on Fargate.
        PodIdentity = "podIdentity",
        /// IAM roles for service accounts, through the cluster's OIDC provider.
        Irsa = "irsa",
    }
}

/// Who may assume a role.
#[derive(Clone, Debug, PartialEq)]
pub struct Trust(pub(crate) Trusted);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Trusted {
    Service(String),
    ControlPlane,
    Fargate { cluster: String },
    PodIdentity,
    Irsa { namespace: String, service_account: String },
}

impl Trust {
    /// An AWS service, such as `scheduler.amazonaws.com`.
    pub fn service(principal: impl Into<String>) -> Self {
        Self(Trusted::Service(principal.into()))
    }

    /// The pods of a service account.
    pub fn pods(identity: Identity, namespace: &str, service_account: &str) -> Self {
        Self(match identity {
            Identity::PodIdentity => Trusted::PodIdentity,
            Identity::Irsa => Trusted::Irsa {
                namespace: namespace.to_owned(),
                service_account: service_account.to_owned(),
            },
        })
    }

    pub(crate) fn control_plane() -> Self {
        Self(Trusted::ControlPlane)
    }

    pub(crate) fn fargate(cluster: &str) -> Self {
        Self(Trusted::Fargate { cluster: cluster.to_owned() })
    }

    pub(crate) fn identity(&self) -> Option<Identity> {
        match self.0 {
            Trusted::PodIdentity => Some(Identity::PodIdentity),
            Trusted::Irsa { .. } => Some(Identity::Irsa),
            _ => None,
        }
    }

    pub(super) fn document(&self) -> Json {
        let service = |principal: &str, actions| {
            Statement::allow_in("sts", actions).by(json!({"Service": principal}))
        };
        let statement = match &self.0 {
            Trusted::Service(principal) => service(principal, "AssumeRole"),
            // Auto Mode tags its sessions, and can be turned on at any time.
            Trusted::ControlPlane => service("eks.amazonaws.com", "AssumeRole TagSession"),
            Trusted::PodIdentity => service("pods.eks.amazonaws.com", "AssumeRole TagSession"),
            Trusted::Fargate { cluster } => {
                let profiles: Text = function::local(
                    "arn:{partition}:eks:{region}:{account}:fargateprofile/",
                    &format!("{cluster}/*"),
                );
                service("eks-fargate-pods.amazonaws.com", "AssumeRole").when(
                    "ArnLike",
                    "aws:SourceArn",
                    profiles,
                )
            }
            Trusted::Irsa { namespace, service_account } => {
                return web_identity(namespace, service_account).to_json();
            }
        };
        json!(PolicyDocument::new([statement]))
    }
}

/// The issuer is part of two keys, and an intrinsic cannot be a key; so this policy is JSON text.
fn web_identity(namespace: &str, service_account: &str) -> Expr {
    let issuer = function::piece(control_plane::oidc_issuer(), "https://", 1).expr;
    with_holes(&[access::oidc_provider_arn().expr, issuer.clone(), issuer], |holes| {
        let statement = Statement::allow(["sts:AssumeRoleWithWebIdentity"])
            .by(json!({"Federated": holes[0]}))
            .when("StringEquals", format!("{}:aud", holes[1]), "sts.amazonaws.com")
            .when(
                "StringEquals",
                format!("{}:sub", holes[2]),
                format!("system:serviceaccount:{namespace}:{service_account}"),
            );
        format!("{:#}\n", json!(PolicyDocument::new([statement])))
    })
}
