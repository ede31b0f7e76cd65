//! Group counts, the limits on them, and splitting what exceeds those.
//!
//! A size is always three numbers, and an axis that is not used is 1.

use super::resource_limits;
use crate::model::region::coordinates;
use crate::model::words::{thousands, tuple};
use crate::model::{Code, Finding, Interface, Limits, Place, Region};

const AXES: [&str; 3] = ["x", "y", "z"];

/// The fewest groups that hold `threads`.
pub fn covering(threads: [u32; 3], local_size: [u32; 3]) -> [u32; 3] {
    std::array::from_fn(|i| threads[i].div_ceil(local_size[i].max(1)))
}

/// The product of its sides, or the largest number if that overflows.
pub fn volume(size: [u32; 3]) -> u64 {
    size.iter()
        .fold(1, |volume, &side| volume.saturating_mul(side.into()))
}

/// How many axes a size really uses.
pub fn axes(size: [u32; 3]) -> usize {
    size.iter()
        .rposition(|&side| side > 1)
        .map_or(1, |last| last + 1)
}

/// Whether one call can dispatch that many groups.
pub fn fit(groups: [u32; 3], limits: &Limits) -> bool {
    (0..3).all(|i| groups[i] <= limits.group_count[i])
}

/// Boxes of groups that tile `groups`, none larger than `most`.
pub fn split(groups: [u32; 3], most: [u32; 3]) -> impl Iterator<Item = Region> {
    let counts = covering(groups, most);
    (0..volume(counts) as usize).map(move |index| {
        let piece = coordinates(counts, index);
        let start: [u32; 3] = std::array::from_fn(|i| piece[i] * most[i]);
        Region {
            start,
            size: std::array::from_fn(|i| most[i].min(groups[i] - start[i])),
        }
    })
}

/// The largest box within `most` that holds at most `count` of `groups`.
pub fn batch(groups: [u32; 3], most: [u32; 3], mut count: u64) -> [u32; 3] {
    std::array::from_fn(|i| {
        let side = u64::from(groups[i].min(most[i])).min(count).max(1);
        count /= side;
        side as u32
    })
}

/// 64 invocations fit the least limits of every specification.
pub fn automatic_local_size(axes: usize) -> [u32; 3] {
    [[64, 1, 1], [8, 8, 1], [4, 4, 4]][axes.clamp(1, 3) - 1]
}

/// What is over the limits in a program itself.
pub fn check_program(interface: &Interface, limits: &Limits) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(check_local_size(interface, limits));
    findings.extend(check_shared_memory(interface, limits));
    if let Some(profile) = limits.profile {
        findings.extend(resource_limits::check(interface, profile));
    }
    findings
}

fn check_local_size(interface: &Interface, limits: &Limits) -> Option<Finding> {
    let size = interface.local_size?;
    let message = if let Some(i) = (0..3).find(|&i| size[i] > limits.group_size[i]) {
        format!(
            "local_size_{} is {}, but GL_MAX_COMPUTE_WORK_GROUP_SIZE allows {}",
            AXES[i], size[i], limits.group_size[i]
        )
    } else if volume(size) > limits.invocations.into() {
        format!(
            "the local size {} has {} invocations, \
             but GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS allows {}",
            tuple(size),
            thousands(volume(size)),
            thousands(limits.invocations)
        )
    } else {
        return None;
    };
    let smaller = tuple(automatic_local_size(axes(size)));
    let help = format!("use a smaller work group, such as {smaller}, and dispatch more groups");
    Some(
        Finding::new(Code::OverLimit, message)
            .at(&interface.local_size_place)
            .help(help),
    )
}

fn check_shared_memory(interface: &Interface, limits: &Limits) -> Option<Finding> {
    if interface.shared_bytes <= limits.shared_bytes.into() {
        return None;
    }
    let message = format!(
        "shared variables take at least {} bytes, but GL_MAX_COMPUTE_SHARED_MEMORY_SIZE allows {}",
        thousands(interface.shared_bytes),
        thousands(limits.shared_bytes)
    );
    let help = "use smaller tiles, or pack their values";
    Some(
        Finding::new(Code::OverLimit, message)
            .at(&interface.shared_place)
            .help(help),
    )
}

/// The application's own count is checked, not split. `source` says where it came from.
pub fn check_count(
    groups: [u32; 3],
    limits: &Limits,
    source: &str,
    place: Option<&Place>,
) -> Option<Finding> {
    let i = (0..3).find(|&i| groups[i] > limits.group_count[i])?;
    let (count, most) = (thousands(groups[i]), thousands(limits.group_count[i]));
    let message = format!(
        "{source} asks for {count} groups in {}, but GL_MAX_COMPUTE_WORK_GROUP_COUNT allows {most}",
        AXES[i]
    );
    let help = "use larger groups or another axis, or split the dispatch; \
                glassay splits a size given as `threads` or `over`";
    Some(
        Finding::new(Code::OverLimit, message)
            .at(place)
            .note(format!("the group count is {}", tuple(groups)))
            .help(help),
    )
}

#[cfg(test)]
mod tests {
    use proptest::array::uniform3;
    use proptest::prelude::*;

    use super::*;
    use crate::model::region::{coordinates, linear};

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn every_texel_is_covered_once_and_no_limit_is_passed(
            threads in uniform3(1u32..24), local in uniform3(1u32..6),
            most in uniform3(1u32..7), count in 1u64..60,
        ) {
            let groups = covering(threads, local);
            prop_assert!((0..3).all(|i| (groups[i] - 1) * local[i] < threads[i]));
            let mut visits = vec![0; volume(threads) as usize];
            for piece in split(groups, batch(groups, most, count)) {
                prop_assert!((0..3).all(|i| (1..=most[i]).contains(&piece.size[i])));
                prop_assert!(volume(piece.size) <= count);
                let invocations = std::array::from_fn(|i| piece.size[i] * local[i]);
                for index in 0..volume(invocations) as usize {
                    let within = coordinates(invocations, index);
                    let id = [0, 1, 2].map(|i| within[i] + piece.start[i] * local[i]);
                    if (0..3).all(|i| id[i] < threads[i]) {
                        visits[linear(threads, id)] += 1;
                    }
                }
            }
            prop_assert!(visits.iter().all(|&visits| visits == 1));
        }
    }

    #[test]
    fn the_largest_size_does_not_overflow() {
        let last = split(covering([u32::MAX, 1, 1], [1; 3]), [65_535; 3])
            .last()
            .unwrap();
        assert_eq!(
            u64::from(last.start[0]) + u64::from(last.size[0]),
            u64::from(u32::MAX)
        );
    }
}
