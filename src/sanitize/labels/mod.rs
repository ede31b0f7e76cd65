//! Follows particular values through a shader's private variables, one scalar at a time.
//!
//! Beside each scalar of a tracked variable, the instrumented shader keeps a *label*: a word that
//! says where a value that was never set, or an infinity, came from. Computing passes on the
//! highest label of the operands. A label is harmless until its value is *used*: to decide a
//! branch, as an index, or in a store. `checks::uninit_value` and `checks::infinity` judge that.
//!
//! Tracking costs time, so `unset` first proves from the source which reads are sure to be set,
//! and most correct shaders are left with nothing to track. Infinities are followed only once a
//! pass has seen one stored.
//!
//! `scalars` holds the rules of how labels pass through each expression, for both the proof and
//! the generated code. `rewrite::tracking` generates that code.

pub mod origins;
pub mod scalars;
pub mod unset;
