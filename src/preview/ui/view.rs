//! How the user wants the image shown. None of it needs a new run.

use crate::preview::look::Channels;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Actual,
    Golden,
    Difference,
    Wipe,
}

#[derive(Clone, Copy, Default)]
pub struct View {
    pub mode: Mode,
    pub channels: Channels,
    /// `None` leaves it to the image.
    pub range: Option<[f64; 2]>,
    /// The bits of the marks that are drawn.
    pub marks: u8,
    pub grid: bool,
}
