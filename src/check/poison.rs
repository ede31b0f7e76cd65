//! Tells from a result alone that part of it was never written.
//!
//! A compiler may drop the store of an undefined value, and without the sanitizer nothing sees a
//! store at all. What is left is the poison that the resource began with. But a shader may also
//! store those very bytes: grey 205 in `rgba8` is poison too. A result with such a grey has other
//! greys, so poison counts only where no other texel or scalar is one byte repeated.

use super::judge::Verdict;
use crate::model::bounds::POISON;
use crate::model::words::{counted, thousands};
use crate::model::{ErrorKind, Expect, Expected, failed};

/// Fewer bytes than this are too easily poison by chance.
const LEAST_BYTES: usize = 4;

/// Among random words, far fewer than one in so many is poison.
const WORDS_PER_CHANCE: usize = 1 << 20;

const HELP: &str = "help: a compiler may drop the store of a value that was never set; if the gaps \
                    or those bytes are meant, give it a `fill`";

/// Makes a verdict say "never written" where that is its cause, and keeps poison out of goldens.
/// `units` are the bytes of each texel or scalar that was compared, and `noun` is what one is.
pub fn amend<'a>(
    verdict: Verdict,
    expect: &Expect,
    units: impl Iterator<Item = &'a [u8]> + Clone,
    noun: &str,
) -> Verdict {
    let is_golden = matches!(expect.expected, Expected::Golden(_));
    let is_suspect = match &verdict.result {
        Err(error) => error.kind() == ErrorKind::Failed,
        Ok(()) if verdict.blessed.is_some() => true,
        // Poison is finite, is sorted, and equals the poison of another resource.
        Ok(()) if !expect.compares_values() || expect.other().is_some() => true,
        // A golden of nothing but poison proves nothing. For any other this ends at once.
        Ok(()) => is_golden && units.clone().all(is_poison),
    };
    let Some(unwritten) = is_suspect.then(|| never_written(units, noun)).flatten() else {
        return verdict;
    };
    let error = match &verdict.result {
        Err(error) if !is_golden => failed!("{error}\n  = {unwritten}\n  = {HELP}"),
        _ => failed!("{unwritten}\n  = {HELP}"),
    };
    Verdict {
        result: Err(error),
        blessed: None,
        ..verdict
    }
}

/// The same for a buffer, by the first word of each scalar that lies at one of `offsets`.
pub fn amend_for_buffer(
    verdict: Verdict,
    expect: &Expect,
    bytes: &[u8],
    offsets: impl FnOnce() -> Vec<usize>,
) -> Verdict {
    // Listing the scalars of a large buffer is slow, and most buffers hold no poison at all.
    if !bytes.as_chunks().0.contains(&[POISON; 4]) {
        return verdict;
    }
    let offsets = offsets();
    let words = offsets.iter().map(|&offset| &bytes[offset..offset + 4]);
    amend(verdict, expect, words, "value")
}

/// How much is poison, unless that could be what the shader meant to store.
fn never_written<'a>(units: impl Iterator<Item = &'a [u8]>, noun: &str) -> Option<String> {
    let (mut total, mut poisoned, mut unit_bytes) = (0, 0, 0);
    for unit in units {
        if is_poison(unit) {
            poisoned += 1;
        } else if is_like_poison(unit) {
            return None;
        }
        total += 1;
        unit_bytes = unit.len();
    }
    let is_sure = if poisoned == total {
        total * unit_bytes >= LEAST_BYTES
    } else {
        unit_bytes >= LEAST_BYTES && poisoned > total / WORDS_PER_CHANCE
    };
    let (poisoned, total) = (thousands(poisoned), counted(total, noun));
    is_sure.then(|| format!("{poisoned} of {total} were never written: they still hold poison"))
}

fn is_poison(unit: &[u8]) -> bool {
    unit.iter().all(|&byte| byte == POISON)
}

/// Whether it is one byte repeated. All zeros and all ones are too common to mean anything.
fn is_like_poison(unit: &[u8]) -> bool {
    !matches!(unit[0], 0x00 | 0xFF) && unit.iter().all(|&byte| byte == unit[0])
}
