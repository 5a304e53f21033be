//! Where each resource is, and which of its attributes other steps read.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use serde_json::Value as Json;

use super::join::Piece;
use super::{Linker, direct_api};
use crate::base::names::{pascal_case, short_hash};
use crate::base::settings::Map;
use crate::base::suggest;
use crate::base::threads::lock;
use crate::model::assembly::{Action, Attribute, Output, Step};
use crate::model::value::Expr;
use crate::render::{Body, Draft};

pub(super) struct Outputs {
    /// The step that makes each resource, by the stack that it was added to and its logical id.
    homes: Map<Map<String>>,
    published: Mutex<Published>,
    /// By stack and attribute. Every group reads the same few.
    wires: Mutex<BTreeMap<(String, Attribute), Arc<Wire>>>,
}

#[derive(Default)]
struct Published {
    by_step: Map<Map<Attribute>>,
    has_clash: bool,
}

/// How an attribute reaches other steps.
pub(super) struct Wire {
    pub output: Output,
    /// What a template that reads it calls its parameter, unless that name is taken.
    pub parameter: String,
    pub description: String,
}

impl From<Output> for Wire {
    fn from(output: Output) -> Self {
        let step = pascal_case(output.step.trim_start_matches(direct_api::PREFIX));
        let name = &output.output;
        let parameter = if name.starts_with(&step) { name.clone() } else { step + name };
        Self { parameter, description: format!("The output {name} of {}", output.step), output }
    }
}

impl Outputs {
    pub fn new(drafts: &BTreeMap<String, Draft>) -> Self {
        let homes = drafts.iter().filter_map(|(name, draft)| {
            let Body::Stack(stack) = &draft.body else { return None };
            Some((
                name.clone(),
                stack.resources.iter().map(|(id, _)| (id.clone(), name.clone())).collect(),
            ))
        });
        Self { homes: homes.collect(), published: Mutex::default(), wires: Mutex::default() }
    }

    pub fn relocate(&mut self, stack: &str, resource: &str, step: &str) {
        self.homes
            .entry(stack.to_owned())
            .or_default()
            .insert(resource.to_owned(), step.to_owned());
    }

    /// Has `step` yield an attribute, under `name` or else a name that describes it.
    pub fn publish(&self, step: &str, attribute: Attribute, name: Option<&str>) -> Output {
        let Published { by_step, has_clash } = &mut *lock(&self.published);
        let outputs = by_step.entry(step.to_owned()).or_default();
        let suffix = attribute.attribute.as_deref().unwrap_or_default();
        // `ClusterSecurityGroupId` of `Cluster` need not say it twice.
        let words = || pascal_case(suffix.strip_prefix(&attribute.resource).unwrap_or(suffix));
        let mut output = name.map_or_else(|| attribute.resource.clone() + &words(), str::to_owned);
        if outputs.get(&output).is_some_and(|taken| *taken != attribute) {
            output += &short_hash(&format!("{}.{suffix}", attribute.resource));
            *has_clash = true;
        }
        outputs.insert(output.clone(), attribute);
        Output { step: step.to_owned(), output }
    }

    /// Whether two attributes wanted one name, which the first to ask got.
    pub fn has_clash(&self) -> bool {
        lock(&self.published).has_clash
    }

    pub fn attach(self, steps: &mut BTreeMap<String, Step>) {
        for (step, outputs) in std::mem::take(&mut lock(&self.published).by_step) {
            match steps.get_mut(&step).map(|step| &mut step.action) {
                Some(Action::Stack(stack)) => {
                    let entry = |(name, attribute)| {
                        (name, Json::from_iter([("Value", Piece::Own(attribute))]))
                    };
                    stack.template["Outputs"] =
                        Json::Object(outputs.into_iter().map(entry).collect());
                }
                Some(Action::DirectApi(calls)) => calls.outputs = outputs,
                _ => {}
            }
        }
    }
}

impl Linker<'_> {
    /// The step that makes a resource.
    pub(super) fn home(&mut self, stack: &str, wanted: &Attribute) -> Option<String> {
        let Attribute { resource, attribute } = wanted;
        let resources = self.outputs.homes.get(stack);
        let home = resources.and_then(|resources| resources.get(resource)).cloned();
        if home.is_none() {
            let fix = match resources {
                Some(resources) => suggest(resource, resources.keys().map(String::as_str)),
                None => format!("add the construct that makes the stack `{stack}`"),
            };
            let value = Expr::attribute(stack, resource, attribute.as_deref());
            self.refuse(
                value,
                format!("this uses `{stack}/{resource}`, which does not exist"),
                fix,
            );
        }
        home
    }

    /// Makes this step wait for the one that makes a resource, and has that one yield `attribute`.
    pub(super) fn read(&mut self, stack: String, attribute: Attribute) -> Option<Arc<Wire>> {
        let key = (stack, attribute);
        let known = lock(&self.outputs.wires).get(&key).cloned();
        let wire = match known {
            Some(wire) => wire,
            None => {
                let home = self.home(&key.0, &key.1)?;
                let wire = Arc::new(self.outputs.publish(&home, key.1.clone(), None).into());
                Arc::clone(lock(&self.outputs.wires).entry(key).or_insert(wire))
            }
        };
        if !self.uses.contains(&wire.output.step) {
            self.uses.insert(wire.output.step.clone());
        }
        Some(wire)
    }
}
