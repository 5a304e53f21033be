//! Where the access entries of a deployed cluster are.

use std::collections::BTreeMap;

use anyhow::Result;
use eksmith_constructs::assembly::{ACCESS_STEP, StepRole};

use crate::clients::aws::Aws;
use crate::json::entries;
use crate::live::Listing;

/// The logical ids of the entries in each stack. The first stack is listed even if it is absent.
pub async fn stacks(aws: &Aws, cluster: &str) -> Result<BTreeMap<String, Vec<String>>> {
    let mut held = BTreeMap::from([(ACCESS_STEP.to_owned(), Vec::new())]);
    for (step, stack) in Listing::of(aws, cluster).await?.having(StepRole::Access) {
        let template = stack.template(aws).await?;
        held.insert(step, entries(&template["Resources"]).map(|(id, _)| id.clone()).collect());
    }
    Ok(held)
}
