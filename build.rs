//! Compiles `layer/`, the library that `glassay capture` loads into a program, for embedding.
//!
//! The layer is no Cargo package of its own, since `cargo package` and `cargo install --git` would
//! each lose it or refuse it. It has no dependencies, so one call of rustc builds it.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=layer");
    println!("cargo::rustc-check-cfg=cfg(capture)");
    if env::var_os("CARGO_FEATURE_CLI").is_some() && target_has_layer() {
        compile_layer();
        println!("cargo::rustc-cfg=capture");
    }
}

fn from_cargo(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("Cargo sets {name}: {error}"))
}

/// The layer needs libglvnd, glibc's loader, and a stack whose frames it knows.
fn target_has_layer() -> bool {
    from_cargo("CARGO_CFG_TARGET_OS") == "linux"
        && from_cargo("CARGO_CFG_TARGET_ENV") == "gnu"
        && ["x86_64", "aarch64"].contains(&&*from_cargo("CARGO_CFG_TARGET_ARCH"))
}

fn compile_layer() {
    let mut rustc = Command::new(from_cargo("RUSTC"));
    rustc
        .args(["layer/lib.rs", "--crate-name=glassay_layer"])
        .args(["--crate-type=cdylib", "--edition=2024"])
        .args(["-Cpanic=abort", "-Cstrip=symbols"])
        // A hook finds its caller by the frame pointer, and that one's callers by unwinding.
        .args(["-Cforce-frame-pointers=yes", "-Cforce-unwind-tables=yes"])
        // libglvnd unloads its vendors, but the layer's threads and streams outlive that.
        .arg("-Clink-arg=-Wl,-z,nodelete")
        .arg(format!("--target={}", from_cargo("TARGET")))
        .arg(format!("-Copt-level={}", from_cargo("OPT_LEVEL")))
        .arg("-o")
        .arg(Path::new(&from_cargo("OUT_DIR")).join("layer.so"));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    let status = rustc.status().expect("rustc can be started");
    assert!(status.success(), "the capture layer does not compile");
}
