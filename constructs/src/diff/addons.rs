//! Updates of add-ons that EKS may not take.

use super::value::Value;
use super::{Change, Concern, Effect, kinds};
use crate::base::version::minor;

/// Those that EKS's guide has move by one minor version at a time.
const STEPWISE: [&str; 2] = ["vpc-cni", "eks-pod-identity-agent"];

/// Tells of a skipped minor version. EKS has refused that, but its guide also calls it mere advice,
/// and a refused update is rolled back.
pub(super) fn describe(change: &mut Change, before: &Value, after: &Value) {
    if change.kind != kinds::ADDON || change.action != Effect::Update {
        return;
    }
    let Some(name) = after.get("AddonName").as_str().filter(|name| STEPWISE.contains(name)) else {
        return;
    };
    let [old, new] = [before, after].map(|addon| addon.get("AddonVersion").as_str());
    let Some((old, new)) = old.zip(new) else { return };
    let Some((from, to)) = minor(old).zip(minor(new)) else { return };
    if from.abs_diff(to) > 1 {
        let next = if from < to { from + 1 } else { from - 1 };
        let text = format!(
            "takes {name} from {old} to {new}, which EKS may refuse as more than one minor \
             version; first deploy it with a `version` of v1.{next}"
        );
        change.note(Concern::Info, text);
    }
}
