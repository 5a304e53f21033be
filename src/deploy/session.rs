//! What all the steps of one command share.

use std::time::Duration;

use anyhow::{Result, anyhow};
use eksmith_constructs::assembly::Identity;
use tokio::sync::OnceCell;

use super::group::Census;
use super::stack::Stacks;
use crate::aws::{Aws, AwsArgs};
use crate::kube::{Kube, Unreachable};

/// How long a new endpoint's name and a new access entry get to take effect.
const PATIENCE: Duration = Duration::from_secs(120);

/// One command's way to one cluster.
pub struct Session {
    pub aws: Aws,
    pub cluster: String,
    /// How long any one wait may last.
    pub limit: Duration,
    pub stacks: Stacks,
    pub(super) census: Census,
    kube: OnceCell<Result<Kube>>,
}

impl Session {
    pub fn new(aws: Aws, cluster: &str, limit: Duration) -> Self {
        let (stacks, cluster) = (Stacks::new(&aws, limit), cluster.to_owned());
        Self { aws, cluster, limit, stacks, census: Census::default(), kube: OnceCell::new() }
    }

    /// Refuses credentials of any account but the cluster's.
    pub async fn open(access: &AwsArgs, cluster: &Identity, limit: Duration) -> Result<Self> {
        let aws = access.connect(&cluster.region, cluster.direct_api.as_ref()).await?;
        aws.require_account(cluster.account.as_deref()).await?;
        Ok(Self::new(aws, &cluster.name, limit))
    }

    /// Connects on first use. A failure is remembered, so that it is waited for only once.
    pub async fn kube(&self) -> Result<&Kube> {
        let connect = async || {
            let kube = Kube::connect(&self.aws, &self.cluster, self.limit.min(PATIENCE)).await?;
            kube.ok_or_else(|| anyhow!("EKS has no active cluster called {}", self.cluster))
        };
        self.kube.get_or_init(connect).await.as_ref().map_err(|error| {
            match error.downcast_ref::<Unreachable>() {
                Some(unreachable) => unreachable.clone().into(),
                None => anyhow!("{error:#}"),
            }
        })
    }
}
