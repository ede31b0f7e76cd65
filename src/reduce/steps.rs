//! Ways to make the case around the shaders simpler: fewer steps and resources, and less work.
//!
//! The proposals are numbered, and none is made before it is wanted. Every function here walks the
//! places that it could change in a fixed order, and changes the one at which the [`Countdown`]
//! ends.

use super::halving::halving_ranges;
use crate::model::{Action, BufferContents, Case, Extent, ImageContents, Step};

/// How many proposals are still to be passed over. `None` once the wanted one has been made.
struct Countdown(Option<usize>);

impl Countdown {
    /// Counts one proposal, and says whether it is the wanted one.
    fn is_next(&mut self) -> bool {
        let is_next = self.0 == Some(0);
        self.0 = self.0.and_then(|left| left.checked_sub(1));
        is_next
    }

    fn has_ended(&self) -> bool {
        self.0.is_none()
    }
}

/// The case with proposal `index` taken, or `None` past the last.
pub fn simplified(case: &Case, index: usize, may_resize: bool) -> Option<Case> {
    let mut case = case.clone();
    let countdown = &mut Countdown(Some(index));
    drop_steps(&mut case.steps, countdown);
    // Of a `.shader_test`, only whole lines can be left out.
    let is_piglit = case.rules.lenient;
    if !is_piglit {
        case.images.retain(|_| !countdown.is_next());
        case.buffers.retain(|_| !countdown.is_next());
        if may_resize {
            halve(&mut case, countdown);
        }
        make_plainer(&mut case, countdown);
    }
    countdown.has_ended().then_some(case)
}

/// Drops steps, puts a group's steps in its place, or halves a repeat.
fn drop_steps(steps: &mut Vec<Step>, countdown: &mut Countdown) {
    for range in halving_ranges(steps.len()) {
        if countdown.is_next() {
            steps.drain(range);
            return;
        }
    }
    for index in 0..steps.len() {
        let (times, inner) = match &mut steps[index].action {
            Action::Repeat { times, steps } => (Some(times), steps),
            Action::Each(steps) => (None, steps),
            _ => continue,
        };
        if !countdown.is_next() {
            drop_steps(inner, countdown);
            continue;
        }
        if let Some(times @ 2..) = times {
            *times /= 2;
        } else {
            let inner = std::mem::take(inner);
            steps.splice(index..=index, inner);
        }
        return;
    }
}

/// Halves every size at once, as resources must often match, and then each by itself.
fn halve(case: &mut Case, countdown: &mut Countdown) {
    let mut can_shrink = false;
    change_sizes(case, |size| {
        can_shrink |= size > 1;
        size
    });
    let halves_all = can_shrink && countdown.is_next();
    change_sizes(case, |size| {
        let halves = size > 1 && (halves_all || countdown.is_next());
        if halves { size / 2 } else { size }
    });
}

/// Changes each side of an image, each buffer's length and each count of a dispatch.
fn change_sizes(case: &mut Case, mut change: impl FnMut(usize) -> usize) {
    for (_, image) in &mut case.images {
        // A file has a size of its own.
        if image.contents.files().is_empty() {
            for side in &mut image.size {
                *side = change(*side as usize) as u32;
            }
        }
    }
    for (_, buffer) in &mut case.buffers {
        buffer.len = buffer.len.map(&mut change);
        // Whole words are taken away, and any odd bytes stay.
        buffer.size = buffer.size.map(|bytes| change(bytes / 4) * 4 + bytes % 4);
    }
    Step::change_leaves(&mut case.steps, &mut |action| {
        if let Action::Dispatch(dispatch) = action
            && let Extent::Threads(counts) | Extent::Groups(counts) = &mut dispatch.extent
        {
            *counts = counts.map(|count| change(count as usize) as u32);
        }
    });
}

/// One work group in place of a size that depends on a resource, and zeros in place of noise.
fn make_plainer(case: &mut Case, countdown: &mut Countdown) {
    Step::change_leaves(&mut case.steps, &mut |action| {
        if let Action::Dispatch(dispatch) = action
            && matches!(dispatch.extent, Extent::Inferred | Extent::Over(_))
            && countdown.is_next()
        {
            dispatch.extent = Extent::Groups([1; 3]);
        }
    });
    for (_, image) in &mut case.images {
        let is_generated = matches!(
            image.contents,
            ImageContents::Random(_) | ImageContents::Pattern | ImageContents::Ramp(_)
        );
        if is_generated && countdown.is_next() {
            image.contents = ImageContents::Fill(0.into());
        }
    }
    for (_, buffer) in &mut case.buffers {
        if matches!(buffer.contents, BufferContents::Random(_)) && countdown.is_next() {
            buffer.contents = BufferContents::Fill(0.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Image;

    #[test]
    fn every_proposal_is_a_change_and_they_come_to_an_end() {
        let read = || Step::from(Action::Read("a".into()));
        let steps = vec![
            read(),
            Action::Repeat {
                times: 8,
                steps: vec![read(), read()],
            }
            .into(),
        ];
        let case = Case {
            images: vec![("a".into(), Image::new([8, 1]).random(1))],
            steps,
            ..Case::default()
        };
        let proposals: Vec<_> = (0..100)
            .map_while(|index| simplified(&case, index, true))
            .collect();
        let steps: Vec<u64> = proposals
            .iter()
            .map(|case| Step::count(&case.steps))
            .collect();
        assert_eq!(steps, [0, 1, 16, 9, 9, 9, 9, 17, 17, 17, 17]);
        assert!(
            proposals
                .iter()
                .all(|proposal| format!("{proposal:?}") != format!("{case:?}"))
        );
    }
}
