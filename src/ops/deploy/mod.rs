//! Brings AWS and the cluster in line with an assembly.
//!
//! A deploy reads what is [`deployed`], makes a [`plan`], and [`run`]s it in two walks: forwards
//! through the assembly, deleting nothing that it can keep, and then backwards through what is no
//! longer wanted. Each step starts from what AWS shows, so running again finishes any deploy.

mod approvals;
mod authority;
mod block;
mod checks;
mod chores;
mod converge;
mod creator;
pub mod deployed;
mod drifted;
mod host;
mod insights;
mod linked_role;
mod missing;
mod observe;
pub mod plan;
mod prune;
mod remake;
pub mod request;
mod revert;
pub mod rival;
pub mod roll;
mod rollback;
mod room;
pub mod run;
mod skew;
mod split;
mod tags;
mod upgrade;
mod versions;

pub(super) use converge::wanted_revision;
