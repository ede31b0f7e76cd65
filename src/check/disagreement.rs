//! Whether the sanitized and the plain run of a dispatch gave the same contents.

use super::texels::Comparison;
use super::wanted::Wanted;
use crate::model::{Contents, Expect};

/// How two runs of one dispatch differ beyond the tolerance of `expect`, or else the default one.
/// The words call the second run's values the expected ones.
pub fn disagreement(
    first: &Contents,
    second: &Contents,
    expect: Option<&Expect>,
) -> Option<String> {
    let tolerance = expect.and_then(|expect| expect.tolerance);
    let max_pixels = expect.map_or(0, |expect| expect.max_pixels);
    let (share, details) = match (first, second) {
        (Contents::Image(first), Contents::Image(second)) => {
            let found =
                Comparison::new(first.format, tolerance).beyond(max_pixels, first, second)?;
            (found.share(first), found.details(first, second, [0; 3]))
        }
        (
            Contents::Buffer {
                layout,
                bytes: first,
            },
            Contents::Buffer { bytes: second, .. },
        ) if first != second => {
            let found = Wanted::all(layout, second.to_vec()).compare(first, tolerance, false);
            let found = found.ok()?.filter(|found| found.count > max_pixels)?;
            (found.share(), found.details)
        }
        _ => return None,
    };
    Some(format!("{share} differ{details}"))
}
