use std::collections::BTreeSet;

use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A taint is misspelled, repeated, or one too many.
    ///
    /// Its key and value are spelled as a label's are. A node has each pair of key and effect once,
    /// and a managed group has 50 taints at most.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   gpu: {taints: [{key: gpu=true, effect: NoSchedule}]}
    /// ```
    ///
    /// Give the key and the value apart.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   gpu: {taints: [{key: gpu, value: "true", effect: NoSchedule}]}
    /// ```
    Error "bad-taint",
    check: check,
    example_fails_at: "nodeGroups.gpu.taints[0].key",
    fires: [
        "group.taints: [{key: a, value: b c, effect: NoExecute}]" => "[0].value",
        "group.taints: [{key: a, effect: NoExecute}, {key: a, value: b, effect: NoExecute}]" => "[1]",
        "pool.startupTaints: [{key: a, effect: NoExecute}], \
         pool.taints: [{key: a, effect: NoExecute}]" => "[0]",
    ],
    passes: [
        "group.taints: [{key: a, effect: NoExecute}, {key: a, value: '', effect: NoSchedule}]",
    ],
};

const MANAGED_LIMIT: usize = 50;

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for nodes in subject.nodes() {
        let startup = nodes.pool.map_or(&[][..], |plan| &plan.pool.startup_taints);
        let mut seen = BTreeSet::new();
        for (list, taints) in [("taints", nodes.taints), ("startupTaints", startup)] {
            for (index, taint) in taints.iter().enumerate() {
                let (path, key) = (nodes.at(list).index(index), &taint.key);
                if !text::is_label_key(key) {
                    let cause = format!("`{key}` cannot be a taint's key");
                    found.add(path.join("key"), cause, text::KEY_SHAPE);
                } else if !seen.insert((key, taint.effect)) {
                    let cause = format!("these nodes already have `{key}:{}`", taint.effect);
                    found.add(path, cause, "keep one taint for each key and effect");
                } else if let Some(value) =
                    taint.given_value().filter(|it| !text::is_label_value(it))
                {
                    let cause = format!("`{value}` cannot be a taint's value");
                    found.add(path.join("value"), cause, text::LABEL_SHAPE);
                }
            }
        }
        let count = nodes.taints.len();
        if nodes.target == Target::Managed && count > MANAGED_LIMIT {
            let cause = format!("a managed group takes {MANAGED_LIMIT} taints, not {count}");
            found.add(nodes.at("taints"), cause, "remove some, or use `type: selfManaged`");
        }
    }
}
