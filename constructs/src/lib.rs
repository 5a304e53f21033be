//! The constructs of eksmith: pure, offline synthesis of Amazon EKS clusters.
//!
//! Programs use these through the `eksmith` crate, whose API is the one that stays stable.

// The layers, each of which imports only from those above it.

mod base;

mod model;

pub mod diff;

mod spec;

pub mod usage;

mod resolve;

mod render;

mod platform;

mod link;

pub mod rules;

mod synth;

pub mod config;

pub use api::*;
pub use base::{Files, Segment, names, version, yaml};
pub use model::cfn::Properties;
pub use model::{Synthesis, assembly, catalogue, lock, schema};
pub use render::node_group::PlainSetting;
pub use spec::known_addons::account_needing_a_role;

/// All that a program describes a cluster, or writes a construct, with.
pub mod api {
    pub use crate::base::settings::{Duration, Gib, Switch};
    pub use crate::base::{Diagnostic, Path, Severity};
    pub use crate::model::assembly::{Capability, STORE_LABEL};
    pub use crate::model::cfn::{
        DeletionPolicy, Handle, IntoResource, RawResource, Resource, Stack, Tagging,
    };
    pub use crate::model::lock::FileSystemFact;
    pub use crate::model::value::{
        Header, ImageId, KeyArn, Kind, PolicyArn, RoleArn, RoleName, Secret, SecurityGroupId,
        SecurityGroupIds, SubnetId, SubnetIds, Text, Value, VpcId, kind,
    };
    pub use crate::render::{
        ClusterHandle, Construct, GroupHandle, NodeSet, RoleHandle, Scope, ZoneSubnet,
    };
    pub use crate::spec::*;
}
