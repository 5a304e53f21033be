use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A file is larger or deeper than eksmith reads.
    ///
    /// A file may have 32 MiB and nest 100 deep, and its aliases may copy 500,000 values. Reading
    /// also stops after 100 errors. Split the file, or mend the first errors and check again.
    Fatal "input-limit",
};
