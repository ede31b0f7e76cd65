//! Findings about an application's calls.

use super::{App, in_repository};

/// A scene, its twin's one finding, and a few words that the report must have.
type Row<'a> = (&'a str, &'a str, &'a str);

fn check(program: &str, rows: &[Row]) {
    let app = App::new(program);
    for (scene, expected, words) in rows {
        println!("{scene}");
        app.assert_clean(&app.capture(scene));
        let mistaken = app.capture(&format!("{scene} wrong"));
        mistaken.only(expected);
        mistaken.run.says(words);
    }
}

#[test]
fn each_use_of_a_dispatchs_writes_needs_its_own_bit() {
    let rows = [
        ("indices", "error", "glDrawElements", "ELEMENT_ARRAY"),
        ("draw_arguments", "error", "glDrawArraysIndirect", "COMMAND"),
        ("map", "error", "glMapNamedBufferRange", "BUFFER_UPDATE"),
        ("copy", "error", "glCopyNamedBufferSubData", "BUFFER_UPDATE"),
        ("unpack", "error", "glTextureSubImage2D", "PIXEL_BUFFER"),
        ("uniform_block", "error", "glDispatchCompute", "UNIFORM"),
        (
            "buffer_texture",
            "error",
            "glDispatchCompute",
            "TEXTURE_FETCH",
        ),
        ("read_pixels", "error", "glReadPixels", "FRAMEBUFFER"),
        ("view", "error", "glGetTextureImage", "TEXTURE_UPDATE"),
        (
            "lower_level",
            "warning",
            "glDispatchCompute",
            "TEXTURE_FETCH",
        ),
        ("tiles", "error", "glDispatchCompute", "SHADER_STORAGE"),
        (
            "finish",
            "warning",
            "glGetNamedBufferSubData",
            "BUFFER_UPDATE",
        ),
        (
            "write_after_read",
            "warning",
            "glDispatchCompute",
            "SHADER_STORAGE",
        ),
        ("mapping", "warning", "glFinish", "CLIENT_MAPPED_BUFFER"),
    ];
    let worded = rows.map(|(scene, level, function, bit)| {
        let expected = format!("{level} missing-barrier {function}");
        (
            scene,
            expected,
            format!("glMemoryBarrier(GL_{bit}_BARRIER_BIT)"),
        )
    });
    let rows: Vec<Row> = (worded.iter().map(|row| (row.0, &*row.1, &*row.2))).collect();
    check("barriers", &rows);
}

#[test]
fn each_way_to_set_a_dispatch_up_is_followed() {
    let unbound = "error unbound-resource glDispatchCompute";
    let rows = [
        (
            "relinked",
            "warning unset-uniform glDispatchCompute",
            "this link reset",
        ),
        (
            "long_upload",
            "error gl-error glNamedBufferSubData",
            "beyond the 32 bytes",
        ),
        (
            "resized",
            "error gl-error glTextureStorage2D",
            "immutable storage",
        ),
        (
            "no_groups",
            "error unwritten glGetNamedBufferSubData",
            "never ran",
        ),
        (
            "after_drawing",
            "warning unset-uniform glDispatchCompute",
            "`scale`",
        ),
        (
            "member",
            "warning unset-uniform glGetUniformLocation",
            "ask for `lights[0].colour`",
        ),
        (
            "element",
            "warning unset-uniform glDispatchCompute",
            "`weights[2]`",
        ),
        (
            "one_layer",
            "error layer-mismatch glBindImageTexture",
            "help: pass GL_FALSE",
        ),
        ("multi_bind", unbound, "`Given` is on storage binding 1"),
        ("reused_name", unbound, "this binds to 3"),
        (
            "untouched",
            "warning unbound-resource glDispatchCompute",
            "never touched it",
        ),
        (
            "pipeline",
            "warning unset-uniform glDispatchCompute",
            "`scale`",
        ),
        (
            "block_binding",
            "error shared-binding glDispatchCompute",
            "glShaderStorageBlockBinding",
        ),
        (
            "short_block",
            "error layout-mismatch glBindBufferBase",
            "gives 28 bytes",
        ),
        (
            "restricted",
            "error restrict-alias glBindBufferRange",
            "`Given`",
        ),
        (
            "sampler_object",
            "error incomplete-texture glTextureStorage2D",
            "integer format",
        ),
        (
            "sampler_filter",
            "error incomplete-texture glTextureStorage2D",
            "a sampler object is bound",
        ),
        (
            "late_filter",
            "warning incomplete-texture glBindImageTexture",
            "sets its filters later",
        ),
    ];
    check("bindings", &rows);
}

#[test]
fn a_gl_error_is_explained_if_it_matters_to_a_dispatch() {
    let rows = [
        (
            "uniform_too_early",
            "error gl-error glUniform1f",
            "no program is current",
        ),
        (
            "no_program",
            "error gl-error glDispatchCompute",
            "no compute program is current",
        ),
        (
            "static_upload",
            "error gl-error glNamedBufferSubData",
            "GL_DYNAMIC_STORAGE_BIT",
        ),
        ("failed_link", "error gl-error glUseProgram", "misspelt"),
        (
            "misaligned",
            "error gl-error glBindBufferRange",
            "the offset 2",
        ),
        (
            "probing",
            "error gl-error glBindBufferRange",
            "the size is not positive",
        ),
        (
            "unsized_storage",
            "error gl-error glTextureStorage2D",
            "GL_RGBA is not a sized",
        ),
    ];
    check("bindings", &rows);
}

#[test]
fn a_comment_in_the_application_silences_a_finding() {
    let app = App::new("barriers");
    app.assert_clean(&app.capture("allowed"));
}

#[test]
fn a_call_with_no_debug_information_has_a_module_and_a_symbol() {
    let captured = App::built("tests/programs/processes.c", &[]).capture("careless");
    let finding = captured.only("error missing-barrier glDispatchCompute");
    assert_eq!(finding["count"], 39);
    assert_eq!(finding["call"]["symbol"], "careless");
    assert!(
        finding["call"]["module"]
            .as_str()
            .unwrap()
            .ends_with("/app")
    );
    assert!(finding["call"]["line"].is_null());
}

#[test]
fn the_readme_shows_what_the_example_prints() {
    let app = App::built("examples/particles.c", &["-g", "-O2"]);
    let captured = app.capture("");
    let root = format!("{}/", env!("CARGO_MANIFEST_DIR"));
    let printed = captured.run.exits(1).stderr.replace(&root, "");
    let readme = std::fs::read_to_string(in_repository("README.md")).unwrap();
    let start = readme.find("error[missing-barrier]").unwrap();
    let shown = readme[start..].split("\n...\n```").next().unwrap();
    assert!(printed.contains(shown), "{printed}");
}
