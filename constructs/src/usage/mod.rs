//! What an assembly takes from an account: what is billed, and what counts against its quotas.
//!
//! It is read from templates and objects alone. So a raw resource counts like any other, and so
//! does a cluster that is known only as it was deployed.

mod bill;
mod change;
mod fleet;
mod groups;
mod pools;
mod quota;
mod rate;
mod resources;
mod room;
mod sites;

pub use bill::{Bill, Item, Monthly, Unpriced};
pub use change::{Sides, weigh};
use fleet::Fleet;
pub use fleet::{Owner, Subnet};
pub use quota::{Allowance, Quota};
pub use rate::{Launch, Rate};
pub use room::{Account, Demand};

use crate::base::Path;
use crate::diff::{Observed, Side};
use crate::model::assembly::Assembly;
use crate::model::lock::Lock;

/// All that one assembly uses.
#[derive(Debug, Default)]
pub struct Usage {
    fleets: Vec<Fleet>,
    /// What is billed whatever the number of nodes.
    fixed: Vec<(Path, Charge)>,
    unpriced: Vec<Unpriced>,
}

/// So many units of one rate.
#[derive(Clone, Debug, PartialEq)]
struct Charge {
    rate: Rate,
    units: u64,
}

impl Usage {
    /// `lock` tells of instance types that are newer than the catalogue, and of existing subnets.
    pub fn of(assembly: &Assembly, lock: &Lock) -> Self {
        let observed = Observed::default();
        let side = Side { assembly, observed: &observed, is_deployed: false };
        let mut reader = Reader { side, lock, usage: Self::default() };
        reader.read_resources();
        reader.read_pools();
        reader.usage
    }
}

struct Reader<'a> {
    side: Side<'a>,
    lock: &'a Lock,
    usage: Usage,
}
