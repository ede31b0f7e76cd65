//! A headless Weston of a test's own, with the preview's window on it.

use std::fs;
use std::process::{Command, Stdio};

use super::desktop::wait_for;
use super::screen::{Colour, Screen};
use crate::support::x_server::Owned;
use crate::support::{Project, Run};

const SOCKET: &str = "wayland-test";

pub struct Weston<'a> {
    preview: Owned,
    _compositor: Owned,
    project: &'a Project,
}

fn on_weston<'c>(project: &Project, command: &'c mut Command) -> &'c mut Command {
    command
        .env("XDG_RUNTIME_DIR", project.path("."))
        .env("WAYLAND_DISPLAY", SOCKET)
        .env_remove("DISPLAY")
}

impl<'a> Weston<'a> {
    pub fn open(project: &'a Project, arguments: &[&str]) -> Self {
        let mut weston = Command::new("weston");
        // Only with `--debug` may any client take a screenshot.
        weston
            .args(["--backend=headless-backend.so", "--use-pixman"])
            .args(["--width=1400", "--height=900", "--idle-time=0"])
            .args(["--no-config", "--debug", &format!("--socket={SOCKET}")])
            .stderr(Stdio::null());
        let compositor = on_weston(project, &mut weston).env_remove("WAYLAND_DISPLAY");
        let compositor = Owned(compositor.spawn().expect("Weston is needed"));
        wait_for("Weston", || project.path(SOCKET).exists().then_some(()));

        let mut preview = project.command();
        on_weston(project, preview.arg("preview").args(arguments));
        Self {
            preview: Owned(preview.spawn().unwrap()),
            _compositor: compositor,
            project,
        }
    }

    fn screen(&self) -> Screen {
        let folder = tempfile::tempdir().unwrap();
        let mut shooter = Command::new("weston-screenshooter");
        shooter.current_dir(&folder).env_remove("XDG_PICTURES_DIR");
        Run::of(on_weston(self.project, &mut shooter)).exits(0);
        let file = fs::read_dir(&folder).unwrap().next().unwrap().unwrap();
        let picture = image::open(file.path()).unwrap().into_rgb8();
        Screen {
            width: picture.width() as usize,
            pixels: picture.pixels().map(|pixel| pixel.0).collect(),
        }
    }

    #[track_caller]
    pub fn sees(&mut self, colour: Colour) {
        wait_for(&format!("a patch of {colour:?}"), || {
            let ended = self.preview.0.try_wait().unwrap();
            assert_eq!(ended, None, "the preview ended");
            self.screen().patch(colour)
        });
    }
}
