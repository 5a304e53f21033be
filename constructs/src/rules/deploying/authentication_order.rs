use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// The authentication mode would go back, or skip a step.
    ///
    /// EKS moves it only from `apiAndConfigMap` to `api`. Put it back, and grant access under
    /// `access`.
    Fatal "authentication-order",
};
