use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A file is not YAML or JSON.
    ///
    /// A config is one document, in which each map has each key once.
    ///
    /// ```yaml
    /// tags: {team: platform
    /// ```
    ///
    /// Mend the place that the message names. Quote a value that holds `: ` or ` #`.
    ///
    /// ```yaml
    /// tags: {team: platform}
    /// ```
    Fatal "syntax",
    example_fails_at: "",
};
