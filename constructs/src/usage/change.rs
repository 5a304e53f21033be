//! The size and the cost of a cluster on both sides of a change.

use std::borrow::Cow;

use super::fleet::{Fleet, Machine};
use super::{Bill, Unpriced, Usage};
use crate::base::Path;
use crate::diff::{Capacity, Change, Cost, Diff, Effect, Largest, Shift, Uncounted};
use crate::model::assembly::Assembly;
use crate::model::lock::{Lock, Prices};

/// Gives `diff` its capacity and its cost. Both sides are priced by `lock`.
pub fn weigh(diff: &mut Diff, before: &Assembly, after: &Assembly, lock: &Lock) {
    Sides::of(diff, before, after, lock).weigh(diff, &lock.prices);
}

/// What a cluster uses before a change and after it.
#[derive(Debug)]
pub struct Sides {
    /// What it uses now.
    pub before: Usage,
    after: Usage,
    altered: Vec<Altered>,
}

impl Sides {
    /// `diff` leads from `before` to `after`.
    pub fn of(diff: &Diff, before: &Assembly, after: &Assembly, lock: &Lock) -> Self {
        // A store that has left the config is billed until it is deleted.
        let mut after = Cow::Borrowed(after);
        for (name, step) in before.steps.iter().filter(|(name, _)| diff.kept.contains_key(*name)) {
            after.to_mut().steps.insert(name.clone(), step.clone());
        }
        let altered = diff.changes.iter().filter_map(|it| Altered::of(it, &after)).collect();
        Self { before: Usage::of(before, lock), after: Usage::of(&after, lock), altered }
    }

    /// Gives `diff` its capacity, and its cost at these prices.
    pub fn weigh(&self, diff: &mut Diff, prices: &Prices) {
        let sides = [&self.before, &self.after];
        let count = |fewest: fn(&Fleet) -> u64, of_node: fn(&Machine) -> u64| {
            let [before, after] = sides.map(|Usage { fleets, .. }| {
                let most = |sum: u64, it: &Fleet| Some(sum.saturating_add(it.most(of_node)?));
                (
                    fleets.iter().map(fewest).fold(0, u64::saturating_add),
                    fleets.iter().try_fold(0, most),
                )
            });
            shift(before, after)
        };
        diff.capacity = Some(Capacity {
            nodes: count(|fleet| fleet.min, |_| 1),
            accelerators: count(Fleet::fewest_accelerators, Machine::accelerators),
        });

        let [old, new] = sides.map(|usage| usage.bill(prices));
        let sums = |bill: &Bill| Some((bill.monthly.min?, bill.monthly.max));
        let priced = new.currency.clone().zip(sums(&old).zip(sums(&new)));
        diff.cost = priced.map(|(currency, (before, after))| Cost {
            currency,
            priced_on: new.priced_on.clone(),
            monthly: shift(before, after),
            largest_rise: largest_rise(&old, &new),
        });
        diff.uncounted = only_in(&new, &old, true).chain(only_in(&old, &new, false)).collect();
        diff.uncounted.extend(self.altered.iter().filter_map(|it| it.uncounted(&old, &new)));
    }
}

/// A resource that stays, and changes in more than its tags.
#[derive(Debug)]
struct Altered {
    kind: String,
    /// The places at which a bill may list it: its construct's, and its own under `resources`.
    paths: [Path; 2],
}

impl Altered {
    fn of(change: &Change, after: &Assembly) -> Option<Self> {
        let step = &after.steps.get(&change.step)?.path;
        let is_altered = !matches!(change.action, Effect::Add | Effect::Remove)
            && change.properties.iter().any(|it| !it.path.starts_with("Tags"));
        is_altered.then(|| Self {
            kind: change.kind.clone(),
            paths: [step.clone(), step.key(&change.id)],
        })
    }

    /// If it has no price on either side, the change may make it any amount dearer.
    fn uncounted(&self, old: &Bill, new: &Bill) -> Option<Uncounted> {
        let is_it = |it: &&Unpriced| it.what == self.kind && self.paths.contains(&it.path);
        old.unpriced.iter().find(is_it)?;
        let Unpriced { path, what, reason, .. } = new.unpriced.iter().find(is_it)?;
        let text = format!("{path}: a change to {what} ({reason})");
        Some(Uncounted { text, is_added: true, lacks_a_price: true })
    }
}

fn shift<T>(before: (T, Option<T>), after: (T, Option<T>)) -> Shift<T> {
    Shift {
        before: before.0,
        after: after.0,
        largest: Largest { before: before.1, after: after.1 },
    }
}

/// A pool that had no bound, and still has none, must not hide the growth of all else.
fn largest_rise(old: &Bill, new: &Bill) -> Option<f64> {
    let is_open = |bill: &Bill, path: &Path| {
        bill.items.iter().any(|it| it.path == *path && it.monthly.max.is_none())
    };
    let sum = |bill: &Bill| -> Option<f64> {
        bill.items.iter().filter(|it| !is_open(old, &it.path)).map(|it| it.monthly.max).sum()
    };
    Some(sum(new)? - sum(old)?)
}

fn only_in<'a>(one: &'a Bill, other: &'a Bill, is_added: bool) -> impl Iterator<Item = Uncounted> {
    let mut unmatched: Vec<&Unpriced> = other.unpriced.iter().collect();
    let own = one.unpriced.iter().filter(move |it| {
        let twin = unmatched.iter().position(|other| other == it);
        twin.map(|at| unmatched.swap_remove(at)).is_none()
    });
    own.map(move |Unpriced { path, what, reason, lacks_a_price }| {
        let place = if *path == Path::root() { String::new() } else { format!("{path}: ") };
        Uncounted {
            text: format!("{place}{what} ({reason})"),
            is_added,
            lacks_a_price: *lacks_a_price,
        }
    })
}
