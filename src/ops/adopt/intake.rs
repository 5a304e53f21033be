//! One of eksmith's stacks, on its way to holding the resources that exist.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use eksmith_constructs::assembly::{Assembly, StepRole};
use eksmith_constructs::lock::Lock;
use futures::future::try_join_all;
use serde_json::{Value as Json, json};

use super::resource::{Resource, Wanted};
use crate::clients::aws::stacks::{DeployedStack, is_spent};
use crate::engine::progress::Task;
use crate::engine::timings::Outcome;
use crate::failure::refusal;
use crate::json::{entries, text};
use crate::live::{self, ADOPTION_MARKER, Live};
use crate::ops::deploy::deployed::{Held, as_stack};
use crate::ops::deploy::wanted_revision;
use crate::ops::drift::Scope;
use crate::ops::session::Session;
use crate::ops::stack::revision::{Revision, body};

/// How many resources CloudFormation imports at once.
const BATCH: usize = 200;

pub struct Intake {
    pub stack_name: String,
    wanted: Revision,
    /// All of its resources, those that an interrupted run has imported too.
    pub resources: Vec<Resource>,
}

impl Intake {
    /// Gives nothing for a step that has nothing left to adopt.
    pub(super) async fn plan(
        session: &Session,
        live: &Live,
        assembly: &Assembly,
        step: &str,
        lock: &Lock,
    ) -> Result<Option<Self>> {
        let stack = as_stack(&assembly.steps[step]).context("it is no stack")?;
        let held = live.stacks.get(step).filter(|it| !is_spent(&it.described.status));
        let has = |id: &str| held.is_some_and(|it| it.template["Resources"][id].is_object());
        let is_under_way = held.is_some_and(live::Stack::is_adopting);
        let outputs =
            live.stacks.iter().map(|(step, it)| (step.clone(), it.described.outputs.clone()));
        let deployed = held.map(|it| Held::from(it.clone()).revision);
        let wanted =
            wanted_revision(assembly, step, stack, &outputs.collect(), None, deployed.as_ref());
        let scope = scope(session, &stack.template, wanted.as_ref().ok()).await?;
        let imported_as = lock
            .adopted
            .get(&lock.key_of(&assembly.steps[step].path))
            .and_then(|it| it.name.as_deref());
        let open = Vec::from_iter(
            entries(&stack.template["Resources"]).filter(|(id, _)| is_under_way || !has(id)),
        );
        let found = open.iter().map(|(id, definition)| {
            let (kind, properties) = (text(&definition["Type"]), scope.properties(id));
            Resource::find(&session.aws, Wanted { step, id, kind, properties, imported_as })
        });
        let found = try_join_all(found).await?;
        let absent = open.iter().zip(&found).filter(|((id, _), it)| it.is_none() && !has(id));
        let absent = Vec::from_iter(absent.map(|((id, _), _)| id.as_str()));
        let resources = Vec::from_iter(found.into_iter().flatten());
        if resources.is_empty() && !is_under_way {
            return match imported_as.filter(|_| held.is_none()) {
                Some(name) => Err(refusal(
                    format!("the group {name} is gone since it was imported"),
                    "take it out of the config, or import the cluster again",
                )),
                None => Ok(None),
            };
        }
        let stack_name = stack.stack_name.clone();
        // A difference says more than the resources that come with it, and stops the adoption too.
        if resources.iter().any(|it| it.difference.is_some()) {
            return Ok(Some(Self { stack_name, wanted: Revision::default(), resources }));
        }
        if !absent.is_empty() {
            return Err(refusal(
                format!("{step} would also make {}, and `adopt` makes nothing", absent.join(", ")),
                "take back what you added to the imported config, adopt, and then deploy it",
            ));
        }
        let wanted = wanted.with_context(|| format!("cannot adopt {step}"))?;
        let intake = Self { stack_name, wanted, resources };
        deployed.iter().try_for_each(|deployed| intake.check_keeps(step, deployed))?;
        body(&intake.importing(&intake.marked(None), usize::MAX).template)
            .with_context(|| format!("cannot adopt {step}"))?;
        session.stacks.own(&session.cluster, &intake.stack_name).await?;
        Ok(Some(intake))
    }

    /// Refuses a stack whose own resources the last update would change.
    fn check_keeps(&self, step: &str, deployed: &Revision) -> Result<()> {
        let differs = |(id, held): &(&String, &Json)| {
            let wanted = &self.wanted.template["Resources"][id];
            *id != ADOPTION_MARKER
                && ["Type", "Properties"].iter().any(|key| held[key] != wanted[key])
        };
        let changed = entries(&deployed.template["Resources"]).find(differs).map(|(id, _)| &**id);
        let Some(what) = changed.or((deployed.tags != self.wanted.tags).then_some("its tags"))
        else {
            return Ok(());
        };
        Err(refusal(
            format!("eksmith has a stack for {step} already, and this config would change {what}"),
            "adopt with the config that made that stack, or run `eksmith release` first",
        ))
    }

    /// The stack with what it `holds` and the marker. It has its parameters and conditions from the
    /// start, so that the import adds only resources.
    fn marked(&self, holds: Option<&Revision>) -> Revision {
        let mut marked = self.wanted.clone();
        for section in ["Resources", "Outputs"] {
            let members = marked.template.as_object_mut();
            match (members, holds.and_then(|it| it.template.get(section))) {
                (Some(members), Some(held)) => drop(members.insert(section.into(), held.clone())),
                (members, _) => drop(members.map(|it| it.shift_remove(section))),
            }
        }
        marked.template["Resources"][ADOPTION_MARKER] =
            json!({"Type": "AWS::CloudFormation::WaitConditionHandle"});
        marked
    }

    /// `held`, with the `most` of the resources that it lacks. A rollback must not delete them.
    fn importing(&self, held: &Revision, most: usize) -> Revision {
        let mut importing = held.clone();
        for resource in self.lacking(held).take(most) {
            let mut definition = self.wanted.template["Resources"][&resource.import.id].clone();
            definition["DeletionPolicy"] = "Retain".into();
            importing.template["Resources"][&resource.import.id] = definition;
        }
        importing
    }

    fn lacking<'a>(&'a self, held: &'a Revision) -> impl Iterator<Item = &'a Resource> {
        self.resources.iter().filter(|it| held.template["Resources"][&it.import.id].is_null())
    }

    /// Makes the stack with its tags and the marker, or adds the marker to it.
    pub(super) async fn prepare(&self, session: &Session, task: &Task) -> Result<Outcome> {
        let held = self.held(session, task).await?;
        let revision = held.as_ref().map(|it| &it.revision);
        if revision.is_some_and(|it| it.template["Resources"][ADOPTION_MARKER].is_object()) {
            return Ok(Outcome::Unchanged);
        }
        self.update(session, held.as_ref().map(|it| &it.stack), &self.marked(revision), task)
            .await?;
        Ok(Outcome::Done)
    }

    /// Has CloudFormation judge the import, and does not run it. All that it may object to is that one
    /// of the stacks `leaving` still holds a resource.
    pub(super) async fn rehearse(
        &self,
        session: &Session,
        leaving: impl IntoIterator<Item = &String>,
        task: &Task,
    ) -> Result<Outcome> {
        let held = self.held(session, task).await?;
        let Held { stack, revision } = held.context("its stack was deleted meanwhile")?;
        let imports = Vec::from_iter(self.lacking(&revision).take(BATCH).map(|it| &it.import));
        if imports.is_empty() {
            return Ok(Outcome::Unchanged);
        }
        let (Session { stacks, cluster, .. }, importing) =
            (session, self.importing(&revision, BATCH));
        match stacks.prepare_import(cluster, &stack, &importing, &imports, task).await {
            Ok(set) => stacks.discard(set).await?,
            Err(error) => {
                let reason = format!("{error:#}");
                let mut words = reason.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
                let leaving = Vec::from_iter(leaving);
                if !words.any(|word| leaving.iter().any(|name| *name == word)) {
                    return Err(error);
                }
            }
        }
        Ok(Outcome::Done)
    }

    pub(super) async fn take(&self, session: &Session, task: &Task) -> Result<()> {
        let stack = loop {
            let held = self.held(session, task).await?;
            let Held { stack, revision } = held.context("its stack was deleted meanwhile")?;
            let imports = Vec::from_iter(self.lacking(&revision).take(BATCH).map(|it| &it.import));
            if imports.is_empty() {
                break stack;
            }
            let importing = self.importing(&revision, BATCH);
            session.stacks.import(&session.cluster, &stack, &importing, &imports, task).await?;
        };
        try_join_all(self.resources.iter().map(|it| it.tag(&session.aws, &self.wanted.tags)))
            .await?;
        self.update(session, Some(&stack), &self.wanted, task).await
    }

    async fn held(&self, session: &Session, task: &Task) -> Result<Option<Held>> {
        match session.stacks.recover(&session.cluster, &self.stack_name, task).await? {
            Some(stack) => Held::read(session, stack).await.map(Some),
            None => Ok(None),
        }
    }

    async fn update(
        &self,
        Session { stacks, cluster, .. }: &Session,
        stack: Option<&DeployedStack>,
        revision: &Revision,
        task: &Task,
    ) -> Result<()> {
        let set = stacks.prepare(cluster, &self.stack_name, stack, revision, task).await?;
        stacks.execute_harmless(set, task).await
    }
}

/// What works out the values of a template that is not deployed.
async fn scope(session: &Session, template: &Json, revision: Option<&Revision>) -> Result<Scope> {
    let mut described =
        DeployedStack::from(aws_sdk_cloudformation::types::Stack::builder().build());
    described.resolved = revision.map(|it| it.parameters.clone()).unwrap_or_default();
    let stack = live::Stack { described, role: StepRole::Construct, template: template.clone() };
    Scope::new(&session.aws, stack, BTreeMap::new()).await
}
