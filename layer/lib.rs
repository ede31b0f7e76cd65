//! The library that `glassay capture` loads into a program.
//!
//! It poses as a libglvnd vendor and wraps the real one, so it sees a GL call however the program
//! found the function. It judges nothing and keeps no model of GL. Each hook makes the real call,
//! and describes it in a stream that glassay reads. At the few dispatches that become cases, it
//! pauses the program and reads back whatever glassay asks for.
//!
//! Whatever goes wrong here, the program must run on as it would have: if glassay cannot be
//! reached, the hooks only pass calls through.

mod computing;
mod context;
mod driver;
mod hooks;
mod inspect;
mod intercept;
mod loader;
mod pause;
#[allow(dead_code, reason = "glassay uses the other half of the protocol")]
mod protocol;
mod readback;
mod sites;
mod stream;
mod vendor;
mod x11;
