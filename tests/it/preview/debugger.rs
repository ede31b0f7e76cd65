//! The debugger, which tells in the window's title where it is.

use super::desktop::Desktop;
use super::{CASE, GREEN, RED};
use crate::support::Project;

const CURRENT_LINE: [u8; 3] = [72, 64, 8];

const SHADER: &str = "#version 430
layout(local_size_x = 8) in;
layout(rgba8) uniform image2D target;
shared float tile[8];
float half_of(float x) {
    return x / 2.0;
}
void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    tile[p.x] = p == ivec2(2, 5) ? 1.6 : 0.0;
    barrier();
    float green = half_of(tile[7 - p.x]);
    imageStore(target, p, vec4(0.8 - green, green, 0.2, 1));
}
";

#[test]
fn a_click_opens_a_chain_that_can_be_stepped_pictured_and_edited() {
    let project = Project::new();
    project.write("a.comp", SHADER).write("a.case.toml", CASE);
    let desktop = Desktop::open(&project, &["a.case.toml"], 1);
    desktop.wait_for_status("pass");
    let is_at = |x: u32, line: u32| {
        desktop.wait_for_status(&format!("invocation ({x}, 5, 0) at a.comp:{line}"))
    };
    desktop.point_at(desktop.sees(GREEN).middle());
    desktop.xdotool(&["click", "1"]);
    is_at(5, 13);

    for (key, line) in [
        ("shift+F10", 12),
        ("shift+F11", 6),
        ("shift+F11", 12),
        ("F10", 12),
        ("F10", 13),
    ] {
        desktop.press(key);
        is_at(5, line);
    }

    // The chain's fourth line is the store to shared memory. Each line takes two rows.
    let rows = |count: usize| 36 * count;
    let first = super::desktop::wait_for("the chain", || {
        desktop.screen().first_in_columns(CURRENT_LINE, 0..300)
    });
    desktop.point_at([first[0] + 60, first[1] + rows(3) + 6]);
    desktop.xdotool(&["click", "1"]);
    is_at(2, 10);

    // One invocation stores 1.6, and the others zero.
    desktop.press("e");
    desktop.wait_for_status("tile[p.x]");
    desktop.loses(RED);
    desktop.press("Escape");
    desktop.sees(RED);

    project.write(
        "a.comp",
        SHADER.replace("#version 430\n", "#version 430\n\n\n"),
    );
    is_at(2, 12);
    desktop.press("k");
    is_at(5, 8);
    desktop.quit();
}
