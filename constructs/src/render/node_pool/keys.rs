//! The `keys` stack, which lets Karpenter and Auto Mode use the keys that the same deploy makes.
//! Their roles' own stacks cannot wait for such a key, as its policy may name those roles.

use crate::model::Need;
use crate::model::assembly::{CLUSTER_STEP, StepRole};
use crate::model::cfn::Handle;
use crate::model::cfn::iam::{PolicyDocument, Role, RolePolicy};
use crate::model::value::Text;
use crate::render::iam::volume_keys;
use crate::render::{Scope, control_plane, karpenter};
use crate::resolve::PoolPlan;
use crate::spec::PoolType;

const STACK: &str = "keys";

pub(crate) fn build_stack(scope: &mut Scope<'_>) {
    let mut stack = scope.stack_named(StepRole::PoolKeys, STACK, "the use of its pools' keys");
    for (id, kind) in [("KarpenterPolicy", PoolType::Karpenter), ("AutoPolicy", PoolType::Auto)] {
        let statements = volume_keys::late_statements(&scope.plan, kind);
        if let Some(role_name) = launcher(scope, kind).filter(|_| !statements.is_empty()) {
            let policy_document = PolicyDocument::new(statements);
            stack.add(id, RolePolicy { role_name, policy_name: "volume-keys", policy_document });
        }
    }
    scope.add_stack(stack);
}

/// What a pool waits for before it launches an instance with such a key.
pub(super) fn need(plan: &PoolPlan) -> Option<Need> {
    volume_keys::of(plan).any(|key| key.as_literal().is_none()).then(|| Need::Step(STACK.into()))
}

/// The name of the role that launches a kind of pool's instances, unless it is not eksmith's.
fn launcher(scope: &Scope<'_>, kind: PoolType) -> Option<Text> {
    let cluster = scope.cluster;
    let (is_ours, stack, id) = match kind {
        PoolType::Karpenter => (
            cluster.karpenter.is_on() && !cluster.borrows_karpenter(),
            karpenter::STACK,
            karpenter::CONTROLLER_ROLE_ID,
        ),
        PoolType::Auto => (
            !cluster.control_plane.existing && cluster.control_plane.role_arn.is_none(),
            CLUSTER_STEP,
            control_plane::ROLE_ID,
        ),
    };
    is_ours.then(|| Handle::<Role>::at(stack, id).reference())
}
