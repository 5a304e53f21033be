//! What cannot be linked, reported where the value at fault was written.

use serde_json::Value as Json;

use super::Linker;
use crate::base::Diagnostic;
use crate::model::value::Expr;
use crate::resolve::Sources;

pub(super) struct Refusal {
    /// At the construct whose step it is.
    pub problem: Diagnostic,
    pub culprit: Option<Expr>,
}

impl Refusal {
    pub fn locate(self, sources: Sources<'_>) -> Vec<Diagnostic> {
        let Self { problem, culprit } = self;
        let Some(culprit) = culprit else { return vec![problem] };
        let is_culprit = |data: &Json| Expr::in_data(data).is_some_and(|it| it.holds(&culprit));
        let mut places = sources.find(&problem.path, is_culprit);
        // A role or a key may be set far from the stack that holds it. But a secret that is
        // refused here may well be right elsewhere.
        if places.is_empty() && !matches!(culprit, Expr::Secret(_)) {
            places = sources.find_anywhere(is_culprit);
        }
        if places.is_empty() {
            return vec![problem];
        }
        places.into_iter().map(|place| place.mark(problem.clone())).collect()
    }
}

impl Linker<'_> {
    /// Refuses `value`, or else the named value that led to it.
    pub(super) fn refuse(&mut self, value: Expr, cause: impl Into<String>, fix: impl Into<String>) {
        let rule = if matches!(value, Expr::Secret(_)) { "bad-secret" } else { "bad-reference" };
        self.refusals.push(Refusal {
            problem: Diagnostic::error(rule, self.path.clone(), cause, fix),
            culprit: Some(self.open.first().cloned().map_or(value, Expr::Named)),
        });
    }

    pub(super) fn refuse_secret_for_aws(&mut self, secret: Expr) {
        self.refuse(
            secret,
            "a secret is filled in only for the cluster, and this goes to AWS",
            "in a raw resource, write `{{resolve:secretsmanager:ID:SecretString:KEY}}`; for an \
             add-on, put it in a Secret under `manifests`; on a node, fetch it when it boots",
        );
    }
}
