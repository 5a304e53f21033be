//! Writes what `diff` knows of resource types: what cannot change in place, and what holds data.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

/// Where regions' schemas differ, this one's is taken.
const FIRST_REGION: &str = "us-west-2.json";

/// cfn-lint's list lacks such types as `AWS::ECR::Repository`, whose names say what they are.
const STORE_ENDINGS: [&str; 10] = [
    "::Table",
    "Bucket",
    "DBCluster",
    "DataStore",
    "Database",
    "FileSystem",
    "Repository",
    "Snapshot",
    "Vault",
    "Volume",
];

/// Regenerate the create-only properties and the stateful types from the data that cfn-lint ships
#[derive(clap::Args)]
pub struct CreateOnly {
    /// The folder of the installed Python package `cfnlint`
    cfnlint: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Schema {
    create_only_properties: BTreeSet<String>,
    conditional_create_only_properties: BTreeSet<String>,
    primary_identifier: BTreeSet<String>,
    replacement_strategy: String,
    handlers: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Stateful {
    resource_types: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Version {
    pub schema_date: String,
}

impl CreateOnly {
    pub fn run(self) -> Result<()> {
        let schemas = self.cfnlint.join("data/schemas");
        let providers = schemas.join("providers");
        let mut regions = BTreeSet::new();
        for entry in fs::read_dir(&providers).with_context(|| providers.display().to_string())? {
            regions.insert(entry?.path());
        }
        regions.retain(|path| path.extension().is_some_and(|ending| ending == "json"));
        let mut digests = BTreeMap::<String, String>::new();
        for region in regions.into_iter().chain([providers.join(FIRST_REGION)]) {
            digests.append(&mut read(&region)?);
        }

        let Version { schema_date } = read(&schemas.join("version.json"))?;
        let mut table = format!(
            "# Written by `cargo xtask create-only` from CloudFormation's resource schemas of\n\
             # {schema_date:.10}, as cfn-lint ships them. Each line has a type, then its create-only,\n\
             # conditionally create-only and naming properties, with `;` between the three lists.\n"
        );
        for (kind, digest) in &digests {
            let schema: Schema = read(&schemas.join(format!("resources/{digest}.json")))?;
            writeln!(table, "{kind} {}", schema.columns(kind).join(";"))?;
        }
        crate::write("constructs/src/diff/create_only.txt", &table)?;
        self.write_stateful(digests.into_keys())
    }

    fn write_stateful(&self, kinds: impl Iterator<Item = String>) -> Result<()> {
        let Stateful { resource_types } =
            read(&self.cfnlint.join("data/AdditionalSpecs/StatefulResources.json"))?;
        let named = kinds.filter(|kind| STORE_ENDINGS.iter().any(|end| kind.ends_with(end)));
        let mut list = "# Written by `cargo xtask create-only`: cfn-lint's stateful resource types, and each\n\
                        # other type of CloudFormation's schemas that is named as a store is.\n"
            .to_owned();
        for kind in resource_types.into_keys().chain(named).collect::<BTreeSet<_>>() {
            writeln!(list, "{kind}")?;
        }
        crate::write("constructs/src/diff/consent/stateful.txt", &list)
    }
}

impl Schema {
    fn columns(&self, kind: &str) -> [String; 3] {
        let can_update = self.handlers.is_empty() || self.handlers.contains_key("update");
        [
            if can_update { list(&self.create_only_properties) } else { "*".to_owned() },
            list(&self.conditional_create_only_properties),
            list(&self.name(kind)),
        ]
    }

    /// The properties whose values a replacement cannot share with the resource that it replaces.
    fn name(&self, kind: &str) -> BTreeSet<String> {
        if self.replacement_strategy == "delete_then_create" {
            return BTreeSet::new();
        }
        if self.primary_identifier.is_subset(&self.create_only_properties) {
            return self.primary_identifier.clone();
        }
        let own = format!("/properties/{}Name", kind.rsplit("::").next().unwrap_or(kind));
        self.create_only_properties.get(&own).cloned().into_iter().collect()
    }
}

fn list(pointers: &BTreeSet<String>) -> String {
    let places = pointers.iter().map(|pointer| pointer.replace("/properties/", "/"));
    places.map(|place| place.trim_start_matches('/').to_owned()).collect::<Vec<_>>().join(" ")
}

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let parse = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
    parse().with_context(|| format!("cannot read {}", path.display()))
}
