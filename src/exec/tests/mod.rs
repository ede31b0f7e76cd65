//! The three ways to run a shader must agree: as written, instrumented, and on the reference.

mod examples;
mod generated;
mod generator;
