//! Values that may be known only at deploy time.

mod data;
mod export;
mod expr;
mod holes;
mod secret;

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::settings::{ByShape, Never, Overlay};
use crate::model::catalogue::Referent;
pub(crate) use crate::model::marker::{SECRET_KEY, is_deferred, is_marker};
pub use data::Data;
pub(crate) use data::any_text;
pub(crate) use export::Export;
pub(crate) use expr::{Expr, Parameter, Pseudo};
pub(crate) use holes::{serialized, with_holes};
pub use secret::{Header, Secret};
pub(crate) use secret::{SECRET_FORMS, secret_source};

/// A string that may be known only at deploy time. `K` says what it refers to, so that a subnet's
/// id cannot go where a role's ARN belongs.
///
/// It can be put anywhere in a resource, a manifest or a chart's values. The output, the parameter
/// and the order of steps that this takes follow by themselves.
pub struct Value<K> {
    pub(crate) expr: Expr,
    kind: PhantomData<fn() -> K>,
}

/// What a [`Value`] refers to. Each is in [`kind`].
pub trait Kind {
    /// What a resource must give for it, unless any value will do.
    #[doc(hidden)]
    const REFERENT: Option<Referent> = None;
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident: $referent:expr;)+) => {
        /// What a [`Value`] can refer to.
        pub mod kind {
            $($(#[$doc])* #[derive(Debug)] pub enum $name {})+
        }
        $(
            $(#[$doc])*
            pub type $name = Value<kind::$name>;

            impl Kind for kind::$name {
                const REFERENT: Option<Referent> = $referent;
            }
        )+
    };
}

kinds! {
    /// Any text.
    Text: None;
    /// A machine image's id.
    ImageId: Some(Referent::ImageId);
    /// A KMS key's ARN.
    KeyArn: Some(Referent::KeyArn);
    /// A managed policy's ARN.
    PolicyArn: Some(Referent::PolicyArn);
    /// An IAM role's ARN.
    RoleArn: Some(Referent::RoleArn);
    /// An IAM role's name.
    RoleName: Some(Referent::RoleName);
    /// A security group's id.
    SecurityGroupId: Some(Referent::SecurityGroupId);
    /// A list of security groups' ids, for where data takes a list.
    SecurityGroupIds: None;
    /// A subnet's id.
    SubnetId: Some(Referent::SubnetId);
    /// A list of subnets' ids, for where data takes a list.
    SubnetIds: None;
    /// A VPC's id.
    VpcId: Some(Referent::VpcId);
}

impl<K> Value<K> {
    pub(crate) fn new(expr: Expr) -> Self {
        Self { expr, kind: PhantomData }
    }

    /// The value that YAML would call `{eksmith.ref: NAME}`, such as `network.vpcId`.
    pub fn named(name: impl Into<String>) -> Self {
        Self::new(Expr::Named(name.into()))
    }

    /// The string, if it is known now.
    pub fn as_literal(&self) -> Option<&str> {
        match &self.expr {
            Expr::Literal(text) => Some(text),
            _ => None,
        }
    }

    /// The same value, as plain text.
    pub fn text(self) -> Text {
        Value::new(self.expr)
    }
}

impl Text {
    /// The same text, which you know to be of the kind `K`, such as an ARN that you joined.
    pub fn assume<K: Kind>(self) -> Value<K> {
        Value::new(self.expr)
    }

    /// Pieces of text, one after the other.
    pub fn join(pieces: impl IntoIterator<Item = Text>) -> Self {
        Self::new(Expr::Join(pieces.into_iter().map(|piece| piece.expr).collect()))
    }
}

impl<K> From<&str> for Value<K> {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl<K> From<String> for Value<K> {
    fn from(text: String) -> Self {
        Self::new(Expr::Literal(text))
    }
}

impl<K> Clone for Value<K> {
    fn clone(&self) -> Self {
        Self::new(self.expr.clone())
    }
}

impl<K> Overlay for Value<K> {}

impl<K> PartialEq for Value<K> {
    fn eq(&self, other: &Self) -> bool {
        self.expr == other.expr
    }
}

impl<K> fmt::Debug for Value<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.expr.fmt(f)
    }
}

impl<K> Serialize for Value<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.expr.serialize_in_data(serializer)
    }
}

/// A deploy-time value.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reference {
    /// Its name, such as `network.vpcId`.
    #[serde(rename = "eksmith.ref")]
    name: String,
}

type Piece = ByShape<Never, String, Never, Reference>;
type Written = ByShape<Never, String, Vec<Piece>, Reference>;

impl<'de, K> Deserialize<'de> for Value<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let piece = |piece: Piece| match piece {
            ByShape::Scalar(text) => Expr::Literal(text),
            ByShape::Map(reference) => Expr::Named(reference.name),
        };
        Ok(Self::new(match Written::deserialize(deserializer)? {
            ByShape::Scalar(text) => Expr::Literal(text),
            ByShape::Map(reference) => Expr::Named(reference.name),
            ByShape::List(pieces) => Expr::Join(pieces.into_iter().map(piece).collect()),
        }))
    }
}

impl<K> JsonSchema for Value<K> {
    fn schema_name() -> Cow<'static, str> {
        "Value".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Written::json_schema(generator)
    }
}
