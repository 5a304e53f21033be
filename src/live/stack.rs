//! A deployed stack, and what it says of itself.

use anyhow::{Context, Result};
use eksmith_constructs::assembly::{METADATA_KEY, StackRecord, StepRole};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::clients::aws::Aws;
use crate::clients::aws::stacks::DeployedStack;
use crate::json::entries;

/// The resource that a stack holds from before `adopt` imports into it until that is done.
pub const ADOPTION_MARKER: &str = "EksmithAdopting";

#[derive(Clone)]
pub struct Stack {
    pub described: DeployedStack,
    pub role: StepRole,
    /// As it was sent; null while there is none.
    pub template: Json,
}

/// A deployed stack does not state its role, so it is read as a step of the first format is.
pub(super) fn role(stack: &DeployedStack) -> StepRole {
    StepRole::of_stack(stack.step().unwrap_or_default())
}

impl Stack {
    pub async fn read(aws: &Aws, described: DeployedStack) -> Result<Self> {
        let role = role(&described);
        Ok(Self { template: described.template(aws).await?, described, role })
    }

    /// The record in its `Metadata`, which is empty while it has no template.
    pub fn record(&self) -> Result<StackRecord> {
        let record = Option::deserialize(&self.template["Metadata"][METADATA_KEY]);
        record.map(Option::unwrap_or_default).with_context(|| {
            let name = &self.described.name;
            format!(
                "cannot read the record of the stack {name}; a later eksmith may have written it"
            )
        })
    }

    pub fn is_adopting(&self) -> bool {
        self.template["Resources"][ADOPTION_MARKER].is_object()
    }

    /// Whether it has a resource of this type.
    pub fn holds(&self, kind: &str) -> bool {
        entries(&self.template["Resources"]).any(|(_, resource)| resource["Type"] == kind)
    }
}
