#![deny(unsafe_code)]
#![allow(dead_code, unused_imports)]
mod check;
mod files;
mod glsl;
mod gpu;
mod model;
