//! CloudFormation resources and the stacks that hold them.

pub(crate) mod autoscaling;
pub(crate) mod components;
pub(crate) mod ec2;
pub(crate) mod eks;
mod entry;
pub(crate) mod function;
mod handle;
pub(crate) mod iam;
pub(crate) mod launch_template;
mod properties;
pub(crate) mod services;
mod stack;

use serde::Serialize;

use crate::model::value::Data;
pub(crate) use entry::Entry;
pub use handle::Handle;
pub use properties::Properties;
pub use stack::{DeletionPolicy, Stack};

/// The properties of a CloudFormation resource. Any struct that serializes to them can be one.
pub trait Resource: Serialize {
    /// The resource's type, such as `AWS::S3::Bucket`.
    fn resource_type(&self) -> &str;

    /// How it takes the cluster's tags. By default it gets them only through its stack.
    fn tagging(&self) -> Tagging {
        Tagging::None
    }
}

/// What a [`Stack`] takes: any [`Resource`], or a typed one, whose handle knows its attributes.
pub trait IntoResource {
    /// What refers to it once it is in a stack.
    type Handle;

    /// Does the work of [`Stack::add`].
    #[doc(hidden)]
    fn add_to(self, stack: &mut Stack, logical_id: String) -> Self::Handle;
}

impl<R: Resource> IntoResource for R {
    type Handle = Handle<R>;

    fn add_to(self, stack: &mut Stack, logical_id: String) -> Handle<R> {
        stack.insert(logical_id, self)
    }
}

/// The shape of a resource's `Tags` property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tagging {
    /// It has none.
    None,
    /// A list of `Key` and `Value`.
    List,
    /// A map.
    Map,
}

/// A resource of any type, with properties as data.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct RawResource {
    #[serde(skip)]
    resource_type: String,
    properties: Data,
}

impl RawResource {
    /// A resource of `resource_type`, such as `AWS::S3::Bucket`.
    pub fn new(resource_type: impl Into<String>, properties: impl Serialize) -> Self {
        Self { resource_type: resource_type.into(), properties: Data::of(properties) }
    }
}

impl Resource for RawResource {
    fn resource_type(&self) -> &str {
        &self.resource_type
    }
}

/// Declares resources, as `struct Name: "Type", Tagging { … }`, and the structs inside them.
macro_rules! resources {
    ($($(#[$meta:meta])* struct $name:ident $(: $type:literal, $tagging:ident)? { $($fields:tt)* })+) => {$(
        $crate::model::sparse::sparse! {
            $(#[$meta])*
            #[serde(rename_all = "PascalCase")]
            struct $name { $($fields)* }
        }
        $(
            impl $crate::model::cfn::Resource for $name {
                fn resource_type(&self) -> &str {
                    $type
                }

                fn tagging(&self) -> $crate::model::cfn::Tagging {
                    $crate::model::cfn::Tagging::$tagging
                }
            }
        )?
    )+};
}
use resources;

resources! {
    struct Tag {
        key: String,
        value: String,
    }
}

/// Tags in the shape that most resources take.
pub(crate) fn tags<K: ToString, V: ToString>(tags: impl IntoIterator<Item = (K, V)>) -> Vec<Tag> {
    tags.into_iter()
        .map(|(key, value)| Tag { key: key.to_string(), value: value.to_string() })
        .collect()
}
