//! The driver in tests/faulty-driver, and cases that bring out each of its faults.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::Pid;

use super::{Project, Run};

#[derive(Clone, Copy)]
pub enum Fault {
    Segfault = 101,
    Reset = 102,
    Chatter = 103,
    SegfaultOnce = 104,
    Exit = 105,
    /// Only under Wine: a C++ exception that nothing catches.
    Throw = 106,
    /// llvmpipe's own: a dispatch that would take years.
    Hang = 65_535,
}

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    // Built aside and renamed, as nextest builds it in several processes at once.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (built, library) = (
        folder.path().join("built.so"),
        folder.path().with_file_name("libfaulty.so"),
    );
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faulty-driver/lib.rs");
    Run::of(
        Command::new("rustc")
            .args(["--edition=2024", "--crate-type=cdylib", source, "-o"])
            .arg(&built),
    )
    .exits(0);
    fs::rename(built, &library).unwrap();
    library
});

const COUNTER: &str = "#version 430
layout(local_size_x = 1) in;
layout(std430) buffer Out { uint count; };
void main() { atomicAdd(count, 1u); }
";

impl Project {
    /// A project whose glassay.toml chooses the faulty driver, with the sanitizer off.
    pub fn faulty() -> Self {
        let project = Self::new();
        let vendor = serde_json::json!({
            "file_format_version": "1.0.0",
            "ICD": { "library_path": *LIBRARY },
        });
        let env = format!(
            "{{ __EGL_VENDOR_LIBRARY_FILENAMES = {:?} }}",
            project.path("vendor.json")
        );
        project.write("vendor.json", vendor.to_string());
        project.write(
            "glassay.toml",
            format!("driver = 'faulty'\nsanitize = false\n[drivers.faulty]\nenv = {env}\n"),
        );
        project
    }

    /// Writes glsl/NAME.case.toml, which starts with `top`.
    pub fn faulty_case(&self, name: &str, fault: Fault, top: &str) -> &Self {
        let (x, rest) = (
            fault as u32,
            if matches!(fault, Fault::Hang) {
                65_535
            } else {
                1
            },
        );
        let step = format!(
            "[[step]]\nshader = 'counter.comp'\ngroups = [{x}, {rest}, 1]\nrepeat = {rest}"
        );
        let case = format!("{top}\n[buffers.Out]\nvalues = {{ count = 0 }}\n{step}");
        self.write("glsl/counter.comp", COUNTER)
            .write(format!("glsl/{name}.case.toml"), case)
    }

    /// Starts glassay in a process group of its own, and gives it and its worker once that hangs.
    pub fn start_hanging(&self, arguments: &[&str]) -> (Child, Pid) {
        // A background job ignores SIGINT and hands that on, but a terminal's command does not.
        let mut command = self.command_of("env");
        command.args(["--default-signal=INT", env!("CARGO_BIN_EXE_glassay")]);
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let child = command
            .args(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let worker = wait_for("a dispatch", || {
            fs::read_to_string(self.path("busy"))
                .ok()?
                .strip_suffix('\n')?
                .parse()
                .ok()
        });
        fs::remove_file(self.path("busy")).unwrap();
        (child, Pid::from_raw(worker).unwrap())
    }
}

#[track_caller]
fn wait_for<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(
            start.elapsed() < Duration::from_secs(120),
            "gave up waiting for {what}"
        );
        thread::sleep(Duration::from_millis(10));
    }
}

/// An orphan stays a zombie in a container whose first process does not reap.
#[track_caller]
pub fn wait_until_gone(process: Pid) {
    let stat = Path::new("/proc")
        .join(process.as_raw_nonzero().to_string())
        .join("stat");
    wait_for("the worker to end", || {
        fs::read_to_string(&stat)
            .map_or(true, |stat| stat.contains(") Z "))
            .then_some(())
    });
}
