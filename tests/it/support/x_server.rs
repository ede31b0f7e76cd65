//! An X server of a test's own. It chooses its display itself, as two of `xvfb-run` that start
//! together may take the same one.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// Ends its process when the test does.
pub struct Owned(pub Child);

impl Drop for Owned {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct XServer {
    _process: Owned,
    /// The value for `DISPLAY`.
    pub display: String,
}

impl XServer {
    pub fn start(arguments: &[&str]) -> Self {
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"])
            .args(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = Owned(server.spawn().expect("Xvfb is needed"));
        let mut lines = BufReader::new(process.0.stdout.take().unwrap()).lines();
        let number = lines.next().expect("Xvfb did not start").unwrap();
        Self {
            _process: process,
            display: format!(":{number}"),
        }
    }
}
