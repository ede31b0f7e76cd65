//! The places in the program that calls come from, as the layer reported them.

use foldhash::HashMap;

use super::protocol::{Frame, SiteId};

pub struct Site {
    /// GL's name for the function that was called.
    pub function: String,
    /// Innermost first.
    pub frames: Vec<Frame>,
}

#[derive(Default)]
pub struct Sites(pub HashMap<SiteId, Site>);

impl Sites {
    pub fn function(&self, site: SiteId) -> &str {
        self.0.get(&site).map_or("a call", |site| &site.function)
    }
}
