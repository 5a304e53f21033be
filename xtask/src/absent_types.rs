//! Writes which of the resource types that eksmith emits each region lacks.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use eksmith_constructs::catalogue::resource_type_names;
use serde::de::IgnoredAny;

use crate::create_only::{Version, read};

/// The folders of `constructs/src` that name a type to emit it.
const EMITTERS: [&str; 3] = ["model/cfn", "platform", "render"];

/// Regenerate the types that each region lacks from the schemas that cfn-lint ships
#[derive(clap::Args)]
pub struct AbsentTypes {
    /// The folder of the installed Python package `cfnlint`
    cfnlint: PathBuf,
}

impl AbsentTypes {
    pub fn run(self) -> Result<()> {
        let mut sources = String::new();
        for folder in EMITTERS {
            gather(&crate::in_repository("constructs/src").join(folder), &mut sources)?;
        }
        let is_emitted = |kind: &&str| sources.contains(&format!("\"{kind}\""));
        let emitted = Vec::from_iter(resource_type_names().filter(is_emitted));

        let schemas = self.cfnlint.join("data/schemas");
        let Version { schema_date } = read(&schemas.join("version.json"))?;
        let mut table = format!(
            "# Written by `cargo xtask absent-types` from CloudFormation's resource schemas of\n\
             # {schema_date:.10}, as cfn-lint ships them. Each line has a region, and those of the types\n\
             # that eksmith emits which have no schema there.\n"
        );
        for file in entries(&schemas.join("providers"))? {
            let name = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".json"));
            // The types of the serverless transform are listed as if it were a region.
            let Some(region) = name.filter(|name| name.contains('-')) else { continue };
            let offered: BTreeMap<String, IgnoredAny> = read(&file)?;
            let absent = emitted.iter().copied().filter(|kind| !offered.contains_key(*kind));
            let absent = Vec::from_iter(absent).join(" ");
            if !absent.is_empty() {
                writeln!(table, "{region} {absent}")?;
            }
        }
        crate::write("constructs/src/model/catalogue/absent_types.txt", &table)
    }
}

fn entries(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let listing = fs::read_dir(folder).with_context(|| folder.display().to_string())?;
    listing.map(|entry| Ok(entry?.path())).collect()
}

fn gather(folder: &Path, sources: &mut String) -> Result<()> {
    for path in entries(folder)? {
        if path.is_dir() {
            gather(&path, sources)?;
        } else {
            sources.push_str(&fs::read_to_string(path)?);
        }
    }
    Ok(())
}
