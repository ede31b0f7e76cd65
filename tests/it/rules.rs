//! The rules of GL that are judged before a dispatch runs.

use serde_json::Value;

use crate::support::single::shader;
use crate::support::{Project, Run};

const STEP: &str = "[[step]]\nshader = 'main.comp'\ngroups = 1\n";
const OUT: &str = "layout(std430) buffer Out { float value; };";
const OUT_BUFFER: &str = "[buffers.Out]\nfill = 0\n";

/// The run, and the code of each finding.
fn judged(shader: &str, case: &str, flags: &[&str]) -> (Run, Vec<String>) {
    let project = Project::single(shader, case);
    let (run, report) = project.json(&[&["test", "."], flags].concat());
    let findings = report["cases"][0]["findings"].as_array().unwrap();
    let code = |finding: &Value| finding["code"].as_str().unwrap().to_owned();
    (run, findings.iter().map(code).collect())
}

#[track_caller]
fn passes_silently(shader: &str, case: &str) {
    let (run, codes) = judged(shader, case, &[]);
    run.exits(0);
    assert!(codes.is_empty(), "{run:?}");
}

#[test]
fn each_profile_limits_how_many_variables_of_a_kind_are_used() {
    let image = ("images", "size = [1, 1]\nfill = 0");
    let buffer = ("buffers", "fill = 0");
    let images = (
        "layout(r32f) readonly uniform image2D v#;",
        "imageLoad(v#, p.xy).r",
        image,
    );
    let samplers = ("uniform sampler2D v#;", "texelFetch(v#, p.xy, 0).r", image);
    let storage = ("layout(std430) buffer v# { float m#; };", "m#", buffer);
    let uniform = ("layout(std140) uniform v# { float m#; };", "m#", buffer);
    let counters = (
        "layout(binding = #) uniform atomic_uint v#;",
        "atomicCounter(v#)",
        buffer,
    );
    // `Out` is one more storage block.
    for ((declaration, read, (table, keys)), profile, most, limit) in [
        (
            images,
            "gl43",
            7,
            "COMBINED_SHADER_OUTPUT_RESOURCES allows 8",
        ),
        (
            images,
            "es31",
            3,
            "COMBINED_SHADER_OUTPUT_RESOURCES allows 4",
        ),
        (samplers, "gl43", 16, "TEXTURE_IMAGE_UNITS allows 16"),
        (storage, "gl43", 7, "STORAGE_BLOCKS allows 8"),
        (storage, "es31", 3, "STORAGE_BLOCKS allows 4"),
        (uniform, "gl43", 12, "UNIFORM_BLOCKS allows 12"),
        (counters, "es31", 1, "COUNTER_BUFFERS allows 1"),
    ] {
        let run = |used: usize| {
            let each = |text: &str, count: usize| -> String {
                (0..count)
                    .map(|index| text.replace('#', &index.to_string()))
                    .collect()
            };
            let declarations = each(declaration, most + 1) + OUT;
            let body = each(&format!("value += {read};"), used);
            let case = each(&format!("[{table}.v#]\n{keys}\n"), most + 1) + OUT_BUFFER + STEP;
            judged(
                &shader(&declarations, &body),
                &case,
                &["--no-sanitize", "--limits", profile],
            )
            .0
        };
        run(most).exits(0);
        run(most + 1).exits(1).says("over-limit").says(limit);
    }
}

#[test]
fn a_profile_limits_images_counters_and_the_size_of_a_uniform_block() {
    let declarations = "
        layout(r32f) readonly uniform image2D tiles[5];
        layout(binding = 0) uniform atomic_uint counts[9];
        layout(std140) uniform Table { vec4 table[1025]; };";
    let body = "uint i = gl_WorkGroupID.x;
        value = imageLoad(tiles[i], p.xy).r + atomicCounter(counts[i]) + table[i].x;";
    let tiles: String = (0..5).map(|i| format!("'tiles[{i}]' = 'tile'\n")).collect();
    let case = format!(
        "[images.tile]\nsize = [1, 1]\nfill = 0\n[buffers.counts]\nfill = 0\n\
         [buffers.Table]\nfill = 0\n{OUT_BUFFER}{STEP}[step.bind]\n{tiles}"
    );
    let shader = shader(&format!("{declarations}{OUT}"), body);
    judged(&shader, &case, &["--no-sanitize"]).0.exits(0);
    let (run, _) = judged(&shader, &case, &["--no-sanitize", "--limits", "es31"]);
    run.says("uses 5 images, but GL_MAX_COMPUTE_IMAGE_UNIFORMS allows 4")
        .says("uses 9 atomic counters")
        .says("takes 16,400 bytes");
}

#[test]
fn advice_on_a_stride_names_only_the_rule_that_accounts_for_it() {
    for (packing, element, stride, advice) in [
        ("std430", "float", 1, "`stride` counts bytes"),
        ("std430", "vec4", 4, "`stride` counts bytes"),
        ("std430", "vec3", 12, "a vec3 is aligned as a vec4"),
        ("std140", "float", 4, "std140 rounds strides up"),
        ("std430", "vec2", 16, "has other members"),
    ] {
        let block = format!("layout({packing}) buffer In {{ {element} items[]; }};{OUT}");
        let case =
            format!("[buffers.In]\nlen = 4\nfill = 0\nstride = {stride}\n{OUT_BUFFER}{STEP}");
        let (run, _) = judged(&shader(&block, "value = length(items[0]);"), &case, &[]);
        run.exits(1).says(advice);
        assert_eq!(run.stdout.contains("vec3"), element == "vec3", "{run:?}");
    }
}

#[test]
fn tightly_packed_vectors_are_not_told_to_make_room() {
    let block = format!("layout(std430) buffer In {{ vec3 points[]; }};{OUT}");
    let shader = shader(
        &block,
        "for (int i = p.x; i < 4; i++) value += points[i].x;",
    );
    let run = |contents: &str| {
        judged(
            &shader,
            &format!("[buffers.In]\n{contents}\n{OUT_BUFFER}{STEP}"),
            &[],
        )
        .0
    };
    let packed = run("f32 = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]");
    packed
        .says("exactly 4 tightly packed elements of 12 bytes")
        .says("aligned as a vec4");
    assert!(!packed.stdout.contains("room"), "{packed:?}");
    // These are as many bytes, but glassay packed them itself.
    run("len = 3\nfill = 0").says("room for 4 elements");
}

#[test]
fn only_raw_bytes_need_a_stated_packing() {
    for (qualifiers, contents, is_warned) in [
        ("buffer", "f32 = [1, 2]", true),
        ("layout(shared) uniform", "f32 = [1, 2, 0, 0]", true),
        ("layout(packed) buffer", "u32 = [1, 2]", true),
        ("buffer", "values = { a = 1, b = 2 }", false),
        ("layout(std430) buffer", "f32 = [1, 2]", false),
        ("layout(std140) buffer; buffer", "f32 = [1, 2]", false),
    ] {
        let block = format!("{qualifiers} In {{ float a, b; }};{OUT}");
        let case = format!("[buffers.In]\n{contents}\n{OUT_BUFFER}{STEP}");
        let (run, codes) = judged(&shader(&block, "value = a + b;"), &case, &[]);
        run.exits(0);
        assert_eq!(
            codes,
            ["unspecified-layout"][..usize::from(is_warned)],
            "{qualifiers}"
        );
    }
}

#[test]
fn an_integer_texture_is_complete_only_with_nearest_filters() {
    let sampled = shader(
        &format!("uniform usampler2D ids;{OUT}"),
        "value = texelFetch(ids, p.xy, 0).r;",
    );
    let image = format!("layout(r32ui) uniform uimage2D ids;{OUT}");
    let loaded = shader(&image, "value = imageLoad(ids, p.xy).r;");
    let case = |keys: &str| {
        format!(
            "[images.ids]\nsize = [2, 2]\nlevels = 2\nformat = 'r32ui'\nfill = 7\n{keys}\n\
             {OUT_BUFFER}{STEP}[[expect]]\nbuffer = 'Out'\nvalues = {{ value = 7 }}"
        )
    };
    for shader in [&sampled, &loaded] {
        for legal in [
            "",
            "filter = 'nearest'",
            "filter = 'nearest_mipmap_nearest'",
        ] {
            passes_silently(shader, &case(legal));
        }
        for (keys, cause) in [
            ("filter = 'linear'", "minification filter is GL_LINEAR"),
            (
                "filter = 'nearest_mipmap_linear'",
                "is GL_NEAREST_MIPMAP_LINEAR",
            ),
            ("mag_filter = 'linear'", "magnification filter is GL_LINEAR"),
        ] {
            let (run, codes) = judged(shader, &case(keys), &[]);
            run.exits(1).says(cause);
            assert_eq!(codes, ["incomplete-texture"]);
        }
    }
}

#[test]
fn a_stated_filter_is_taken_as_it_is() {
    let body = "value = textureLod(source, vec2(0.25), 1.0).r;";
    let shader = shader(&format!("uniform sampler2D source;{OUT}"), body);
    // The pattern's red is 0.25 in that texel, and 0.5 on average.
    for (filter, value) in [
        ("", 0.5),
        ("filter = 'nearest'", 0.25),
        ("filter = 'linear'", 0.25),
        ("filter = 'linear_mipmap_linear'", 0.5),
    ] {
        let image = format!(
            "[images.source]\nsize = [2, 2]\nformat = 'rgba32f'\nlevels = 2\npattern = true\n\
             {filter}\n"
        );
        // Without a mipmap filter, the level that nothing wrote is never read.
        let mipmaps = if value == 0.5 {
            "[[step]]\nmipmaps = 'source'\n"
        } else {
            ""
        };
        let expect = format!("[[expect]]\nbuffer = 'Out'\nvalues = {{ value = {value} }}");
        let case = format!("{image}{OUT_BUFFER}{mipmaps}{STEP}{expect}");
        judged(&shader, &case, &["--deny-warnings"]).0.exits(0);
    }
}

#[test]
fn a_cube_is_filtered_across_its_edges_unless_the_case_says_otherwise() {
    // On the edge between +X and +Z. The pattern's blue is 0 on those, and 1 on -X and -Z.
    let body = "value = textureLod(sky, vec3(1, 0, -0.9999), 0.0).b;";
    let shader = shader(&format!("uniform samplerCube sky;{OUT}"), body);
    for (key, value) in [("", 0.5), ("seamless = false", 0.0)] {
        let case = format!(
            "[images.sky]\nsize = [2, 2]\npattern = true\nfilter = 'linear'\n{key}\n{OUT_BUFFER}\
             {STEP}[[expect]]\nbuffer = 'Out'\nvalues = {{ value = {value} }}\ntolerance = 0.01"
        );
        passes_silently(&shader, &case);
    }
}

#[test]
fn restrict_blocks_may_share_a_buffer_only_where_their_ranges_are_apart_or_unwritten() {
    let aliases = |first: &str, second: &str, body: &str, bind: &str| {
        let blocks = format!(
            "layout(std430) {first} buffer A {{ float a[]; }};
             layout(std430) {second} buffer B {{ float b[]; }};{OUT}"
        );
        let case = format!("[buffers.A]\nlen = 128\nfill = 0\n{OUT_BUFFER}{STEP}bind = {bind}");
        let (run, codes) = judged(&shader(&blocks, body), &case, &["--no-sanitize"]);
        run.exits(codes.len() as i32);
        codes == ["restrict-alias"]
    };
    let (copy, whole) = ("b[0] = a[1];", "{ B = 'A' }");
    let split =
        |size| format!("{{ A = {{ size = {size} }}, B = {{ buffer = 'A', offset = 256 }} }}");
    assert!(aliases("restrict", "restrict", copy, whole));
    assert!(aliases("restrict", "", copy, whole));
    assert!(aliases("", "restrict", copy, &split(260)));
    assert!(!aliases("restrict", "restrict", copy, &split(256)));
    assert!(!aliases("", "", copy, whole));
    assert!(!aliases(
        "restrict",
        "restrict",
        "value = a[0] + b[0];",
        whole
    ));
    assert!(!aliases("restrict", "restrict", "b[0] = 1.0;", whole));
}

#[test]
fn restrict_images_may_share_a_texture_only_by_other_levels_or_layers() {
    let images = "layout(r32f) restrict uniform image2D a; layout(r32f) uniform image2D b;";
    let shader = shader(images, "imageStore(b, p.xy, imageLoad(a, p.xy));");
    for (selection, is_alias) in [
        ("layer = 0", true),
        ("layer = 1", false),
        ("layer = 0, level = 1", false),
    ] {
        let case = format!(
            "[images.a]\nsize = [2, 2, 2]\nlevels = 2\nfill = 0\n{STEP}\
             bind = {{ a = {{ layer = 0 }}, b = {{ image = 'a', {selection} }} }}"
        );
        let (run, codes) = judged(&shader, &case, &[]);
        run.exits(is_alias.into());
        assert_eq!(codes, ["restrict-alias"][..usize::from(is_alias)]);
    }
}

#[test]
fn commands_are_ordered_against_shaders_as_the_specification_says() {
    let shader = shader("layout(std430) buffer A { uint a[3]; };", "a[p.x] = 1u;");
    let store = "{ shader = 'main.comp', groups = 1 }";
    let (update, storage) = (
        "{ barrier = ['buffer_update'] }",
        "{ barrier = ['shader_storage'] }",
    );
    let indirect = "{ shader = 'main.comp', indirect = 'A', bind = { A = 'B' } }";
    let (copy_from, copy_to) = ("{ copy = ['A', 'B'] }", "{ copy = ['B', 'A'] }");
    for (steps, is_ordered) in [
        (&[store, update, "{ clear = 'A' }", store][..], true),
        (&[store, update, copy_to, store], true),
        (&[store, update, "{ copy = ['Short', 'A'] }", store], false),
        (&[store, update, "{ read = 'A' }", store], false),
        (&["{ read = 'A' }", store], true),
        (&[indirect, store], false),
        (&[indirect, storage, store], true),
        (&[copy_from, store], false),
        (&[copy_from, storage, store], true),
    ] {
        let case = format!(
            "barriers = 'manual'\nstep = [{}]\n[buffers.A]\nu32 = [1, 1, 1]\n\
             [buffers.B]\nu32 = [1, 1, 1]\n[buffers.Short]\nu32 = [1]",
            steps.join(", ")
        );
        let (run, codes) = judged(&shader, &case, &[]);
        run.exits((!is_ordered).into());
        assert_eq!(
            codes,
            ["missing-barrier"][..usize::from(!is_ordered)],
            "{steps:?}"
        );
    }
}

/// No driver that is known allows so many.
#[test]
fn a_program_that_the_driver_refuses_for_its_images_is_over_the_limit() {
    let declarations = "layout(r32f) readonly uniform image2D tiles[300];";
    let body = "value = imageLoad(tiles[gl_WorkGroupID.x], p.xy).r;";
    let tiles: String = (0..300)
        .map(|i| format!("'tiles[{i}]' = 'tile'\n"))
        .collect();
    let case =
        format!("[images.tile]\nsize = [1, 1]\nfill = 0\n{OUT_BUFFER}{STEP}[step.bind]\n{tiles}");
    let (run, _) = judged(&shader(&format!("{declarations}{OUT}"), body), &case, &[]);
    run.exits(1)
        .says("error[over-limit]: the shader uses 300 images")
        .says("GL_MAX_COMPUTE_IMAGE_UNIFORMS allows");

    // The driver stops at an error in the source, so that is what the user must hear of.
    let invalid = format!("{body} value = vec2(1.0);");
    let (run, _) = judged(
        &shader(&format!("{declarations}{OUT}"), &invalid),
        &case,
        &[],
    );
    run.exits(1).says("does not compile");
}
