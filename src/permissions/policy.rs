//! Gathers grants, and writes them as few statements.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

/// The most characters, whitespace aside, that IAM takes in a managed policy.
pub const MANAGED_POLICY_LIMIT: usize = 6144;

/// What must all hold of a request.
pub(super) type Condition = BTreeSet<Test>;

/// A key of the request, and the value that it must have.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Test {
    operator: &'static str,
    key: String,
    value: String,
}

impl Test {
    pub fn equals(key: &str, value: &str) -> Self {
        Self { operator: "StringEquals", key: key.to_owned(), value: value.to_owned() }
    }

    /// It then also holds of a request that lacks the key.
    pub fn if_exists(self) -> Self {
        Self { operator: "StringEqualsIfExists", ..self }
    }
}

#[derive(Default)]
pub struct Policy {
    /// The resources of each action, under each condition.
    grants: BTreeMap<(Condition, String), BTreeSet<String>>,
    /// The resource types whose needs are not known.
    pub unknown: BTreeSet<String>,
}

impl Policy {
    pub(super) fn allow(&mut self, action: &str, resources: impl IntoIterator<Item = String>) {
        self.allow_if(Condition::new(), action, resources);
    }

    pub(super) fn allow_if(
        &mut self,
        condition: Condition,
        action: &str,
        resources: impl IntoIterator<Item = String>,
    ) {
        self.grants.entry((condition, action.to_owned())).or_default().extend(resources);
    }

    /// Whether it allows an action on anything.
    pub(super) fn has(&self, action: &str) -> bool {
        self.grants.keys().any(|(_, granted)| covers(granted, action))
    }

    pub fn document(&self) -> Json {
        document(self.statements())
    }

    /// The same grants, as documents that each fit in a managed policy.
    pub fn documents(&self) -> Vec<Json> {
        let fits = |statements: &[Json]| {
            document(statements.to_vec()).to_string().len() <= MANAGED_POLICY_LIMIT
        };
        let (mut parts, mut open) = (Vec::<Vec<Json>>::new(), self.statements());
        while let Some(statement) = open.pop() {
            let with_it = |part: &[Json]| [part, std::slice::from_ref(&statement)].concat();
            match (parts.iter().position(|part| fits(&with_it(part))), halves(&statement)) {
                (Some(part), _) => parts[part].push(statement),
                (None, Some(halves)) if !fits(&with_it(&[])) => open.extend(halves),
                (None, _) => parts.push(vec![statement]),
            }
        }
        parts.into_iter().map(document).collect()
    }

    /// One for each set of resources under each condition. What another grant covers is left out.
    fn statements(&self) -> Vec<Json> {
        let mut actions = BTreeMap::<_, Vec<&String>>::new();
        for (grant @ (condition, action), resources) in &self.grants {
            let wider = self.grants.iter().filter(|(other, _)| {
                *other != grant && other.0.is_subset(condition) && covers(&other.1, action)
            });
            let granted = Vec::from_iter(wider.flat_map(|(_, resources)| resources));
            let is_new = |resource: &&String| {
                let mut others = resources
                    .iter()
                    .filter(|other| other != resource)
                    .chain(granted.iter().copied());
                !others.any(|other| covers(other, resource))
            };
            let resources = Vec::from_iter(resources.iter().filter(is_new));
            if !resources.is_empty() {
                actions.entry((condition, resources)).or_default().push(action);
            }
        }
        let statement = |((condition, resources), actions): ((&Condition, _), _)| {
            let mut statement =
                json!({"Effect": "Allow", "Action": actions, "Resource": resources});
            for Test { operator, key, value } in condition {
                statement["Condition"][operator][key] = value.as_str().into();
            }
            statement
        };
        actions.into_iter().map(statement).collect()
    }
}

/// Whether `name` is `pattern`, or starts as it does before its closing `*`.
pub(super) fn covers(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
}

fn document(statements: Vec<Json>) -> Json {
    json!({"Version": "2012-10-17", "Statement": statements})
}

/// Two statements that share out its longer list, unless both lists have one item.
fn halves(statement: &Json) -> Option<[Json; 2]> {
    let lists = ["Action", "Resource"]
        .into_iter()
        .filter_map(|key| Some((key, statement[key].as_array()?)));
    let (key, list) =
        lists.filter(|(_, list)| list.len() > 1).max_by_key(|(_, list)| list.len())?;
    let (first, second) = list.split_at(list.len() / 2);
    Some([first, second].map(|half| {
        let mut statement = statement.clone();
        statement[key] = half.into();
        statement
    }))
}
