//! Built-in facts about AWS.

mod instance_type;

pub use instance_type::*;
