//! What an application does between dispatches: uploads, draws, mappings, fences and waits.

use glassay::{
    Buffer, Code, Dispatch, DrawUse, Expect, Format, Gpu, Image, ImageKind, Options, Pixels,
    Shader, Upload, Via,
};

use crate::support::Project;
use crate::support::single::shader;

#[test]
fn an_upload_changes_only_what_it_names() {
    let declarations = "layout(std140) uniform In { float gain; vec3 tint; float bias; };
        layout(std430) buffer Out { float sums[]; };";
    let case = "
        buffers.In.values = { gain = 2, tint = [1, 2, 3], bias = 100 }
        buffers.Out.size = 12
        step = [
            { upload = 'Out', f32 = [0, 0] },
            { upload = 'Out', offset = 8, file = 'half.bin' },
            { shader = 'main.comp' },
            { upload = 'In', values = { gain = 10, bias = 1000 } },
            { shader = 'main.comp' },
        ]
        expect = [{ buffer = 'Out', values = { sums = [1112, 1124, 1136.5] } }]";
    let source = shader(declarations, "sums[p.x] += gain * tint[p.x] + bias;");
    let project = Project::single(&source, case);
    project.write("half.bin", 0.5f32.to_le_bytes());
    project.run(&["test", ".", "--deny-warnings"]).exits(0);
    project.run(&["record", ".", "--out", "before"]).exits(0);

    project.write("main.case.toml", case.replace("f32 = [0, 0]", "f32 = [0]"));
    project
        .test()
        .exits(1)
        .says("uninit-read")
        .says("`sums[1]`");
    project
        .run(&["reduce", "main.case.toml", "--out", "out"])
        .exits(0);
    project
        .run(&["test", "out/main.case.toml"])
        .exits(1)
        .says("uninit-read");

    project.write("main.case.toml", case.replace("offset = 8", "offset = 10"));
    project
        .test()
        .exits(2)
        .says("`Out` has no bytes 10..14: it has 12");
}

#[test]
fn a_box_of_texels_lands_in_its_place_in_every_kind() {
    use ImageKind::{Cube, CubeArray, D1, D1Array, D2, D3, Rectangle};
    let mut gpu = Gpu::new().unwrap();
    for (kind, size, level, at, part) in [
        (D1, [8, 1, 1], 1, [1, 0, 0], [2, 1, 1]),
        (ImageKind::Buffer, [8, 1, 1], 0, [5, 0, 0], [3, 1, 1]),
        (D1Array, [8, 3, 1], 1, [1, 1, 0], [3, 2, 1]),
        (D2, [8, 8, 1], 1, [1, 2, 0], [3, 2, 1]),
        (Rectangle, [5, 3, 1], 0, [2, 1, 0], [3, 1, 1]),
        (D3, [8, 8, 8], 1, [1, 2, 1], [3, 2, 2]),
        (Cube, [4, 4, 6], 1, [1, 0, 3], [1, 2, 2]),
        (CubeArray, [4, 4, 12], 0, [1, 2, 5], [3, 1, 2]),
    ] {
        let image = Image::new(size)
            .kind(kind)
            .format(Format::R8ui)
            .levels(level + 1);
        gpu.image(kind.name(), image.fill(200)).unwrap();
        let number = |[x, y, z]: [u32; 3]| f64::from(x + 4 * y + 16 * z);
        let pixels = Pixels::from_fn(Format::R8ui, part, |at| [number(at); 4]);
        gpu.write(Upload::pixels(kind.name(), pixels).level(level).at(at))
            .unwrap();

        let seen = gpu.level(kind.name(), level).unwrap();
        let wanted = Pixels::from_fn(Format::R8ui, seen.size(), |texel| {
            let within = [0, 1, 2].map(|axis| texel[axis].wrapping_sub(at[axis]));
            let is_inside = (0..3).all(|axis| within[axis] < part[axis]);
            [if is_inside { number(within) } else { 200.0 }; 4]
        });
        assert_eq!(seen.bytes(), wanted.bytes(), "{kind}");
    }
}

#[test]
fn what_no_upload_reaches_stays_unwritten() {
    let mut gpu = Gpu::new().unwrap();
    gpu.image("a", Image::new([4, 4]).format(Format::R8))
        .unwrap();
    let white = || Pixels::from_fn(Format::R8, [2, 2], |_| [1.0; 4]);
    gpu.write(Upload::pixels("a", white()).at([2, 1])).unwrap();
    gpu.expect(Expect::colour("a", 1).rect([2, 1, 2, 2]))
        .unwrap();
    assert!(gpu.write(Upload::pixels("a", white()).at([3, 0])).is_err());
    assert!(gpu.pixels("a").is_err());
    let finding = &gpu.findings()[0];
    assert_eq!(
        (finding.code(), finding.count()),
        (Code::Unwritten, Some(12))
    );
}

#[test]
fn a_golden_may_leave_out_what_was_never_written() {
    let declarations = "uniform int count; uniform uint value;
        layout(std430) buffer Out { uint a[]; }; layout(r32ui) uniform uimage2D picture;";
    let body = "if (p.x < count) { a[p.x] = value; imageStore(picture, p.xy, uvec4(value)); }";
    let case = |count: u32, value: u32, ignore: bool| {
        format!(
            "buffers.Out.len = 4\nimages.picture.size = [4, 1]\n\
             step = [{{ shader = 'main.comp', uniforms = {{ count = {count}, value = {value} }} }}]
             expect = [
                {{ buffer = 'Out', golden = 'a.npy', ignore_unwritten = {ignore} }},
                {{ image = 'picture', golden = 'b.npy', ignore_unwritten = {ignore} }},
             ]"
        )
    };
    let project = Project::single(&shader(declarations, body), &case(2, 7, true));
    project.bless().exits(0);
    for flag in ["--deny-warnings", "--no-sanitize"] {
        let run = |case| {
            project
                .write("main.case.toml", case)
                .run(&["test", ".", flag])
        };
        run(case(2, 7, true)).exits(0);
        run(case(3, 7, true)).exits(0);
        run(case(3, 7, false)).exits(1);
        run(case(1, 7, true)).exits(1).says("a.npy").says("b.npy");
        run(case(2, 8, true)).exits(1).says("a.npy").says("b.npy");
    }
}

/// What is said of these steps, in which `STORE` writes and `LOAD` reads both `A` and `a`.
fn judged(steps: &str) -> Vec<String> {
    let declarations = "layout(std430) buffer A { uint word; }; layout(r32ui) uniform uimage2D a;
        layout(std430) buffer Out { uint seen; };";
    let body = "\n#ifdef LOADS\nseen = word + imageLoad(a, p.xy).r;\n\
        #else\nword = 1u; imageStore(a, p.xy, uvec4(1));\n#endif";
    let mut text = steps
        .replace("STORE", "{ shader = 'main.comp', groups = 1 }")
        .replace(
            "LOAD",
            "{ shader = 'main.comp', groups = 1, defines = ['LOADS'] }",
        );
    for word in ["FINISH", "FENCE", "WAIT"] {
        let value = if word == "FINISH" { "true" } else { "'f'" };
        text = text.replace(word, &format!("{{ {} = {value} }}", word.to_lowercase()));
    }
    let case = format!(
        "barriers = 'manual'\nimages.a = {{ size = [1, 1], fill = 0 }}\n\
         buffers = {{ A.u32 = [0, 0], Out.u32 = [0] }}\nstep = [{text}]"
    );
    let project = Project::single(&shader(declarations, body), &case);
    image::GrayImage::new(1, 1)
        .save(project.path("texel.png"))
        .unwrap();
    let (run, report) = project.json(&["test", ".", "--no-sanitize"]);
    assert!(run.code < 2, "{run:?}");
    let findings = report["cases"][0]["findings"].as_array().unwrap();
    let said = |finding: &serde_json::Value| format!("{} {}", finding["level"], finding["message"]);
    findings.iter().map(said).collect()
}

#[track_caller]
fn assert_judged(steps: &str, wanted: Option<&str>) {
    let said = judged(steps);
    match wanted {
        Some(text) => assert!(
            said.iter().any(|line| line.contains(text)),
            "{steps}: {said:?}"
        ),
        None => assert!(said.is_empty(), "{steps}: {said:?}"),
    }
}

#[test]
fn each_use_of_a_draw_and_each_upload_needs_its_own_bit() {
    for (step, bit) in [
        ("draw.vertices = 'A'", "vertex_attrib_array"),
        ("draw.indices = 'A'", "element_array"),
        ("draw.indirect = 'A'", "command"),
        ("draw.uniforms = ['Out', 'A']", "uniform"),
        ("draw.storage = 'A'", "shader_storage"),
        ("draw.counters = 'A'", "atomic_counter"),
        ("draw.sampled = 'a'", "texture_fetch"),
        ("draw.images = 'a'", "shader_image_access"),
        ("draw.framebuffer = 'a'", "framebuffer"),
        ("upload = 'A', u32 = [1]", "buffer_update"),
        (
            "upload = 'A', u32 = [1], via = 'draw'",
            "transform_feedback",
        ),
        ("upload = 'a', file = 'texel.png'", "texture_update"),
        (
            "upload = 'a', file = 'texel.png', via = 'draw'",
            "framebuffer",
        ),
    ] {
        let after = |bit| format!("STORE, {{ barrier = '{bit}' }}, {{ {step} }}");
        assert_judged(&after(bit), None);
        let missing = format!("no GL_{}_BARRIER_BIT", bit.to_uppercase());
        assert_judged(&after("query_buffer"), Some(&missing));
    }
    // The shader never touches the second word.
    assert_judged("STORE, { upload = 'A', offset = 4, u32 = [1] }", None);
}

#[test]
fn a_wait_orders_earlier_reads_but_shows_no_store() {
    let draw = "{ draw.vertices = 'A' }";
    assert_judged(
        &format!("{draw}, STORE"),
        Some("written after step 0 read it"),
    );
    assert_judged(&format!("{draw}, FINISH, STORE"), None);
    assert_judged("LOAD, FENCE, WAIT, STORE", None);
    assert_judged("LOAD, FENCE, STORE, WAIT", Some("after step 0 read it"));
    assert_judged("FENCE, LOAD, WAIT, STORE", Some("after step 1 read it"));
    assert_judged(
        "STORE, FINISH, LOAD",
        Some("\"warning\" \"`A` is accessed as a storage block"),
    );
}

#[test]
fn a_persistent_mapping_needs_a_wait_and_unless_coherent_a_barrier_before_it() {
    let (plain, coherent) = (
        "{ read = 'A', via = 'mapping' }",
        "{ read = 'A', via = 'coherent_mapping' }",
    );
    let write = "{ upload = 'A', u32 = [1], via = 'coherent_mapping' }";
    let bit = "{ barrier = 'client_mapped_buffer' }";
    let (writing, reading) = (Some("may still be writing"), Some("may still be reading"));
    let no_bit = Some("no GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT before the wait");
    for (steps, wanted) in [
        (format!("STORE, {{ barrier = 'all' }}, {coherent}"), writing),
        (format!("STORE, FENCE, WAIT, {coherent}"), None),
        (format!("FENCE, STORE, WAIT, {coherent}"), writing),
        (format!("STORE, FINISH, {plain}"), no_bit),
        (format!("STORE, FENCE, {bit}, WAIT, {plain}"), no_bit),
        (format!("STORE, {bit}, FENCE, {bit}, WAIT, {plain}"), None),
        (format!("LOAD, {plain}"), None),
        (format!("LOAD, {{ barrier = 'all' }}, {write}"), reading),
        (
            format!(
                "{{ repeat = 3, steps = [WAIT, {write}, LOAD, {{ barrier = 'all' }}, FENCE] }}"
            ),
            None,
        ),
    ] {
        assert_judged(&steps, wanted);
    }
}

#[test]
fn the_library_judges_draws_mappings_and_fences_alike() -> glassay::Result<()> {
    let double = Shader::source(shader("layout(std430) buffer A { uint a; };", "a *= 2u;"));
    let mut gpu = Options::new().manual_barriers().open()?;
    gpu.buffer("A", Buffer::slice(&[1u32]))?;
    gpu.dispatch(Dispatch::new(&double).groups([1]))?;
    assert!(gpu.draw(&[(DrawUse::Indices, "A")]).is_err());
    assert!(gpu.read_mapped("A", true).is_err());
    gpu.barrier(&["all"])?;
    gpu.fence("frame")?;
    gpu.draw(&[(DrawUse::Indices, "A")])?;
    gpu.wait("frame")?;
    gpu.read_mapped("A", false)?;

    // The draw came after the fence.
    let write = || Upload::values("A", [("a", 21.into())]).via(Via::Mapping);
    assert!(gpu.write(write()).is_err());
    gpu.finish()?;
    gpu.write(write())?;
    gpu.dispatch(Dispatch::new(&double).groups([1]))?;
    assert_eq!(gpu.slice::<u32>("A")?, [42]);
    Ok(())
}

#[test]
fn a_malformed_transfer_is_refused_with_the_reason() {
    for (step, reason) in [
        ("upload = 'A'", "needs one of `values`"),
        (
            "upload = 'A', u32 = [1], level = 1",
            "an upload to a buffer takes no `level`",
        ),
        (
            "upload = 'a', u32 = [1]",
            "an upload to an image takes no `u32`",
        ),
        ("draw.vertexes = 'A'", "did you mean `vertices`?"),
        ("draw.sampled = 'A'", "`A` is a buffer, not an image"),
        (
            "read = 'a', via = 'mapping'",
            "`a` is an image, not a buffer",
        ),
        (
            "fence = 'frame' }, { wait = 'frme'",
            "did you mean `frame`?",
        ),
        ("finish = false", "must be true"),
    ] {
        let case = format!("images.a.size = 1\nbuffers.A.len = 1\nstep = [{{ {step} }}]");
        Project::single("", &case).test().exits(2).says(reason);
    }
}
