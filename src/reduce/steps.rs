//! Ways to make the case around the shaders simpler: fewer steps and resources, and less work.

use super::draft::is_sized_by_resource;
use super::edits::runs;
use crate::model::{Action, BufferContents, Case, Dispatch, Extent, ImageContents, Step};

/// Counts down to the one proposal that is wanted.
struct Turn(usize);

impl Turn {
    fn is_now(&mut self) -> bool {
        self.0 = self.0.wrapping_sub(1);
        self.0 == usize::MAX
    }
}

/// The case with proposal `index` taken, or `None` past the last.
pub fn simplified(case: &Case, index: usize, may_resize: bool) -> Option<Case> {
    let (mut case, turn) = (case.clone(), &mut Turn(index));
    // Of a `.shader_test`, only whole lines can be left out.
    let is_piglit = case.rules.lenient;
    let changed = drop_steps(&mut case.steps, turn)
        || (!is_piglit
            && (drop_resource(&mut case, turn)
                || (may_resize && halve(&mut case, turn))
                || plainer(&mut case, turn)));
    changed.then_some(case)
}

fn drop_steps(steps: &mut Vec<Step>, turn: &mut Turn) -> bool {
    if let Some(run) = runs(steps.len()).find(|_| turn.is_now()) {
        steps.drain(run);
        return true;
    }
    (0..steps.len()).any(|index| match &mut steps[index].action {
        Action::Repeat {
            times: 0 | 1,
            steps: inner,
        }
        | Action::Each(inner)
            if turn.is_now() =>
        {
            let inner = std::mem::take(inner);
            steps.splice(index..=index, inner);
            true
        }
        Action::Repeat {
            times: times @ 2.., ..
        } if turn.is_now() => {
            *times /= 2;
            true
        }
        Action::Repeat { steps: inner, .. } | Action::Each(inner) => drop_steps(inner, turn),
        _ => false,
    })
}

fn drop_resource(case: &mut Case, turn: &mut Turn) -> bool {
    if let Some(index) = case.images.iter().position(|_| turn.is_now()) {
        drop(case.images.remove(index));
    } else if let Some(index) = case.buffers.iter().position(|_| turn.is_now()) {
        drop(case.buffers.remove(index));
    } else {
        return false;
    }
    true
}

/// Halves every size at once, as resources must often match, and then each by itself.
fn halve(case: &mut Case, turn: &mut Turn) -> bool {
    (turn.is_now() && halve_where(case, &mut || true)) || halve_where(case, &mut || turn.is_now())
}

fn halve_where(case: &mut Case, is_chosen: &mut dyn FnMut() -> bool) -> bool {
    let mut changed = false;
    let mut half = |size: usize| {
        let halves = size > 1 && is_chosen();
        changed |= halves;
        if halves { size / 2 } else { size }
    };
    for (_, image) in case
        .images
        .iter_mut()
        .filter(|(_, image)| !matches!(image.contents, ImageContents::File(_)))
    {
        image
            .size
            .iter_mut()
            .for_each(|side| *side = half(*side as usize) as u32);
    }
    case.buffers
        .iter_mut()
        .for_each(|(_, buffer)| buffer.len = buffer.len.map(&mut half));
    Step::change_leaves(&mut case.steps, &mut |action| {
        if let Action::Dispatch(Dispatch {
            extent: Extent::Threads(size) | Extent::Groups(size),
            ..
        }) = action
        {
            *size = size.map(|side| half(side as usize) as u32);
        }
    });
    changed
}

/// One work group in place of a size that depends on a resource, and zeros in place of noise.
fn plainer(case: &mut Case, turn: &mut Turn) -> bool {
    let mut changed = false;
    let mut is_now = || turn.is_now().then(|| changed = true).is_some();
    Step::change_leaves(&mut case.steps, &mut |action| match action {
        Action::Dispatch(dispatch) if is_sized_by_resource(dispatch) && is_now() => {
            dispatch.extent = Extent::Groups([1; 3])
        }
        _ => {}
    });
    for (_, image) in &mut case.images {
        if matches!(
            image.contents,
            ImageContents::Random(_) | ImageContents::Pattern
        ) && is_now()
        {
            image.contents = ImageContents::Fill(0.into());
        }
    }
    for (_, buffer) in &mut case.buffers {
        if matches!(buffer.contents, BufferContents::Random(_)) && is_now() {
            buffer.contents = BufferContents::Fill(0.into());
        }
    }
    changed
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
