//! An X server of a test's own, with the preview's window on it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use super::screen::{Colour, Patch, Screen};
use crate::support::x_server::{Owned, XServer};
use crate::support::{Project, Run};

/// Only a test that is going to fail waits this long.
const GIVE_UP: Duration = Duration::from_secs(120);

pub struct Desktop {
    preview: Owned,
    _server: XServer,
    display: String,
    framebuffer: PathBuf,
    window: String,
}

#[track_caller]
pub fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(start.elapsed() < GIVE_UP, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

impl Desktop {
    pub fn open(project: &Project, arguments: &[&str], scale: u32) -> Self {
        let folder = project.path(".screen");
        fs::create_dir(&folder).unwrap();
        let size = format!("{}x{}x24", 1200 * scale, 720 * scale);
        let screen = folder.to_str().unwrap();
        let server = XServer::start(&["-nocursor", "-screen", "0", &size, "-fbdir", screen]);
        let display = server.display.clone();
        let mut preview = project.command();
        preview
            .arg("preview")
            .args(arguments)
            .env("DISPLAY", &display)
            .env_remove("WAYLAND_DISPLAY");
        let preview = Owned(
            preview
                .env("WINIT_X11_SCALE_FACTOR", scale.to_string())
                .spawn()
                .unwrap(),
        );
        let framebuffer = folder.join("Xvfb_screen0");
        let mut desktop = Self {
            preview,
            _server: server,
            display,
            framebuffer,
            window: String::new(),
        };
        desktop.window = wait_for("the window", || {
            assert_eq!(
                desktop.preview.0.try_wait().unwrap(),
                None,
                "the preview ended"
            );
            desktop
                .xdotool(&["search", "--onlyvisible", "--name", " - glassay"])
                .lines()
                .next()
                .map(str::to_owned)
        });
        desktop.xdotool(&[
            "windowfocus",
            "--sync",
            &desktop.window,
            "mousemove",
            "1190",
            "5",
        ]);
        desktop
    }

    pub fn xdotool(&self, arguments: &[&str]) -> String {
        Run::of(
            Command::new("xdotool")
                .args(arguments)
                .env("DISPLAY", &self.display),
        )
        .stdout
    }

    pub fn press(&self, key: &str) {
        self.xdotool(&["key", key]);
    }

    pub fn point_at(&self, [x, y]: [usize; 2]) {
        self.xdotool(&["mousemove", &x.to_string(), &y.to_string()]);
    }

    #[track_caller]
    pub fn wait_for_status(&self, status: &str) {
        let wanted = format!(" - {status} - ");
        wait_for(status, || {
            self.xdotool(&["getwindowname", &self.window])
                .contains(&wanted)
                .then_some(())
        });
    }

    /// The process that runs the shaders.
    pub fn worker(&self) -> Option<String> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.preview.0.id())).ok()?;
        let children = threads
            .flatten()
            .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
        children
            .collect::<String>()
            .split_whitespace()
            .next()
            .map(str::to_owned)
    }

    pub fn screen(&self) -> Screen {
        let file = fs::read(&self.framebuffer).unwrap();
        // The header of an XWD file: its own length, the width, and the length of the colour table.
        let [header, width, colours] =
            [0, 4, 19].map(|field| u32::from_be_bytes(file.as_chunks().0[field]) as usize);
        let pixels = file[header + 12 * colours..]
            .as_chunks()
            .0
            .iter()
            .map(|&[blue, green, red, _]| [red, green, blue]);
        Screen {
            width,
            pixels: pixels.collect(),
        }
    }

    /// Waits for a solid rectangle of a colour that `accepts` takes.
    #[track_caller]
    pub fn wait_for_patch(&self, colour: Colour, accepts: impl Fn(Patch) -> bool) -> Patch {
        wait_for(&format!("a patch of {colour:?}"), || {
            self.screen().patch(colour).filter(|patch| accepts(*patch))
        })
    }

    #[track_caller]
    pub fn sees(&self, colour: Colour) -> Patch {
        self.wait_for_patch(colour, |_| true)
    }

    #[track_caller]
    pub fn loses(&self, colour: Colour) {
        wait_for(&format!("{colour:?} to go"), || {
            self.screen().patch(colour).is_none().then_some(())
        });
    }

    #[track_caller]
    pub fn quit(mut self) {
        self.press("q");
        assert_eq!(
            wait_for("the preview to end", || self.preview.0.try_wait().unwrap()).code(),
            Some(0)
        );
    }
}
