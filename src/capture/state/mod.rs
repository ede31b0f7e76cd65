//! A copy of the GL state of a captured process, kept up from its calls.
//!
//! Only what bears on compute shaders is kept: objects and their sizes, bindings, and which memory
//! has been filled. Contents and uniforms' values are not: a pause reads those from the driver.
//! Nothing here judges.

pub mod buffer;
pub mod changes;
pub mod containers;
pub mod context;
pub mod failure;
pub mod formats;
pub mod given;
pub mod memory;
pub mod objects;
pub mod parameters;
pub mod process;
pub mod program;
pub mod running;
pub mod sampling;
pub mod texture;
