//! `glassay preview` in a real window, driven by keys and the mouse and judged by the screen's
//! pixels.

mod debugger;
mod desktop;
mod screen;
mod wayland;

use std::fs;
use std::process::Command;

use self::desktop::{Desktop, wait_for};
use self::screen::Colour;
use self::wayland::Weston;
use crate::support::{Project, Run};

const RED: Colour = [204, 0, 51];
const GREEN: Colour = [0, 204, 51];
const BLUE: Colour = [0, 51, 204];
const BANNER: Colour = [96, 16, 16];
const CLAMPED: Colour = [255, 160, 0];

const CASE: &str = "[images.target]\nsize = [8, 8]\nfill = 0\n[[step]]\nshader = \"a.comp\"\n";

/// A shader that stores `colour`, an expression in the texel `p`.
fn shader(colour: &str) -> String {
    format!(
        "#version 430
layout(local_size_x = 4, local_size_y = 4) in;
layout(rgba8) uniform image2D target;
#include \"colours.glsl\"
void main() {{
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    imageStore(target, p, {colour});
}}
"
    )
}

fn project(colour: &str, case_ending: &str) -> Project {
    let project = Project::new();
    let colours = "const vec4 RED = vec4(0.8, 0, 0.2, 1), GREEN = RED.grba, BLUE = RED.gbra;\n";
    project
        .write("a.comp", shader(colour))
        .write("colours.glsl", colours)
        .write("a.case.toml", [CASE, case_ending].concat());
    project
}

#[test]
fn follows_edits_breaks_and_repairs() {
    let project = project("RED", "");
    let desktop = Desktop::open(&project, &["a.case.toml"], 1);
    desktop.sees(RED);
    project.write("a.comp", shader("GREEN"));
    desktop.sees(GREEN);

    project.write("a.comp", shader("PURPLE"));
    desktop.wait_for_status("fail");
    desktop.sees(BANNER);
    desktop.sees(GREEN);

    project.write("a.comp~", shader("BLUE"));
    fs::rename(project.path("a.comp~"), project.path("a.comp")).unwrap();
    desktop.sees(BLUE);
    desktop.loses(BANNER);

    project.write("colours.glsl", "const vec4 BLUE = vec4(0.8, 0, 0.2, 1);\n");
    desktop.sees(RED);
    project.write("a.case.toml", CASE.replace("[8, 8]", "[8, 4]"));
    desktop.wait_for_patch(RED, |patch| patch.size[0] == 2 * patch.size[1]);
    desktop.wait_for_status("pass");
    desktop.quit();
}

#[test]
fn opens_and_draws_on_wayland() {
    let project = project("RED", "");
    let mut weston = Weston::open(&project, &["a.case.toml"]);
    weston.sees(RED);
    project.write("a.comp", shader("GREEN"));
    weston.sees(GREEN);
}

#[test]
#[ignore = "needs Wine: `make test-windows`"]
fn opens_under_wine() {
    let project = project("RED", "").under_wine();
    let desktop = Desktop::open(&project, &["a.case.toml"], 1);
    desktop.sees(RED);
    project.write("a.comp", shader("GREEN"));
    desktop.sees(GREEN);
    desktop.quit();
}

#[test]
fn a_bare_shader_is_mended_through_its_include() {
    let project = project("PURPLE", "");
    let desktop = Desktop::open(&project, &["a.comp", "--size", "8x8"], 1);
    desktop.sees(BANNER);
    project.write(
        "colours.glsl",
        "const vec4 PURPLE = vec4(0, 0.2, 0.8, 1);\n",
    );
    desktop.sees(BLUE);
    desktop.quit();
}

#[test]
fn outlives_a_hang_and_a_crash() {
    let project = project("RED", "");
    let desktop = Desktop::open(
        &project,
        &["a.case.toml", "--no-sanitize", "--timeout", "100000"],
        1,
    );
    // The first look at a shader is soon given up. The worker after it hangs until it is stopped.
    let hang = || {
        desktop.wait_for_status("pass");
        let first = desktop.worker().unwrap();
        project.write("a.case.toml", format!("{CASE}groups = [65535, 65535, 1]\n"));
        wait_for("the next worker", || {
            desktop.worker().filter(|worker| *worker != first)
        })
    };
    hang();
    desktop.press("r");
    desktop.sees([204; 3]);
    desktop.press("c");
    project
        .write("a.case.toml", CASE)
        .write("a.comp", shader("GREEN"));
    desktop.sees(GREEN);

    hang();
    wait_for("the crash to be shown", || {
        desktop
            .worker()
            .map(|worker| Run::of(Command::new("kill").args(["-KILL", &worker])));
        desktop.screen().patch(BANNER)
    });
    desktop.sees(GREEN);
    project
        .write("a.case.toml", CASE)
        .write("a.comp", shader("BLUE"));
    desktop.sees(BLUE);
    desktop.quit();
}

#[test]
fn texels_are_sharp_and_zoom_about_the_cursor_on_a_dense_screen() {
    let project = project(
        "p == ivec2(0, 7) ? GREEN : p.x < 8 && p.y < 8 ? RED : BLUE",
        "",
    );
    let desktop = Desktop::open(&project, &["a.comp", "--size", "64x64"], 2);
    let texel = desktop.wait_for_patch(GREEN, |patch| patch.size[0] == patch.size[1]);
    let [x, y] = texel.corner;
    let beside = [[x + texel.size[0], y], [x, y + texel.size[1]], [x, y - 1]]
        .map(|pixel| desktop.screen().at(pixel));
    assert_eq!(
        beside,
        [RED, RED, BLUE],
        "row 0 is at the bottom, and no pixel is a blend"
    );

    desktop.point_at(texel.middle());
    desktop.xdotool(&["click", "--repeat", "3", "4"]);
    // The texel's description covers its right side, so only its height tells its size.
    let zoomed = desktop.wait_for_patch(GREEN, |patch| patch.size[1] > 2 * texel.size[1]);
    let middle = zoomed.corner.map(|start| start + zoomed.size[1] / 2);
    assert!(
        (0..2).all(|axis| middle[axis].abs_diff(texel.middle()[axis]) <= 3),
        "{texel:?} became {zoomed:?}"
    );

    desktop.point_at([2390, 5]);
    desktop.press("f");
    desktop.wait_for_patch(GREEN, |patch| patch == texel);
    desktop.press("0");
    desktop.wait_for_patch(BLUE, |patch| patch.size == [64, 56]);
    desktop.quit();
}

#[test]
fn shows_the_golden_and_blesses_only_when_confirmed() {
    let project = project(
        "RED",
        "[[expect]]\nimage = \"target\"\ngolden = \"golden/a.png\"\n",
    );
    project.run(&["test", "a.case.toml", "--bless"]).exits(0);
    project.write("a.comp", shader("GREEN"));
    let desktop = Desktop::open(&project, &["a.case.toml"], 1);
    desktop.wait_for_status("fail");
    let whole = desktop.sees(GREEN);
    for (key, colour) in [
        ("2", RED),
        ("3", [255, 0, 255]),
        ("1", GREEN),
        ("g", [204; 3]),
        ("c", GREEN),
    ] {
        desktop.press(key);
        desktop.wait_for_patch(colour, |patch| patch == whole);
    }
    desktop.press("4");
    let quarters = [1, 3].map(|quarter| {
        [
            whole.corner[0] + whole.size[0] * quarter / 4,
            whole.middle()[1],
        ]
    });
    wait_for("the wipe", || {
        (quarters.map(|pixel| desktop.screen().at(pixel)) == [GREEN, RED]).then_some(())
    });

    desktop.press("ctrl+s");
    let saved = wait_for("the picture", || {
        image::open(project.path("glassay-out/target-1.png")).ok()
    });
    assert_eq!(saved.to_rgb8().into_raw(), GREEN.repeat(64));

    desktop.press("ctrl+b");
    desktop.loses(GREEN);
    desktop.press("Escape");
    desktop.sees(GREEN);
    project.run(&["test", "a.case.toml"]).exits(1);
    desktop.press("ctrl+b");
    desktop.loses(GREEN);
    desktop.press("y");
    desktop.wait_for_status("pass");
    project.run(&["test", "a.case.toml"]).exits(0);
    desktop.quit();
}

#[test]
fn steps_through_a_repeat_and_plays_it_to_the_end() {
    let project = project(
        "vec4(imageLoad(target, p).r + 0.2, 0, 0.2, 1)",
        "repeat = 4\n",
    );
    let desktop = Desktop::open(&project, &["a.case.toml"], 1);
    desktop.wait_for_status("pass");
    for (key, red) in [("Home", 51), ("Right", 102), ("space", 204), ("Left", 153)] {
        desktop.press(key);
        desktop.sees([red, 0, 51]);
    }
    desktop.quit();
}

#[test]
fn any_layer_level_or_buffer_can_be_shown() {
    let project = project("RED", "");
    let layers = "[images.stack]\nsize = [8, 8, 2]\nkind = '2d-array'\nformat = 'rgba8'\n\
        levels = 2\nfill = [0, 0.2, 0.8, 1]\n\
        [[step]]\nshader = 'a.comp'\nthreads = [4, 4]\n\
        bind = { target = { image = 'stack', level = 1, layer = 1 } }\n\
        [buffers.words]\nu32 = [1, 2, 3]\n";
    project.write("a.case.toml", layers);
    let desktop = Desktop::open(&project, &["a.case.toml"], 1);
    desktop.sees(BLUE);
    desktop.xdotool(&["key", "period", "Next"]);
    desktop.sees(RED);
    desktop.press("Prior");
    desktop.sees(BLUE);
    desktop.press("bracketright");
    desktop.loses(BLUE);
    desktop.quit();
}

#[test]
fn shows_a_compressed_texture_and_steps_through_its_uploads() {
    let project = Project::new();
    let case = "images.tile = { size = [4, 4], format = 'bc7_srgb', file = 'red.bin' }
        step = [{ finish = true }, { upload = 'tile', file = 'green.bin' }]";
    // A block of mode 6 whose texels all have its first colour. That has seven bits a channel, and
    // a low bit, which is set here.
    let block = |[red, green, blue]: Colour| {
        let high = |channel: u8| u128::from(channel >> 1);
        let colour = high(red) << 7 | high(green) << 21 | high(blue) << 35 | high(255) << 49;
        (1 << 6 | colour | 1 << 63).to_le_bytes()
    };
    let (red, green) = ([205, 1, 51], [1, 205, 51]);
    project
        .write("a.case.toml", case)
        .write("red.bin", block(red))
        .write("green.bin", block(green));
    let desktop = Desktop::open(&project, &["a.case.toml"], 1);
    desktop.sees(green);
    desktop.wait_for_status("pass");
    desktop.press("Left");
    desktop.sees(red);
    desktop.press("End");
    project.write("green.bin", block([1, 51, 205]));
    desktop.sees([1, 51, 205]);
    desktop.quit();
}

#[test]
fn dragging_a_uniform_runs_the_shader_with_it() {
    let project = project(
        "amount > 1.0 ? GREEN : RED",
        "uniforms = { amount = 0.99 }\n",
    );
    project.write(
        "colours.glsl",
        project.read("colours.glsl") + "uniform float amount;\n",
    );
    let desktop = Desktop::open(&project, &["a.case.toml"], 1);
    desktop.wait_for_status("pass");
    desktop.sees(RED);
    // The first uniform's control, under the verdict.
    let before = desktop.screen();
    desktop.point_at([960, 88]);
    wait_for("the control to light up", || {
        (desktop.screen() != before).then_some(())
    });
    desktop.xdotool(&["mousedown", "1"]);
    wait_for("the drag to tell", || {
        desktop.xdotool(&["mousemove_relative", "5", "0"]);
        desktop.screen().patch(GREEN)
    });
    desktop.xdotool(&["mouseup", "1"]);
    desktop.quit();
}

#[test]
fn a_finding_leads_to_its_texel() {
    let project = project(
        "p == ivec2(150, 20) ? vec4(0, 7, 0, 1) : p == ivec2(150, 19) ? GREEN : BLUE",
        "",
    );
    let desktop = Desktop::open(&project, &["a.comp", "--size", "200x200"], 1);
    desktop.wait_for_status("fail");
    desktop.press("n");
    let marked = desktop.wait_for_patch(CLAMPED, |patch| patch.size == [16, 16]);
    assert_eq!(
        desktop
            .screen()
            .at([marked.corner[0] + 4, marked.corner[1] + 20]),
        GREEN
    );
    desktop.quit();
}

#[test]
fn with_no_display_it_points_to_run() {
    let project = project("RED", "");
    let mut command = project.command();
    command
        .args(["preview", "a.comp"])
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY");
    Run::of(&mut command)
        .exits(3)
        .says("there is no display")
        .says("glassay run");
    project
        .run(&["preview", "b.comp"])
        .exits(2)
        .says("cannot read b.comp");
}
