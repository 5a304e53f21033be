//! What CloudFormation's schemas say of each resource type.

use serde::{Deserialize, Serialize};

use super::Table;
use crate::model::schema::Schema;

/// `cargo xtask resource-types` writes it; its first lines state its source and date.
const RESOURCE_TYPES: Table = Table(include_str!("resource_types.txt"));

/// `cargo xtask absent-types` writes it.
const ABSENT_TYPES: Table = Table(include_str!("absent_types.txt"));

/// A CloudFormation resource type.
///
/// A place is a path of property names with `/` between them, and `*` for the items of a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceType {
    /// The places whose values identify a resource, in the order that Cloud Control joins them.
    pub primary_identifier: Vec<String>,
    /// The places that can be set, but never read back.
    pub write_only: Vec<String>,
    /// Whether it has a read handler, without which Cloud Control cannot describe a resource.
    pub readable: bool,
    /// What `Fn::GetAtt` gives. A `*` stands for any text.
    pub attributes: Vec<String>,
    /// The shape of its `Properties`.
    pub properties: Schema,
}

/// The type called `name`, unless it is newer than this release, private or does not exist.
pub fn resource_type(name: &str) -> Option<ResourceType> {
    serde_json::from_str(RESOURCE_TYPES.get(name)?).ok()
}

/// The name of every resource type in the catalogue, sorted.
pub fn resource_type_names() -> impl Iterator<Item = &'static str> {
    RESOURCE_TYPES.keys()
}

/// Those of the types that eksmith emits which `region` is known to lack.
pub(crate) fn absent_types(region: &str) -> impl Iterator<Item = &'static str> {
    ABSENT_TYPES.get(region).unwrap_or_default().split_whitespace()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_in_the_table_is_read() {
        assert!(resource_type_names().count() > 1500);
        for name in resource_type_names() {
            assert!(resource_type(name).is_some(), "{name}");
        }
    }

    #[test]
    fn a_type_says_how_to_find_and_compare_a_resource() {
        let addon = resource_type("AWS::EKS::Addon").unwrap();
        assert_eq!(addon.primary_identifier, ["ClusterName", "AddonName"]);
        assert!(addon.readable && addon.write_only.contains(&"ResolveConflicts".to_owned()));
        assert!(!resource_type("AWS::CloudFormation::WaitConditionHandle").unwrap().readable);

        let bucket = resource_type("AWS::S3::Bucket").unwrap();
        assert!(bucket.write_only.contains(&"LifecycleConfiguration/Rules/*/Transition".into()));
    }
}
