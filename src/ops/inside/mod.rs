//! Applies, moves and prunes the manifests and charts inside a cluster.

mod adoption;
mod chart;
mod contents;
mod fill;
mod forecast;
mod manifests;
mod prune;
mod readiness;
mod recording;
mod repair;
mod steps;
mod takeover;
mod teardown;

pub use fill::{Outputs, fill, fill_known};
pub use readiness::unready_among;
pub use steps::Steps;
pub use teardown::{empty_cluster, stores, withdraw};
