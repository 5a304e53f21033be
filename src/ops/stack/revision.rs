//! All that CloudFormation is told of a stack, and how two such things compare.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::json::entries;
use anyhow::{Result, ensure};
use serde_json::Value as Json;

/// The largest template that CloudFormation takes inline.
pub(super) const INLINE_LIMIT: usize = 51_200;
/// The largest that it takes from a bucket, and the most resources in one.
const LIMIT: usize = 1_000_000;
const MOST_RESOURCES: usize = 500;
/// The sections whose entries have names that others refer to.
const SECTIONS: [&str; 5] = ["Parameters", "Mappings", "Conditions", "Resources", "Outputs"];

/// A stack as it is, or as it should be.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Revision {
    pub template: Json,
    /// A value for each of the template's parameters.
    pub parameters: BTreeMap<String, String>,
    pub tags: BTreeMap<String, String>,
    /// Whether a resource that exists under its name is taken in, and not made.
    pub imports: bool,
}

impl Revision {
    /// Whether CloudFormation would see nothing to do. It overlooks `Metadata` and `DependsOn`.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let substance = |revision: &Self| {
            let mut sections = SECTIONS.map(|section| revision.template[section].clone());
            let resources =
                sections[3].as_object_mut().into_iter().flat_map(|all| all.values_mut());
            resources.filter_map(Json::as_object_mut).for_each(|resource| {
                resource.remove("DependsOn");
            });
            sections
        };
        self.parameters == other.parameters
            && self.tags == other.tags
            && substance(self) == substance(other)
    }

    /// The logical ids and definitions of its resources of one type.
    pub fn resources_of(&self, kind: &str) -> impl Iterator<Item = (&String, &Json)> {
        entries(&self.template["Resources"]).filter(move |(_, resource)| resource["Type"] == kind)
    }

    /// The same, but with everything of `old` that it would remove. Where that is too large to
    /// send, what no output uses goes at once, as far as it must.
    pub fn keeping(&self, old: &Self) -> Self {
        let fits = |revision: &Self| body(&revision.template).is_ok();
        let all = self.with(old, |_| true);
        if fits(&all) {
            return all;
        }
        let outputs = &old.template["Outputs"];
        let mut kept = old.feeding(outputs);
        let mut others: Vec<_> = entries(&old.template["Resources"]).collect();
        // Nodes need their access until they are drained.
        others.sort_by_key(|(_, resource)| resource["Properties"]["Type"] == "STANDARD");
        for (id, resource) in others {
            let mut more = old.feeding(resource);
            more.extend(kept.iter().cloned().chain([id.clone()]));
            if fits(&self.with(old, |name| more.contains(name))) {
                kept = more;
            }
        }
        self.with(old, |name| kept.contains(name))
    }

    /// The same, with the outputs of `old` and with those of its other entries that are `kept`.
    fn with(&self, old: &Self, kept: impl Fn(&str) -> bool) -> Self {
        let mut union = self.clone();
        for section in SECTIONS {
            for (name, definition) in entries(&old.template[section]) {
                if union.template[section].get(name).is_some()
                    || !(section == "Outputs" || kept(name))
                {
                    continue;
                }
                let mut definition = definition.clone();
                if let Some(Json::Array(earlier)) = definition.get_mut("DependsOn") {
                    let stays = |id: &str| kept(id) || self.template[section].get(id).is_some();
                    earlier.retain(|id| id.as_str().is_some_and(stays));
                }
                union.template[section][name] = definition;
            }
        }
        for (name, value) in old.parameters.iter().filter(|(name, _)| kept(name)) {
            union.parameters.entry(name.clone()).or_insert_with(|| value.clone());
        }
        union
    }

    /// Whether it has a resource or an output that `template` would remove.
    pub fn has_more_than(&self, template: &Json) -> bool {
        ["Resources", "Outputs"].into_iter().any(|section| {
            entries(&self.template[section]).any(|(name, _)| template[section].get(name).is_none())
        })
    }

    /// Whether `fragment` may come to another value here than in `old`.
    pub fn changes_what_feeds(&self, fragment: &Json, old: &Self) -> bool {
        self.feeding(fragment).iter().any(|name| {
            let differs = |section| self.template[section][name] != old.template[section][name];
            self.parameters.get(name) != old.parameters.get(name)
                || ["Mappings", "Conditions", "Resources"].into_iter().any(differs)
        })
    }

    /// The names that `fragment` refers to, directly or through resources and conditions.
    fn feeding(&self, fragment: &Json) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        let mut queue = vec![fragment];
        while let Some(fragment) = queue.pop() {
            for name in mentions(fragment) {
                if found.insert(name.to_owned()) {
                    queue
                        .extend(["Conditions", "Resources"].map(|kind| &self.template[kind][name]));
                }
            }
        }
        found
    }
}

/// A template as it is sent: JSON in ASCII, as `GetTemplate` turns all else into `?`.
pub fn body(template: &Json) -> Result<String> {
    let count = entries(&template["Resources"]).count();
    ensure!(
        count <= MOST_RESOURCES,
        "its template has {count} resources, and the limit is {MOST_RESOURCES}"
    );
    let mut body = escaped(&format!("{template:#}"));
    if body.len() > INLINE_LIMIT {
        body = escaped(&template.to_string());
    }
    let size = body.len();
    ensure!(size <= LIMIT, "its template has {size} bytes, and the limit is {LIMIT}");
    Ok(body)
}

/// The parameters, resources, conditions and mappings that the intrinsics in `fragment` name.
pub fn mentions(fragment: &Json) -> Vec<&str> {
    let mut names = Vec::new();
    for (key, argument) in entries(fragment) {
        let first = argument.get(0).unwrap_or(argument).as_str().unwrap_or_default();
        match key.as_str() {
            "Ref" | "Condition" | "Fn::If" | "Fn::FindInMap" | "Fn::GetAtt" => {
                names.extend(first.split('.').next());
            }
            "Fn::Sub" => {
                let variables = first.split("${").skip(1);
                names.extend(variables.filter_map(|rest| rest.split(['}', '.']).next()));
            }
            _ => {}
        }
        names.extend(mentions(argument));
    }
    names.extend(fragment.as_array().into_iter().flatten().flat_map(mentions));
    names
}

/// In JSON, what is not ASCII can only be inside a string, where an escape means the same.
fn escaped(json: &str) -> String {
    if json.is_ascii() {
        return json.to_owned();
    }
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => ascii.push(byte.into()),
            _ => write!(ascii, "\\u{unit:04x}").expect("a string accepts any write"),
        }
    }
    ascii
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn revision(template: Json) -> Revision {
        Revision { template, ..Revision::default() }
    }

    #[test]
    fn the_body_is_ascii_and_means_the_same() {
        let template = json!({"Description": "caf\u{e9} \u{1f680}"});
        let body = body(&template).unwrap();
        assert!(body.is_ascii());
        assert_eq!(serde_json::from_str::<Json>(&body).unwrap(), template);
    }

    #[test]
    fn what_cloudformation_overlooks_is_no_change() {
        let plain = revision(json!({"Resources": {"A": {"Type": "T"}}}));
        let noted = json!({"Metadata": 1, "Resources": {"A": {"DependsOn": "B", "Type": "T"}}});
        assert!(plain.is_same_as(&revision(noted)));
        let with_output = json!({"Resources": {"A": {"Type": "T"}}, "Outputs": {"O": {}}});
        assert!(!plain.is_same_as(&revision(with_output)));
    }

    #[test]
    fn a_change_is_followed_through_resources_and_substitutions() {
        let old =
            revision(json!({"Resources": {"Template": {"Data": {"Fn::Sub": "${Ca} ${!Not}"}}}}));
        let version = json!({"Fn::GetAtt": ["Template", "LatestVersionNumber"]});
        let with =
            |name: &str| Revision { parameters: [(name.into(), "2".into())].into(), ..old.clone() };
        assert!(with("Ca").changes_what_feeds(&version, &old));
        assert!(!with("Not").changes_what_feeds(&version, &old));
    }
}
