//! What the commands do. Each operation reads what is live, and hands the engine a graph of steps.

// What the operations share.
mod census;
mod direct;
pub mod drift;
pub mod hybrid;
mod inside;
pub mod nodes;
mod provider;
pub mod session;
pub mod stack;
mod tagging;

pub mod adopt;
pub mod deploy;
pub mod destroy;
pub mod import;
pub mod lock;
pub mod release;
pub mod status;
