//! Runs flat code, one work group at a time on each thread.
//!
//! A group's invocations are its *lanes*. A register holds one scalar for every lane, and an
//! instruction is applied to all the active lanes before the next begins. So the cost of deciding
//! what to do is shared by the group, and the work itself is a loop that the compiler vectorises.
//!
//! `code` defines the instructions, `step` carries out those that compute, `strands` those that
//! branch and wait, and `schedule` chooses which group runs where and when.

pub mod code;
pub mod group;
pub mod kernels;
pub mod labels;
pub mod lanes;
pub mod memory;
pub mod registers;
pub mod sampler;
pub mod schedule;
pub mod seen;
mod step;
mod strands;
mod texel_grid;
