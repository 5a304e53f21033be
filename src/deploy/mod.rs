//! Brings AWS and the cluster in line with an assembly.

pub mod confirm;
pub mod graph;
mod pace;
pub mod progress;
pub mod stack;
pub mod tags;
pub mod timings;
