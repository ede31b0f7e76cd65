//! A call that raised a GL error, kept until it proves to matter to a compute shader.

use crate::capture::protocol::SiteId;

#[derive(Clone)]
pub struct Failure {
    pub site: SiteId,
    pub error: u32,
    /// Why GL refused, and what to change, where the arguments and the state tell.
    pub reason: Option<Reason>,
}

#[derive(Clone)]
pub struct Reason {
    pub why: String,
    pub help: String,
}

impl Reason {
    pub fn some(why: impl Into<String>, help: impl Into<String>) -> Option<Self> {
        Some(Self {
            why: why.into(),
            help: help.into(),
        })
    }
}
