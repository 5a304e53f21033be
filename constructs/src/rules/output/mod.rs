//! Limits of the output.

mod policy_count;
mod policy_size;
mod regional_type;
mod tag_count;
mod template_size;
mod user_data_size;

use super::subject::Resource;
use super::{Subject, Topic};
use crate::base::Path;

pub(super) const TOPIC: Topic = Topic {
    title: "Limits of the output",
    rules: &[
        user_data_size::RULE,
        policy_size::RULE,
        policy_count::RULE,
        tag_count::RULE,
        template_size::RULE,
        regional_type::RULE,
    ],
};

/// The setting that a role was made from, or else the construct that made it.
fn role_path(subject: &Subject<'_>, role: &Resource<'_>) -> Path {
    let mut written = subject.roles().into_iter().map(|(path, _)| path);
    written.find(|path| path.is_within(role.owner)).unwrap_or_else(|| role.owner.clone())
}
