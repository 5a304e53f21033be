//! A pool's stack and its Kubernetes objects.

mod auto_class;
mod karpenter_class;
pub(crate) mod keys;
mod objects;
mod stack;

use super::karpenter::huge_pages;
use super::{Construct, Scope, manifest};
use crate::base::Path;
use crate::model::Need;
use crate::model::assembly::{Action, StepRole, WaitForNodes};
use crate::resolve::PoolPlan;
use crate::spec::{ManagedBy, NodePool, PoolType};
pub(crate) use karpenter_class::CLASS_KUBELET_FIELDS;

impl NodePool {
    pub(crate) fn stack_step(&self) -> String {
        format!("pool-{}", self.name)
    }

    pub(crate) fn manifests_step(&self) -> String {
        format!("manifests/{}", self.stack_step())
    }
}

impl Construct for NodePool {
    fn path(&self) -> Path {
        Path::from("nodePools").key(&self.name)
    }

    fn build(&self, scope: &mut Scope<'_>) {
        let first_name = scope.first_name(self.renamed_from.as_deref());
        let renamed = first_name.map(|name| Self { name, ..self.clone() });
        renamed.as_ref().unwrap_or(self).add_steps(scope);
    }
}

impl NodePool {
    fn add_steps(&self, scope: &mut Scope<'_>) {
        let plan = PoolPlan::new(self, &mut scope.context());
        let resources = stack::build(&plan, scope);
        let (class, engine) = match plan.kind {
            PoolType::Karpenter => (
                Some(karpenter_class::object(&plan, &resources, scope)),
                ["karpenter", "charts/karpenter"],
            ),
            PoolType::Auto => (
                plan.has_own_class.then(|| auto_class::object(&plan, &resources, scope)),
                ["cluster", "auto"],
            ),
        };
        let placeholder = (self.min_nodes > 0).then(|| objects::placeholder(self));
        let namespaces = placeholder.is_some().then_some(objects::PLACEHOLDER_NAMESPACE);
        let pool = objects::node_pool(&plan, &scope.plan.network);
        let overlay = huge_pages::mebibytes(&plan, scope).map(|size| objects::overlay(self, size));
        let objects = [class, Some(pool), overlay, placeholder].into_iter().flatten().collect();

        let mut needs =
            vec![Need::Networking, Need::Step("network".to_owned()), Need::Step(self.stack_step())];
        needs.extend(engine.map(|step| Need::Step(step.to_owned())));
        needs.extend(keys::need(&plan));
        scope.add_step(
            StepRole::Pool(self.name.clone()),
            self.manifests_step(),
            needs,
            manifest::action(objects, namespaces, self.managed_by),
        );
        if self.standing_nodes() > 0 && self.managed_by == ManagedBy::Eksmith {
            let wait = WaitForNodes::Pool { pool: self.name.clone(), count: self.standing_nodes() };
            let needs = vec![Need::Step(self.manifests_step())];
            scope
                .add_step(
                    StepRole::Pool(self.name.clone()),
                    format!("wait/{}", self.stack_step()),
                    needs,
                    Action::WaitForNodes(wait),
                )
                .finishes = Some(self.manifests_step());
        }
        scope.plan.pools.push(scope.place(plan));
    }
}
