//! A resource as its template holds it.

use std::fmt;

use serde_json::{Value as Json, json};

use super::{Resource, Tagging};
use crate::base::settings::Map;

/// Its `Type`, its `Properties`, and attributes such as `DependsOn`.
pub(crate) enum Entry {
    Data(Json),
    /// It has no attributes, and becomes data when it is first read.
    Pending(Box<dyn Fn() -> Json + Send + Sync>),
}

impl Entry {
    pub fn data(&mut self) -> &mut Json {
        match self {
            Self::Data(data) => data,
            Self::Pending(make) => {
                *self = Self::Data(make());
                self.data()
            }
        }
    }

    pub fn into_data(mut self) -> Json {
        self.data().take()
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Data(data) => data.fmt(f),
            Self::Pending(make) => make().fmt(f),
        }
    }
}

/// The entry of `resource`, from the data of its properties and the tags of its stack.
pub(super) fn of(resource: &impl Resource, mut properties: Json, tags: &Map<String>) -> Json {
    let mut entry = Json::from_iter([("Type", resource.resource_type())]);
    if let Some(map) = properties.as_object_mut() {
        add_tags(tags, map, resource.tagging());
        if !map.is_empty() {
            entry["Properties"] = properties;
        }
    }
    entry
}

/// Adds the stack's tags to a resource's own, which win.
fn add_tags(
    inherited: &Map<String>,
    properties: &mut serde_json::Map<String, Json>,
    tagging: Tagging,
) {
    if tagging == Tagging::None {
        return;
    }
    let merged = match (tagging, properties.get_mut("Tags").map(Json::take)) {
        (Tagging::Map, own) => {
            let mut tags: Map<Json> =
                inherited.iter().map(|(key, value)| (key.clone(), json!(value))).collect();
            tags.extend(own.as_ref().and_then(Json::as_object).cloned().unwrap_or_default());
            Json::from_iter(tags)
        }
        (_, own) => {
            let mut list = if let Some(Json::Array(own)) = own { own } else { Vec::new() };
            let own_count = list.len();
            for (key, value) in inherited {
                if list[..own_count].iter().all(|tag| tag["Key"] != **key) {
                    list.push(Json::from_iter([("Key", key.as_str()), ("Value", value)]));
                }
            }
            Json::Array(list)
        }
    };
    properties.insert("Tags".to_owned(), merged);
}
