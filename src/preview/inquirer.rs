//! Asks questions about the subject, in a worker and a thread of its own, so that the picture can
//! go on changing meanwhile.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use super::subject::{Overrides, Subject};
use crate::model::{Answer, Outcome, Question, Result, Settings};
use crate::suite::{Canceller, Worker};

/// A question, about the subject as the window shows it.
pub struct Inquiry {
    pub question: Question,
    pub overrides: Overrides,
    pub stop_after: Option<u64>,
    /// The window to wake for the answer.
    pub window: egui::Context,
}

pub struct Inquirer {
    inquiries: Sender<Inquiry>,
    /// One for each inquiry. An error is the reason that there is no answer.
    pub answers: Receiver<Result<Answer, String>>,
    canceller: Canceller,
}

impl Inquirer {
    pub fn start(
        subject: Subject,
        mut worker: Worker,
        settings: Settings,
        timeout: Duration,
    ) -> Self {
        let canceller = worker.canceller();
        let (inquiries, queue) = mpsc::channel::<Inquiry>();
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || {
            for Inquiry {
                question,
                overrides,
                stop_after,
                window,
            } in queue
            {
                let settings = Settings {
                    question: Some(question),
                    stop_after,
                    ..settings.clone()
                };
                let outcome = subject.load().and_then(|mut loaded| {
                    loaded.set_uniforms(&overrides, &mut worker);
                    worker.run(&loaded.into_job(), &settings, timeout)
                });
                let Outcome {
                    answer, message, ..
                } = outcome.unwrap_or_else(Outcome::from);
                if sender
                    .send(answer.ok_or(message.unwrap_or_default()))
                    .is_ok()
                {
                    window.request_repaint();
                }
            }
        });
        Self {
            inquiries,
            answers,
            canceller,
        }
    }

    pub fn ask(&self, inquiry: Inquiry) {
        // The thread listens for as long as this end exists.
        let _ = self.inquiries.send(inquiry);
    }
}

impl Drop for Inquirer {
    fn drop(&mut self) {
        self.canceller.cancel();
    }
}
