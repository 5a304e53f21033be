use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::{Entry, Handle, IntoResource, Resource, entry};
use crate::base::settings::{Map, choices};
use crate::model::Need;
use crate::model::assembly::{CLUSTER_TAG, Capability, Group, StepRole};
use crate::model::value::{Data, Expr, Value};

/// A CloudFormation stack in the making. [`Scope::stack`](crate::Scope::stack) starts one.
#[derive(Debug)]
#[must_use = "a stack is deployed only once it is passed to `Scope::add_stack`"]
pub struct Stack {
    pub(crate) name: String,
    pub(crate) role: StepRole,
    pub(crate) provides: BTreeSet<Capability>,
    pub(crate) description: String,
    pub(crate) resources: Vec<(String, Entry)>,
    pub(crate) conditions: Map<Json>,
    /// Outputs that stand whether or not another step reads them, so that a new reader does not
    /// update this stack. One without a name gets the name that a reader would give it.
    pub(crate) published: Vec<(Option<&'static str>, Expr)>,
    pub(crate) needs: Vec<Need>,
    pub(crate) group: Option<Group>,
    /// What a user's construct did wrong, each as a cause and a fix.
    pub(crate) faults: Vec<(String, &'static str)>,
    tags: Arc<Map<String>>,
}

choices! {
    /// What CloudFormation does with a resource that is removed.
    enum DeletionPolicy {
        /// It deletes it. That is also the consent to lose its data.
        Delete = "Delete",
        /// It leaves it in the account.
        Retain = "Retain",
        /// The same, unless the deploy that made it is rolled back.
        RetainExceptOnCreate = "RetainExceptOnCreate",
        /// It takes a snapshot, and then deletes it.
        Snapshot = "Snapshot",
    }
}

impl Stack {
    pub(crate) fn new(
        role: StepRole,
        name: String,
        description: String,
        cluster: &str,
        tags: &Map<String>,
    ) -> Self {
        let mut tags = tags.clone();
        tags.insert(CLUSTER_TAG.to_owned(), cluster.to_owned());
        Self {
            name,
            provides: role.provided_in_aws(),
            role,
            description,
            resources: Vec::new(),
            conditions: Map::new(),
            published: Vec::new(),
            needs: Vec::new(),
            group: None,
            faults: Vec::new(),
            tags: Arc::new(tags),
        }
    }

    /// The name of its step, as `--only` takes it.
    pub fn step(&self) -> &str {
        &self.name
    }

    /// Adds a resource. Changing its logical id later replaces it.
    pub fn add<R: IntoResource>(
        &mut self,
        logical_id: impl Into<String>,
        resource: R,
    ) -> R::Handle {
        resource.add_to(self, logical_id.into())
    }

    /// The same, but it becomes data only as it is linked. That is quicker for what each node group
    /// has: two threads link, and they find the data still in their caches.
    pub(crate) fn add_lazily<R>(&mut self, logical_id: &str, resource: R) -> Handle<R>
    where
        R: Resource + Send + Sync + 'static,
    {
        let handle = self.handle(logical_id, &resource);
        let tags = Arc::clone(&self.tags);
        let make = move || entry::of(&resource, Data::unsorted(&resource), &tags);
        self.resources.push((logical_id.to_owned(), Entry::Pending(Box::new(make))));
        handle
    }

    pub(super) fn insert<R: Resource>(&mut self, id: String, resource: R) -> Handle<R> {
        let (handle, properties) = (self.handle(&id, &resource), Data::unsorted(&resource));
        if !(properties.is_null() || properties.is_object()) {
            let fix = "pass a struct, or `json!({...})`";
            self.faults.push((format!("the properties of `{id}` are not a map"), fix));
        }
        self.resources.push((id, Entry::Data(entry::of(&resource, properties, &self.tags))));
        handle
    }

    fn handle<R: Resource>(&mut self, id: &str, resource: &R) -> Handle<R> {
        if !(1..=255).contains(&id.len()) || !id.bytes().all(|it| it.is_ascii_alphanumeric()) {
            self.faults.push((format!("`{id}` cannot be a logical id"), "use letters and digits"));
        }
        let mut handle = Handle::at(&self.name, id);
        handle.resource_type = self.is_custom().then(|| resource.resource_type().to_owned());
        handle
    }

    /// Makes `later`, which is in this stack, wait for `earlier`, where it uses none of that one's
    /// values.
    pub fn order<A, B>(&mut self, earlier: &Handle<A>, later: &Handle<B>) {
        if earlier.stack != self.name && later.stack == self.name {
            self.needs.push(Need::Step(earlier.stack.clone()));
        } else if let Some(entry) = self.entry(later) {
            match entry["DependsOn"].as_array_mut() {
                Some(others) => others.push(json!(earlier.id)),
                None => entry["DependsOn"] = json!([earlier.id]),
            }
        }
    }

    /// Says what becomes of `resource`, which is in this stack, when it is removed. A policy that
    /// keeps its data also keeps that of an old one that is replaced.
    pub fn deletion_policy<R>(&mut self, resource: &Handle<R>, policy: DeletionPolicy) {
        if let Some(entry) = self.entry(resource) {
            entry["DeletionPolicy"] = policy.as_str().into();
        }
    }

    /// Says what the cluster lacks until this stack is deployed, so that what needs that waits.
    pub fn provides(&mut self, capability: Capability) {
        self.provides.insert(capability);
    }

    /// Has this stack wait for each step that provides `capability`.
    pub fn needs(&mut self, capability: Capability) {
        self.needs.push(Need::Capability(capability));
    }

    fn entry<R>(&mut self, resource: &Handle<R>) -> Option<&mut Json> {
        if resource.stack != self.name {
            let fix = "call this method on the stack that holds it";
            self.faults.push((format!("`{}` is in another stack", resource.id), fix));
            return None;
        }
        self.resources.iter_mut().rfind(|(id, _)| *id == resource.id).map(|(_, it)| it.data())
    }

    /// The properties of `resource`, which is in this stack.
    pub(crate) fn properties<R>(&mut self, resource: &Handle<R>) -> Option<&mut Json> {
        self.entry(resource)?.get_mut("Properties")
    }

    pub(crate) fn is_custom(&self) -> bool {
        matches!(self.role, StepRole::Construct | StepRole::Store(_))
    }

    /// Tags every resource that is added from now on.
    pub(crate) fn add_tags(&mut self, tags: &Map<String>) {
        Arc::make_mut(&mut self.tags).extend(tags.clone());
    }

    pub(crate) fn tags(&self) -> &Map<String> {
        &self.tags
    }

    /// Makes an output of one of its resources' values whether or not another step reads it, so that
    /// a reader that comes or goes does not update this stack.
    pub fn publish<K>(&mut self, value: Value<K>) {
        self.published.push((None, value.expr));
    }
}
