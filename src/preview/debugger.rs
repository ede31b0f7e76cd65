//! What the debugger is looking at, and what it must still ask for.
//!
//! It has up to three things open: the chain of a texel or a member, the walk of one invocation on
//! that chain, and the picture of one expression. The user's choice of each is kept as a question,
//! so that all can be asked again after a save. One question is under way at a time.

use std::sync::Arc;

use super::inquirer::{Inquirer, Inquiry};
use super::scene::{Scene, Snapshot};
use super::session::Session;
use crate::model::chain::{DEFAULT_DEPTH, Subject};
use crate::model::chain_text::{Part, Unfolding};
use crate::model::walk::{Picture, Stop, Walk};
use crate::model::{Answer, Chain, Contents, Link, Origin, Output, Question, Trace, TracedImage};

/// A question, and the latest answer to it or to the one before.
pub struct Topic<T> {
    question: Option<Question>,
    must_ask: bool,
    pub answer: Option<T>,
}

impl<T> Default for Topic<T> {
    fn default() -> Self {
        Self {
            question: None,
            must_ask: false,
            answer: None,
        }
    }
}

impl<T> Topic<T> {
    fn choose(&mut self, question: Question) {
        (self.question, self.must_ask) = (Some(question), true);
    }

    fn ask_again(&mut self) {
        self.must_ask = self.question.is_some();
    }

    fn next_question(&mut self) -> Option<Question> {
        self.question
            .clone()
            .filter(|_| std::mem::take(&mut self.must_ask))
    }

    /// Whether an answer that comes now is to the question that stands.
    fn awaits(&self) -> bool {
        self.question.is_some() && !self.must_ask
    }
}

pub struct Debugger {
    inquirer: Inquirer,
    /// The question that is under way.
    asked: Option<Question>,
    /// The run that the answers are about.
    snapshot: Arc<Snapshot>,
    pub chain: Topic<Box<Chain>>,
    pub walk: Topic<Walk>,
    /// With its expression.
    pub picture: Topic<(String, Scene)>,
    /// The index of the walk's current stop.
    pub stop: usize,
    pub unfolding: Unfolding,
    /// Why the last question has no answer.
    pub error: Option<String>,
    /// The line of the chain that was last chosen.
    pub row: usize,
}

impl Debugger {
    pub fn new(inquirer: Inquirer) -> Self {
        let (asked, snapshot, chain, walk, picture, stop, unfolding, error, row) =
            Default::default();
        Self {
            inquirer,
            asked,
            snapshot,
            chain,
            walk,
            picture,
            stop,
            unfolding,
            error,
            row,
        }
    }

    pub fn is_open(&self) -> bool {
        self.chain.question.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.asked.is_some() || self.chain.must_ask || self.walk.must_ask || self.picture.must_ask
    }

    /// Whether the user has chosen something that could be asked now.
    pub fn has_news(&self) -> bool {
        self.asked.is_none() && self.is_busy()
    }

    pub fn explain(&mut self, subject: Subject) {
        self.chain.choose(Question::Why {
            subject,
            depth: DEFAULT_DEPTH,
        });
        (self.walk, self.picture, self.row) = Default::default();
    }

    /// Closes the picture if there is one, and otherwise everything.
    pub fn close(&mut self) {
        if std::mem::take(&mut self.picture).question.is_none() {
            (self.chain, self.walk) = Default::default();
        }
    }

    /// The link of each line that the chain shows.
    fn shown_links(&self) -> Vec<&Link> {
        let parts = self
            .chain
            .answer
            .iter()
            .flat_map(|chain| chain.parts(self.unfolding));
        let lines = parts.flat_map(|part| match part {
            Part::Step(lines) => lines,
            Part::Text(_) => Vec::new(),
        });
        lines.map(|line| line.link).collect()
    }

    /// Goes to the invocation and the time of one of the chain's lines.
    pub fn go_to_row(&mut self, row: usize) {
        let Some(&&Link {
            moment,
            invocation,
            time,
            ..
        }) = self.shown_links().get(row)
        else {
            return;
        };
        self.row = row;
        if let Some((moment, invocation)) = moment.zip(invocation) {
            self.walk.choose(Question::Walk {
                steps_before: moment.steps_before,
                invocation,
                time,
            });
        }
    }

    /// Goes to another invocation of the same dispatch, at about the same time.
    pub fn go_to_invocation(&mut self, other: [u32; 3]) {
        if let Some(Question::Walk { invocation, .. }) = &mut self.walk.question {
            *invocation = other;
            self.walk.ask_again();
        }
    }

    pub fn current(&self) -> Option<(&Walk, &Stop)> {
        let walk = self.walk.answer.as_ref()?;
        Some((walk, walk.stops.get(self.stop)?))
    }

    pub fn step(&mut self, by: isize, over: bool) {
        if let Some(walk) = &self.walk.answer {
            self.go_to_stop(walk.step(self.stop, by, over));
        }
    }

    /// Goes to the next time that a line of the current file runs, or else to the first.
    pub fn go_to_line(&mut self, number: u32) {
        let Some((walk, now)) = self.current() else {
            return;
        };
        let is_there = |index: &usize| {
            let line = &walk.stops[*index].line;
            line.line == number && line.file == now.line.file
        };
        if let Some(index) = (self.stop + 1..walk.stops.len())
            .chain(0..=self.stop)
            .find(is_there)
        {
            self.go_to_stop(index);
        }
    }

    fn go_to_stop(&mut self, index: usize) {
        self.stop = index;
        let now = self.current().map(|(_, stop)| stop.time);
        if let (Some(Question::Walk { time, .. }), Some(now)) = (&mut self.walk.question, now) {
            *time = now;
        }
    }

    /// Shows one of the current line's expressions over all invocations.
    pub fn show_picture(&mut self, index: usize) {
        let Some((walk, stop)) = self.current() else {
            return;
        };
        if let Some((expression, _)) = stop.values.get(index) {
            let (steps_before, line) = (walk.moment.steps_before, stop.line.clone());
            self.picture.choose(Question::Picture {
                steps_before,
                line,
                expression: expression.clone(),
            });
        }
    }

    /// From the line's result back through its ingredients.
    pub fn show_next_picture(&mut self) {
        let Some((_, stop)) = self.current() else {
            return;
        };
        let is_shown = |(text, _): &(String, String)| match &self.picture.question {
            Some(Question::Picture { expression, .. }) => expression == text,
            _ => false,
        };
        let next = stop
            .values
            .iter()
            .position(is_shown)
            .and_then(|shown| shown.checked_sub(1));
        self.show_picture(next.unwrap_or(stop.values.len().saturating_sub(1)));
    }

    /// Takes in an answer, and asks the next question. Tells whether there is a new picture.
    pub fn update(&mut self, session: &Session, window: &egui::Context) -> bool {
        let mut has_new_picture = false;
        if let Ok(answer) = self.inquirer.answers.try_recv() {
            has_new_picture = matches!(answer, Ok(Answer::Picture(_)));
            self.take_in(answer);
        }
        if session.is_busy() || self.asked.is_some() {
            return has_new_picture;
        }
        if !Arc::ptr_eq(&self.snapshot, &session.snapshot) {
            self.snapshot = Arc::clone(&session.snapshot);
            self.chain.ask_again();
            self.walk.ask_again();
            self.picture.ask_again();
        }
        let next = self
            .chain
            .next_question()
            .or_else(|| self.walk.next_question());
        self.asked = next.or_else(|| self.picture.next_question());
        if let Some(question) = self.asked.clone() {
            let (overrides, stop_after) = (session.overrides.clone(), session.stop_after);
            self.inquirer.ask(Inquiry {
                question,
                overrides,
                stop_after,
                window: window.clone(),
            });
        }
        has_new_picture
    }

    fn take_in(&mut self, answer: Result<Answer, String>) {
        self.error = answer.as_ref().err().cloned();
        match (self.asked.take(), answer.ok()) {
            (_, Some(Answer::Chain(chain))) if self.chain.awaits() => {
                self.chain.answer = Some(chain);
                if self.walk.question.is_none() {
                    self.go_to_row(0);
                }
            }
            (Some(Question::Walk { time, .. }), Some(Answer::Walk(walk))) if self.walk.awaits() => {
                self.stop = walk.stop_at(time);
                self.walk.answer = Some(walk);
            }
            (Some(Question::Picture { expression, .. }), Some(Answer::Picture(picture)))
                if self.picture.awaits() =>
            {
                self.picture.answer = self.scene_of(picture).map(|scene| (expression, scene));
            }
            // What is left from before an edit would mislead.
            (Some(Question::Why { .. }), None) => {
                (self.chain.answer, self.walk, self.picture) = Default::default()
            }
            (Some(Question::Walk { .. }), None) => self.walk.answer = None,
            (Some(Question::Picture { .. }), None) => self.picture = Topic::default(),
            _ => {}
        }
    }

    /// The layer of the current invocation. Those that never computed the value count as unwritten.
    fn scene_of(&self, Picture { pixels, reached }: Picture) -> Option<Scene> {
        let output = Output {
            name: String::new(),
            level: 0,
            contents: Contents::Image(pixels),
            changed: true,
            tolerance: None,
            max_pixels: 0,
            any_order: false,
            origin: self
                .snapshot
                .outputs
                .first()
                .map_or(Origin::default(), |output| output.origin),
        };
        let images = vec![TracedImage {
            written: Some(reached),
            ..TracedImage::default()
        }];
        let trace = Trace {
            images,
            ..Trace::default()
        };
        let snapshot = Arc::new(Snapshot::default().followed_by(vec![output], Some(trace)));
        Scene::new(
            &snapshot,
            &snapshot.outputs[0],
            self.current()?.0.invocation[2],
        )
    }
}
