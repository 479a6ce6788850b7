//! Polls many watchers at once.
//!
//! One getter is called on a whole batch before the next one, so the CPU predicts its indirect calls and overlaps their
//! cache misses. The objects of the next batch are prefetched meanwhile.

use smallvec::SmallVec;

use super::{PropertyChange, PropertyWatcher};
use crate::extract::prefetch::{CACHE_LINE_SIZE, prefetch_address, prefetch_value};

const BATCH_SIZE: usize = 16;

type Batch<T> = SmallVec<T, BATCH_SIZE>;

/// Polls the watcher of each of `owners`, and calls `process` with each batch of owners and their changes, in order.
pub fn poll_in_batches<Owner: AsMut<PropertyWatcher>, Error>(
    mut owners: &mut [&mut Owner],
    mut process: impl FnMut(&mut [&mut Owner], &[PropertyChange]) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut previous_words = Vec::new();
    while let Some(batch) =
        owners.split_off_mut(..owners.len().min(BATCH_SIZE)).filter(|batch| !batch.is_empty())
    {
        for owner in owners.iter().skip(BATCH_SIZE).take(BATCH_SIZE) {
            prefetch_value::<Owner>(owner);
        }
        let next_addresses: Batch<_> =
            owners.iter_mut().take(BATCH_SIZE).map(|owner| owner.as_mut().address).collect();
        let mut watchers: Batch<_> = batch.iter_mut().map(|owner| owner.as_mut()).collect();
        let mut changes = Batch::new();
        for run in watchers.chunk_by_mut(|first, second| std::ptr::eq(first.table, second.table)) {
            let addresses = next_addresses.get(changes.len()..).unwrap_or_default();
            poll_run(run, addresses, &mut previous_words, &mut changes);
        }
        drop(watchers);
        process(batch, &changes)?;
    }
    Ok(())
}

/// Polls `watchers`, which have the same table, and appends to `changes`. Prefetches as many of `next_addresses`.
fn poll_run(
    watchers: &mut [&mut PropertyWatcher],
    next_addresses: &[usize],
    previous_words: &mut Vec<u64>,
    changes: &mut Batch<PropertyChange>,
) {
    let table = watchers[0].table;
    previous_words.clear();
    let mut targets = Batch::new();
    for (index, watcher) in watchers.iter_mut().enumerate() {
        previous_words.extend_from_slice(&watcher.words);
        let next_address = next_addresses.get(index).copied().unwrap_or(watcher.address);
        targets.push((watcher.find_object(), watcher.words.as_mut_ptr(), next_address));
    }

    let mut offset = 0;
    let prefetch_stride = table.prefetch_size.div_ceil(table.getters.len());
    for (index, getter) in table.getters.iter().enumerate() {
        for &(object, words, next_address) in targets.iter().filter(|(object, ..)| !object.is_null()) {
            let mut prefetch_offset = (index * prefetch_stride).next_multiple_of(CACHE_LINE_SIZE);
            while prefetch_offset < (index + 1) * prefetch_stride {
                prefetch_address(next_address + prefetch_offset);
                prefetch_offset += CACHE_LINE_SIZE;
            }
            // SAFETY: `object` is alive, and `words` has `word_count` words for each getter.
            unsafe { getter.call(object, &getter.argument, words.add(offset)) };
        }
        offset += getter.word_count;
    }

    let mut previous_words = &previous_words[..];
    for (watcher, &(object, ..)) in watchers.iter_mut().zip(&targets) {
        let (own_words, other_words) = previous_words.split_at(watcher.words.len());
        previous_words = other_words;
        if !object.is_null() {
            // SAFETY: `object` is the watched object, and getters free no node.
            unsafe { watcher.call_indexed_getter(object) };
        }
        changes.push(watcher.compare_with(own_words));
    }
}
