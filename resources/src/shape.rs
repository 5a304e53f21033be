//! What a property takes, and which Rust values fit it.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use eksmith_constructs::{
    ImageId, KeyArn, Kind, PolicyArn, RoleArn, RoleName, SecurityGroupId, SecurityGroupIds,
    SubnetId, SubnetIds, Text, Value, VpcId,
};
use serde_json::{Value as Json, json};

/// A value for a property of the shape `S`.
#[diagnostic::on_unimplemented(
    message = "this property takes `{S}`, not `{Self}`",
    label = "of another kind",
    note = "for text that is of the right kind, call `.assume::<kind::…>()`"
)]
pub trait Fits<S> {
    /// The value as a template has it.
    #[doc(hidden)]
    fn to_json(&self) -> Json;
}

/// An array, a slice or a `Vec` of what fits `S`, or a deploy-time list of that.
#[derive(Debug)]
pub struct List<S>(PhantomData<S>);

/// An array or a `Vec` of pairs, or a `BTreeMap`, whose values fit `S`.
#[derive(Debug)]
pub struct Map<S>(PhantomData<S>);

/// The same as a [`Map`] of text. The template gets a list of `Key` and `Value`.
#[derive(Debug)]
pub enum Tags {}

/// What `json!` makes, such as a policy, or text.
#[derive(Debug)]
pub enum Document {}

/// The kind of an attribute that is a list. It cannot leave its stack.
#[derive(Debug)]
pub enum TextItems {}

impl Kind for TextItems {}

/// An attribute that is a list.
pub type TextList = Value<TextItems>;

macro_rules! as_they_serialize {
    ($($shape:ty: $($value:ty),+;)+) => {$($(
        impl Fits<$shape> for $value {
            fn to_json(&self) -> Json {
                json!(self)
            }
        }
    )+)+};
}

as_they_serialize! {
    bool: bool;
    i64: i32, i64, u16, u32, u64, usize;
    f64: f64, i32, i64, u16, u32, u64, usize;
    Document: Json, str, String, Text;
    Text: ImageId, KeyArn, PolicyArn, RoleArn, RoleName, SecurityGroupId, SubnetId, VpcId, Text;
    ImageId: ImageId;
    KeyArn: KeyArn;
    PolicyArn: PolicyArn;
    RoleArn: RoleArn;
    RoleName: RoleName;
    SecurityGroupId: SecurityGroupId;
    SubnetId: SubnetId;
    VpcId: VpcId;
    List<Text>: SecurityGroupIds, SubnetIds, TextList;
    List<SecurityGroupId>: SecurityGroupIds;
    List<SubnetId>: SubnetIds;
}

impl<K> Fits<Value<K>> for str {
    fn to_json(&self) -> Json {
        self.into()
    }
}

impl<K> Fits<Value<K>> for String {
    fn to_json(&self) -> Json {
        self.as_str().into()
    }
}

impl<S, T: Fits<S> + ?Sized> Fits<S> for &T {
    fn to_json(&self) -> Json {
        T::to_json(self)
    }
}

macro_rules! sequences {
    ($($(const $length:ident:)? [$items:ty, $pairs:ty];)+) => {$(
        impl<S, T: Fits<S> $(, const $length: usize)?> Fits<List<S>> for $items {
            fn to_json(&self) -> Json {
                self.iter().map(T::to_json).collect()
            }
        }

        impl<S, K: AsRef<str>, T: Fits<S> $(, const $length: usize)?> Fits<Map<S>> for $pairs {
            fn to_json(&self) -> Json {
                self.iter().map(|(key, value)| (key.as_ref(), value.to_json())).collect()
            }
        }

        impl<K: AsRef<str>, T: Fits<Text> $(, const $length: usize)?> Fits<Tags> for $pairs {
            fn to_json(&self) -> Json {
                as_tags(Fits::<Map<Text>>::to_json(self))
            }
        }
    )+};
}

sequences! {
    const N: [[T; N], [(K, T); N]];
    [[T], [(K, T)]];
    [Vec<T>, Vec<(K, T)>];
}

impl<S, K: AsRef<str>, T: Fits<S>> Fits<Map<S>> for BTreeMap<K, T> {
    fn to_json(&self) -> Json {
        self.iter().map(|(key, value)| (key.as_ref(), value.to_json())).collect()
    }
}

impl<K: AsRef<str>, T: Fits<Text>> Fits<Tags> for BTreeMap<K, T> {
    fn to_json(&self) -> Json {
        as_tags(Fits::<Map<Text>>::to_json(self))
    }
}

fn as_tags(map: Json) -> Json {
    let pairs = map.as_object().into_iter().flatten();
    pairs.map(|(key, value)| json!({"Key": key, "Value": value})).collect()
}
