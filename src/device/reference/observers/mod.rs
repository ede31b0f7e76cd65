//! The run-time checks of the reference executor, one to a file.
//!
//! As a shader is lowered, each place that does something of note raises one of `events`. An
//! observer answers with a *watch*: a closure that the machine calls there, with the lanes' real
//! values. A watch reports the same words that a probe would on a driver, so `sanitize::checks`
//! words the finding for both.

mod assertion;
mod bounds;
mod clamped;
mod division;
pub mod events;
mod image_bounds;
mod infinity;
mod math;
mod meetings;
mod nan;
mod race;
mod trace;
mod uninit_read;
mod uninit_value;
pub mod watches;
mod wrap;
mod writers;

use self::events::Observer;

pub use self::meetings::MOST_GROUPS;
use self::watches::Watches;

/// In the order in which their watches run at one place. With the checks off, meetings between
/// groups are still looked for, since they decide whether groups may run side by side.
pub fn all(watches: &mut Watches, is_checked: bool, keeps_writers: bool) -> Vec<Box<dyn Observer>> {
    let race = Box::new(race::Race::new(watches.shader));
    if keeps_writers {
        return vec![race, Box::new(writers::Writers)];
    }
    if !is_checked {
        return vec![race];
    }
    vec![
        Box::new(bounds::Bounds::new(watches)),
        Box::new(image_bounds::ImageBounds),
        Box::new(uninit_read::UninitRead),
        Box::new(uninit_value::UninitValue),
        race,
        // The next two mark the texel that this one has just traced.
        Box::new(trace::Trace),
        Box::new(clamped::Clamped),
        Box::new(nan::Nan),
        Box::new(infinity::Infinity),
        Box::new(division::Division),
        Box::new(math::Math),
        Box::new(wrap::Wrap::new(watches.shader)),
        Box::new(assertion::Assertion),
    ]
}
