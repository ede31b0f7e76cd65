//! The search: takes every proposal that keeps the symptom, until a whole round finds none.
//!
//! A proposal that is taken leaves the list, and the next moves into its place. So each loop here
//! stays at its index after a success, and moves on only after a refusal.

use super::draft::Draft;
use super::edits::{self, Pass};
use super::judge::Judge;
use super::{definedness, steps};
use crate::model::Result;

/// How far a reduction has come.
#[derive(Clone, Copy)]
pub struct Progress {
    pub lines: usize,
    pub trials: usize,
}

pub fn shrink(draft: Draft, judge: &mut Judge, report: &dyn Fn(Progress)) -> Result<Draft> {
    let mut search = Search {
        draft,
        judge,
        report,
        taken: 0,
    };
    let sources = 0..search.draft.sources.len();
    for source in sources.clone() {
        if let Some(initialised) = definedness::initialised(&search.draft.sources[source]) {
            search.attempt(search.draft.with_source(source, initialised))?;
        }
    }
    loop {
        let taken_before = search.taken;
        search.simplify_case()?;
        for pass in edits::PASSES {
            for source in sources.clone() {
                search.simplify_source(source, pass)?;
            }
        }
        if search.taken == taken_before {
            return Ok(search.draft);
        }
    }
}

struct Search<'a, 'j> {
    /// The smallest case so far that shows the symptom.
    draft: Draft,
    judge: &'a mut Judge<'j>,
    report: &'a dyn Fn(Progress),
    /// How many proposals have been taken.
    taken: usize,
}

impl Search<'_, '_> {
    /// Takes the proposal if it keeps the symptom, and says whether it did.
    fn attempt(&mut self, proposal: Draft) -> Result<bool> {
        let is_taken = self.judge.accepts(&proposal)?;
        if is_taken {
            self.draft = proposal;
            self.taken += 1;
        }
        (self.report)(Progress {
            lines: self.draft.lines(),
            trials: self.judge.trials,
        });
        Ok(is_taken)
    }

    fn simplify_case(&mut self) -> Result<()> {
        let may_resize = self.judge.may_resize();
        let mut index = 0;
        while let Some(case) = steps::simplified(&self.draft.case, index, may_resize) {
            if !self.attempt(self.draft.with_case(case))? {
                index += 1;
            }
        }
        Ok(())
    }

    fn simplify_source(&mut self, source: usize, pass: Pass) -> Result<()> {
        if !self.draft.uses(&self.draft.sources[source]) {
            return Ok(());
        }
        let mut proposals = pass(&self.draft.sources[source]);
        let mut index = 0;
        while let Some(edit) = proposals.get(index) {
            if let Some(edited) = edits::apply(&self.draft.sources[source], edit)
                && self.attempt(self.draft.with_source(source, edited))?
            {
                proposals = pass(&self.draft.sources[source]);
            } else {
                index += 1;
            }
        }
        Ok(())
    }
}
