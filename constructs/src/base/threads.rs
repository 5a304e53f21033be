//! Shares the steps of a large cluster with a second thread.

use std::sync::{Barrier, Mutex, MutexGuard, PoisonError};
use std::{iter, thread};

/// With fewer, starting a second thread costs more than it saves.
const ITEMS_WORTH_A_THREAD: usize = 64;

/// How many may work at once.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Threads {
    One,
    Two,
}

impl Threads {
    /// What `work` gives for each item, in the order of the items.
    pub fn map<T: Send, R: Send>(
        self,
        items: impl ExactSizeIterator<Item = T> + Send,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        if self == Self::One || items.len() < ITEMS_WORTH_A_THREAD {
            return items.map(work).collect();
        }
        let mut results = Vec::from_iter(iter::repeat_with(|| None).take(items.len()));
        let queue = Mutex::new(items.zip(&mut results));
        let take_what_is_left = || {
            for (item, result) in iter::from_fn(|| lock(&queue).next()) {
                *result = Some(work(item));
            }
        };
        // Linux may queue a new thread behind its parent, but wakes one that waited on an idle core.
        let both_run = Barrier::new(2);
        let work_together = || {
            both_run.wait();
            take_what_is_left();
        };
        thread::scope(|scope| match thread::Builder::new().spawn_scoped(scope, work_together) {
            Ok(_) => work_together(),
            Err(_) => take_what_is_left(),
        });
        drop(queue);
        results.into_iter().flatten().collect()
    }
}

/// A panic ends the whole synthesis, so poison tells nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
