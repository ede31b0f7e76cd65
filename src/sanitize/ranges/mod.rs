//! Proves from the syntax tree between which bounds each integer lies.
//!
//! An index that cannot leave its array needs no check, and neither does a divisor that cannot be
//! zero. The order of statements is ignored, so only variables that never change have a range, and
//! the counter of a plain `for` within its body. A wrong proof would turn a check off, so whatever
//! may wrap, or is undefined, has the whole range of its type.

mod counters;
mod of_expressions;
mod range;
#[cfg(test)]
mod tests;

pub use self::of_expressions::Ranges;
