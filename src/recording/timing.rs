//! Whether a case got slower by more than its own runs vary.

// A slowdown counts only if it passes all three of these.
/// As a multiple of the noise.
const NOISE_FACTOR: u64 = 3;
/// As a share of the old time.
const LEAST_PERCENT: u64 = 50;
const LEAST_NANOSECONDS: u64 = 1_000_000;

/// The fastest run, and how far the median lies above it. The slowest is ignored: a first run also
/// compiles.
fn best_and_noise(times: &[u64]) -> Option<(u64, u64)> {
    let mut times = times.to_vec();
    times.sort_unstable();
    (times.len() > 1).then(|| (times[0], times[times.len() / 2] - times[0]))
}

/// Says how much slower the new runs are, if they are.
pub fn slowdown(old: &[u64], new: &[u64]) -> Option<String> {
    let ((old, old_noise), (new, new_noise)) = (best_and_noise(old)?, best_and_noise(new)?);
    let noise = old_noise.saturating_add(new_noise);
    let margin = noise
        .saturating_mul(NOISE_FACTOR)
        .max(old / 100 * LEAST_PERCENT)
        .max(LEAST_NANOSECONDS);
    let [old_ms, new_ms, noise_ms] = [old, new, noise].map(|nanoseconds| nanoseconds as f64 / 1e6);
    (new.saturating_sub(old) > margin).then(|| {
        format!(
            "GPU time went from {old_ms:.2} ms to {new_ms:.2} ms, with {noise_ms:.2} ms of noise"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_slower(old: &[u64], new: &[u64]) -> bool {
        let nanoseconds = |micros: &[u64]| {
            micros
                .iter()
                .map(|micros| micros * 1000)
                .collect::<Vec<_>>()
        };
        slowdown(&nanoseconds(old), &nanoseconds(new)).is_some()
    }

    #[test]
    fn a_steady_slowdown_counts_despite_a_slow_first_run() {
        assert!(is_slower(
            &[90_000, 10_000, 10_200],
            &[95_000, 20_000, 20_300]
        ));
    }

    #[test]
    fn noise_small_changes_and_single_runs_do_not() {
        assert!(!is_slower(
            &[10_000, 16_000, 30_000],
            &[20_000, 21_000, 22_000]
        ));
        assert!(!is_slower(
            &[10_000, 10_000, 10_000],
            &[12_000, 12_000, 12_000]
        ));
        assert!(!is_slower(&[100, 100, 100], &[900, 900, 900]));
        assert!(!is_slower(&[10_000], &[90_000]));
    }
}
