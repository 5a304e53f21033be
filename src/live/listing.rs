//! The stacks that eksmith made, known by their tags and never by their names.

use std::collections::BTreeMap;

use anyhow::Result;
use eksmith_constructs::assembly::StepRole;

use super::stack;
use super::tags::Settings;
use crate::clients::aws::Aws;
use crate::clients::aws::stacks::{self, DeployedStack};

/// The stacks of one cluster, as one call describes them.
#[derive(Default)]
pub struct Listing {
    pub name: String,
    /// By step.
    pub stacks: BTreeMap<String, DeployedStack>,
}

impl Listing {
    /// Every cluster that has a stack in the region, by name.
    pub async fn all(aws: &Aws) -> Result<BTreeMap<String, Self>> {
        let mut clusters = BTreeMap::<_, Self>::new();
        for stack in stacks::all(aws).await? {
            if let (Some(cluster), Some(step)) = (stack.cluster(), stack.step()) {
                let listing = clusters.entry(cluster.to_owned()).or_default();
                listing.name = cluster.to_owned();
                listing.stacks.insert(step.to_owned(), stack);
            }
        }
        Ok(clusters)
    }

    pub async fn of(aws: &Aws, name: &str) -> Result<Self> {
        let found = Self::all(aws).await?.remove(name);
        Ok(found.unwrap_or_else(|| Self { name: name.to_owned(), ..Self::default() }))
    }

    pub fn has(&self, role: &StepRole) -> bool {
        self.stacks.values().any(|it| stack::role(it) == *role)
    }

    /// The stacks that have this role, each with its step.
    pub fn having(self, role: StepRole) -> impl Iterator<Item = (String, DeployedStack)> {
        self.stacks.into_iter().filter(move |(_, it)| stack::role(it) == role)
    }

    pub fn settings(&self) -> Settings {
        Settings::read(self.stacks.values())
    }
}
