//! The time and the peak memory of a whole process.

use std::fmt;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub mib: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.seconds < 0.5 {
            write!(f, "{:.1} ms, {:.0} MiB", self.seconds * 1000.0, self.mib)
        } else {
            write!(f, "{:.2} s, {:.0} MiB", self.seconds, self.mib)
        }
    }
}

/// Makes the command of one run. It is not timed.
pub type Prepare<'a> = &'a dyn Fn() -> Result<Command>;

/// The median of so many runs, after one that warms the caches.
pub fn median(runs: usize, prepare: impl Fn() -> Result<Command>) -> Result<Cost> {
    in_turns(runs, [(1, &prepare)]).map(|[cost]| cost)
}

/// The median of each command, which runs so many times in each round. They take turns, so that a
/// slow spell of the machine falls on all of them.
pub fn in_turns<const N: usize>(
    rounds: usize,
    commands: [(usize, Prepare<'_>); N],
) -> Result<[Cost; N]> {
    for (_, prepare) in commands {
        once(&mut prepare()?)?;
    }
    let mut costs = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for ((runs, prepare), costs) in commands.iter().zip(&mut costs) {
            for _ in 0..*runs {
                costs.push(once(&mut prepare()?)?);
            }
        }
    }
    Ok(costs.map(|costs| {
        let middle = |figure: fn(&Cost) -> f64| {
            let mut figures: Vec<f64> = costs.iter().map(figure).collect();
            figures.sort_by(f64::total_cmp);
            figures[figures.len() / 2]
        };
        Cost { seconds: middle(|cost| cost.seconds), mib: middle(|cost| cost.mib) }
    }))
}

pub fn once(command: &mut Command) -> Result<Cost> {
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let ended = command.spawn().with_context(|| format!("cannot run {command:?}"))?.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(ended.status.success(), "{command:?} failed");
    Ok(Cost { seconds, mib: ended.rusage.maxrss as f64 / f64::from(1 << 20) })
}

/// Runs a step that is not measured.
pub fn succeed(command: &mut Command) -> Result<()> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}
