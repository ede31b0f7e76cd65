//! Shares a list of cases among several workers on one driver.
//!
//! Each worker has a thread, which takes the next case whenever it is free. Results come back to
//! the calling thread, so that printing them needs no lock.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use super::config::DriverChoice;
use super::discover::Found;
use super::worker::Worker;
use crate::model::{Driver, Result};

pub enum Progress<T> {
    /// Comes first, and once.
    Started(Driver),
    Finished(T),
}

/// Calls `work` for each case on one of `jobs` threads, and `tell` on this one. An error stops the
/// cases not yet begun.
pub fn for_each<T: Send>(
    choice: &DriverChoice,
    jobs: usize,
    cases: &[Found],
    work: impl Fn(&mut Worker, &Found) -> Result<T> + Sync,
    mut tell: impl FnMut(Progress<T>),
) -> Result<()> {
    let next = AtomicUsize::new(0);
    let (sender, results) = mpsc::sync_channel(jobs.min(cases.len()));
    let take_cases = |mut worker: Worker, sender: mpsc::SyncSender<Result<T>>| {
        while let Some(case) = cases.get(next.fetch_add(1, Ordering::Relaxed)) {
            if sender.send(work(&mut worker, case)).is_err() {
                break;
            }
        }
    };
    thread::scope(|scope| {
        let take_cases = &take_cases;
        for _ in 1..jobs.min(cases.len()) {
            let sender = sender.clone();
            scope.spawn(move || take_cases(Worker::new(choice), sender));
        }
        // Moved in, so that an early return drops it and the threads stop.
        let results = results;
        let mut first = Worker::new(choice);
        tell(Progress::Started(first.driver()?));
        scope.spawn(move || take_cases(first, sender));
        for result in results {
            tell(Progress::Finished(result?));
        }
        Ok(())
    })
}
