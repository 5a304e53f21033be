//! What shape somebody else's data must have: a resource's properties, an add-on's configuration or
//! a node's settings.

mod fit;
mod format;
mod json_schema;
mod outline;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use fit::{Flaw, Misfit};
pub(crate) use format::{Format, amount, seconds};
pub(crate) use json_schema::strip_annotations;

/// A shape, and the shapes that it refers to by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    root: Shape,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    named: BTreeMap<String, Shape>,
}

/// The values that fit in one place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Shape {
    Any,
    Null,
    Boolean,
    Integer(Bounds),
    Number(Bounds),
    Text,
    Formatted(Format),
    /// One of these strings.
    Word(Vec<String>),
    List(Box<Shape>),
    Object(Object),
    Either(Vec<Shape>),
    Named(String),
}

/// The least and the greatest number that fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bounds {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
}

/// The keys of a map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Object {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, Shape>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub required: Vec<String>,
    /// The shape under every other key, if there may be any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub others: Option<Box<Shape>>,
}

impl Object {
    fn under(&self, key: &str) -> Option<&Shape> {
        self.fields.get(key).or(self.others.as_deref())
    }
}

impl Schema {
    /// Whether a value may stand at `place`, where `*` stands for the items of a list.
    pub fn has(&self, place: &[&str]) -> bool {
        let takes_anything = |depth| self.at(&place[..depth]).contains(&&Shape::Any);
        !self.at(place).is_empty() || (0..place.len()).any(takes_anything)
    }

    /// Each shape that fits at `place`, where `*` stands for the items of a list.
    pub(crate) fn at(&self, place: &[&str]) -> Vec<&Shape> {
        place.iter().fold(self.choices(&self.root), |shapes, key| {
            let inner = shapes.into_iter().filter_map(|shape| match shape {
                Shape::Object(object) => object.under(key),
                Shape::List(item) if *key == "*" => Some(&**item),
                _ => None,
            });
            inner.flat_map(|shape| self.choices(shape)).collect()
        })
    }

    /// The shapes that `shape` stands for, none of them an `Either` or a name.
    fn choices<'a>(&'a self, shape: &'a Shape) -> Vec<&'a Shape> {
        let (mut open, mut followed, mut choices) = (vec![shape], Vec::new(), Vec::new());
        while let Some(shape) = open.pop() {
            match shape {
                Shape::Either(shapes) => open.extend(shapes.iter().rev()),
                Shape::Named(name) if followed.contains(&name) => {}
                Shape::Named(name) => {
                    followed.push(name);
                    open.push(self.named.get(name).unwrap_or(&Shape::Any));
                }
                _ => choices.push(shape),
            }
        }
        choices
    }
}
