//! Tests that drive the real command on the real driver. They share one binary, to keep linking
//! cheap.

mod advice;
mod assertions;
mod bare_shaders;
mod blocks;
#[cfg(capture)]
mod capture;
mod case_errors;
mod causes;
mod command;
mod drivers;
mod examples;
mod false_comfort;
mod findings;
mod format_1;
mod front_end;
mod gles;
mod goldens;
mod groups;
mod harness;
mod html;
mod images;
mod manual;
mod piglit;
mod planted;
#[cfg(all(feature = "preview", target_os = "linux"))]
mod preview;
mod recording_files;
mod recordings;
mod reduce;
mod reference;
mod reports;
mod resemblances;
mod rules;
mod saved_files;
mod sources;
mod steps;
mod support;
mod textures;
mod transfers;
mod twins;
mod uniforms;
mod why;
mod wine;
mod workers;
