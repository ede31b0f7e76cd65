//! The order in which parts of a list are tried for removal, as in delta debugging.

use std::ops::Range;

/// The whole of a list, then its halves, its quarters and so on down to single entries. Of each
/// size the later ones come first, since they use the earlier.
pub fn halving_ranges(len: usize) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut size = len;
    while size > 0 {
        let starts = (0..len).step_by(size).rev();
        ranges.extend(starts.map(|start| start..len.min(start + size)));
        size = if size == 1 { 0 } else { size.div_ceil(2) };
    }
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_halve_down_to_single_entries() {
        assert_eq!(halving_ranges(3), [0..3, 2..3, 0..2, 2..3, 1..2, 0..1]);
        assert!(halving_ranges(0).is_empty());
    }
}
