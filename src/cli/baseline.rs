//! What `diff` and `approve` compare a cluster with.

use std::path::PathBuf;

use anyhow::Result;
use eksmith::project::folder;
use eksmith_constructs::assembly::Assembly;
use eksmith_constructs::diff::{self, Diff, Observed};
use eksmith_constructs::usage::Sides;

use crate::report::drift::Drift;
use crate::source::Source;
use crate::source::approvals::{Approval, granted};

#[derive(clap::Args)]
#[group(skip)]
pub struct Baseline {
    /// Compare with a folder that `synth` wrote, not with what is deployed
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub against: Option<PathBuf>,

    /// Compare with a git revision, not with what is deployed
    #[arg(long, value_name = "GIT_REV", conflicts_with = "against")]
    pub base: Option<String>,

    #[cfg(feature = "deploy")]
    #[command(flatten)]
    aws: crate::clients::aws::AwsArgs,
}

/// How a cluster differs from its baseline.
pub struct Compared {
    pub diff: Diff,
    /// Only a comparison with what is deployed has it.
    pub drift: Option<Drift>,
    /// Whether either side lacks facts.
    pub lacks_facts: bool,
    /// The values of `--allow-delete` that approvals give.
    pub approved: Vec<String>,
}

impl Baseline {
    pub fn is_live(&self) -> bool {
        self.against.is_none() && self.base.is_none()
    }

    /// The approvals of `source` that did not go with an earlier change.
    pub fn approvals(&self, source: &Source) -> Result<Vec<Approval>> {
        self.base.as_ref().map_or_else(|| source.approvals(), |it| source.approvals_since(it))
    }

    /// Compares `wanted` with it. A store is deleted only if `approvals` or `named` name it.
    pub fn compare(
        &self,
        source: &Source,
        wanted: &Assembly,
        approvals: Vec<Approval>,
        named: &[String],
    ) -> Result<Compared> {
        let earlier = match (&self.against, &self.base) {
            (Some(earlier), _) => Some(folder::read(earlier)?),
            (None, Some(revision)) => Some(source.assembly_at(revision)?),
            (None, None) => None,
        };
        let mut compared = match &earlier {
            Some(earlier) => {
                let mut lock = source.lock_for(wanted)?;
                let approved = granted(&approvals, wanted);
                let mut observed = Observed::by_lock(&lock, earlier);
                observed.agreed = [named, &approved].concat();
                let mut diff = diff::compare_deployed(earlier, wanted, &observed);
                let sides = Sides::of(&diff, earlier, wanted, &lock);
                if let Some(revision) = &self.base
                    && !sides.before.lacking(&lock.prices).is_empty()
                {
                    lock.prices.fall_back_on(source.prices_at(revision));
                }
                sides.weigh(&mut diff, &lock.prices);
                Compared { diff, drift: None, lacks_facts: !earlier.missing.is_empty(), approved }
            }
            #[cfg(feature = "deploy")]
            None => super::block_on(self.compare_with_deployed(source, wanted, approvals, named))?,
            #[cfg(not(feature = "deploy"))]
            None => {
                return Err(super::needs_deploy_feature(
                    "a comparison without `--against` or `--base`",
                ));
            }
        };
        compared.lacks_facts |= !wanted.missing.is_empty();
        source.locate(&mut compared.diff.refusals);
        source.locate(&mut compared.diff.warnings);
        Ok(compared)
    }

    #[cfg(feature = "deploy")]
    async fn compare_with_deployed(
        &self,
        source: &Source,
        wanted: &Assembly,
        approvals: Vec<Approval>,
        named: &[String],
    ) -> Result<Compared> {
        use crate::ops::deploy::{deployed::Deployed, request::Request};
        use crate::ops::session::Session;
        let limit = std::time::Duration::from_secs(600);
        let session = Session::open(&self.aws, &wanted.cluster, source.folder(), limit).await?;
        let mut deployed = Deployed::read(&session, wanted).await?;
        deployed.check_name_is_free()?;
        let mut request = Request { allow_delete: named.to_vec(), approvals, ..Request::default() };
        let wanted = &mut wanted.clone();
        let (mut diff, approved) = deployed.compare(&session, wanted, &mut request).await?;
        let collisions = deployed.collisions(&session, wanted, &diff).await?;
        diff.refusals.extend(collisions);
        deployed.weigh(&session, &mut diff, wanted, &source.lock_for(wanted)?).await?;
        Ok(Compared { diff, drift: Some(deployed.survey.report()), lacks_facts: false, approved })
    }
}
