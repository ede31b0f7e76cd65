//! Watches a running application: its calls go in, and findings and cases come out.
//!
//! The library in `layer/` is loaded into the program and only reports. All else happens here:
//!
//! 1. `install`, `supervise` and `server` start the program with the layer, and read its messages.
//! 2. `observer` follows each call in `state`, and has `checks` hold it to the rules in `plan`.
//! 3. At a few dispatches the program is paused, and `record` keeps their inputs and outputs.
//! 4. Once it has ended, `cases` replays those in a worker and writes them as case files, and
//!    `findings` traces each call to its source line. `conclusion` puts the report together.

mod cases;
mod checks;
mod conclusion;
mod findings;
mod install;
mod kernel;
mod observer;
mod paused;
#[allow(dead_code, reason = "the layer uses the other half of the protocol")]
#[path = "../../layer/protocol/mod.rs"]
mod protocol;
mod record;
mod server;
mod sites;
mod source;
mod state;
mod supervise;
mod symbols;
mod uniform_parts;

pub use conclusion::Capture;
pub use record::Choice;
