//! Input past a stated limit is refused by name, within 4 GB of address space.

use std::fs::File;

use crate::support::single::shader;
use crate::support::{Project, Run};

fn in_little_memory(project: &Project, arguments: &str) -> Run {
    // Each thread of llvmpipe and of glassay takes address space, so there are few.
    let few = "LP_NUM_THREADS=2 RAYON_NUM_THREADS=2";
    project.shell(&format!(
        "ulimit -v 4000000; {few} \"$GLASSAY\" {arguments}"
    ))
}

#[test]
fn includes_count_towards_a_shaders_limit_whatever_they_hold() {
    for (line, names) in [
        ("a=a+1;\n", 17),
        ("// only a comment\n", 17),
        ("// only a comment\n", 1),
    ] {
        let project = Project::new();
        let mut body = String::from("int a = 0;\n");
        for index in 0..17 {
            let name = format!("{}.glsl", index % names);
            project.write(&name, line.repeat((1 << 20) / line.len()));
            body += &format!("#include \"{name}\"\n");
        }
        project.write("main.comp", shader("", &body));
        in_little_memory(&project, "run main.comp")
            .exits(2)
            .says("limit of 16 MiB");
    }
}

#[test]
fn a_case_of_millions_of_inline_numbers_is_pointed_to_a_file() {
    let case = format!(
        "[buffers.In]\nu32 = [{}]\n[[step]]\nread = 'In'",
        "1, ".repeat(10 << 20)
    );
    in_little_memory(&Project::single("", &case), "test .")
        .exits(2)
        .says("main.case.toml:2: ")
        .says("name it with `file`");
}

#[test]
fn a_buffers_file_is_refused_by_its_size_without_being_read() {
    let project = Project::single(
        &shader("layout(std430) buffer In { uint a[]; };", "a[p.x] += 1u;"),
        "",
    );
    let header = format!(
        "{:<117}\n",
        "{'descr': '|u1', 'fortran_order': False, 'shape': (2147483652,), }"
    );
    for (name, start) in [
        ("big.bin", Vec::new()),
        (
            "big.npy",
            [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes()].concat(),
        ),
    ] {
        let file = File::options()
            .write(true)
            .open(project.write(name, &start).path(name));
        file.unwrap()
            .set_len(start.len() as u64 + (2 << 30) + 4)
            .unwrap();
        project.write(
            "main.case.toml",
            format!("buffers.In.file = '{name}'\nstep = [{{ read = 'In' }}]"),
        );
        // Less room than the file would take shows that it is not read.
        for command in [
            "test .".to_owned(),
            format!("run main.comp --input In={name}"),
        ] {
            let script = format!("ulimit -d 1500000; LP_NUM_THREADS=2 \"$GLASSAY\" {command}");
            project
                .shell(&script)
                .exits(2)
                .says("limit of 2 GiB for one resource");
        }
    }
}

#[test]
fn mip_levels_count_towards_an_images_limit() {
    let case = "images.t = { size = [16384, 16384], format = 'rgba16f', levels = 2 }
        step = [{ read = 't' }]";
    in_little_memory(&Project::single("", case), "test .")
        .exits(2)
        .says("with its 2 mip levels, it is larger than the limit of 2 GiB");
}

#[test]
fn a_shader_test_of_millions_of_commands_is_refused() {
    let project = Project::new();
    project.write(
        "a.shader_test",
        format!("[test]\n{}", "compute 1 1 1\n".repeat(4_000_000)),
    );
    in_little_memory(&project, "test .")
        .exits(2)
        .says("limit of 1,000,000 lines");
}
