//! Storage blocks, uniform blocks and atomic counters: packing, reading back and comparing.

use glassay::{Buffer, Dispatch, Expect, Gpu, Result, Shader, Tolerance, Value};

use crate::support::Project;
use crate::support::single::shader;

const ITEM: &str =
    "struct Item { vec3 position; bool lit; mat2x3 frame; float weights[2]; dvec2 precise_sum; };";
const MEMBERS: &str =
    "{ int count; layout(row_major) mat3x2 turned; Item items[2]; ivec2 grid[2][2]; }";
const VALUES: &str = "{ count = -3, turned = [[1, 2], [3, 4], [5, 6]], grid = [[[1, 2], [3, 4]], \
    [[5, 6], [7, 8]]], \
    items = [{}, { position = [1, 2, 3], lit = true, frame = [1, 2, 3, 4, 5, 6], weights = [7, 8], \
    precise_sum = [0.1, 9] }] }";

#[test]
fn every_layout_is_packed_and_read_back_by_member() {
    let project = Project::new();
    let sources = [
        "std140 uniform",
        "shared uniform",
        "std140 buffer",
        "std430 buffer",
        "shared buffer",
        "packed buffer",
    ];
    for (index, source) in sources.into_iter().enumerate() {
        let (layout, storage) = source.split_once(' ').unwrap();
        let target = ["std430", "std140", "shared"][index % 3];
        let declarations = format!(
            "{ITEM} layout({layout}) {storage} In {MEMBERS} a; \
             layout({target}) buffer Out {MEMBERS} b; buffer Seen {{ vec4 seen; }};"
        );
        let body = "b.count = a.count; b.turned = a.turned; b.items = a.items; b.grid = a.grid;
            seen = vec4(a.turned[2][0], a.items[1].frame[1][0], a.items[1].weights[1], \
            a.grid[1][0].y);";
        project.write(format!("{index}.comp"), shader(&declarations, body));
        let case = format!(
            "buffers = {{ In = {{ values = {VALUES} }}, Out = {{}}, Seen = {{}} }}
             step = [{{ shader = '{index}.comp', threads = 1 }}]
             expect = [{{ buffer = 'Out', values = {VALUES} }}, \
             {{ buffer = 'Seen', values = {{ seen = [5, 4, 8, 6] }} }}]"
        );
        project.write(format!("{index}.case.toml"), case);
    }
    project.test().exits(0);
}

#[test]
fn raw_bytes_lie_where_the_specification_puts_members() {
    let block = "{ float a; vec3 b; float c; vec2 tail[]; }";
    let declarations = format!(
        "layout(std140) buffer Wide {block} wide; layout(std430) buffer Tight {block} tight;"
    );
    let shader = shader(
        &declarations,
        "wide.a = wide.tail.length(); tight.a = tight.tail.length();",
    );
    let numbers: Vec<u32> = (0..16).collect();
    let case = format!(
        "buffers = {{ Wide = {{ f32 = {numbers:?} }}, Tight = {{ file = 'numbers.bin' }} }}
         step = [{{ shader = 'main.comp', threads = 1 }}]
         expect = [
             {{ buffer = 'Wide', values = {{ a = 2, b = [4, 5, 6], c = 7, tail = [[8, 9], [12, \
             13]] }} }},
             {{ buffer = 'Tight', values = {{ a = 4, b = [4, 5, 6], c = 7, 'tail[3]' = [14, \
             15] }} }},
         ]"
    );
    let bytes: Vec<u8> = numbers
        .iter()
        .flat_map(|&number| (number as f32).to_le_bytes())
        .collect();
    Project::single(&shader, &case)
        .write("numbers.bin", bytes)
        .test()
        .exits(0);
}

#[test]
fn len_extends_values_and_a_range_binds_part_of_a_buffer() {
    let shader = shader(
        "layout(std430) buffer Data { uint data[]; };",
        "data[p.x] += uint(data.length());",
    );
    let case = "
        buffers.Data = { values = { data = [7] }, len = 70 }
        step = [{ shader = 'main.comp', bind = { Data = { offset = 256, size = 8 } } }]
        expect = [{ buffer = 'Data', values = { 'data[0]' = 7, 'data[63]' = 0, 'data[64]' = 2, \
        'data[65]' = 2, 'data[66]' = 0 } }]";
    Project::single(&shader, case).test().exits(0);
    let beyond = Project::single(&shader, &case.replace("data[66]", "data[70]"));
    beyond
        .test()
        .exits(1)
        .says("`data[70]` is expected, but the buffer has only 70 elements");
}

#[test]
fn atomic_counters_of_one_binding_are_one_buffer() {
    let shader = shader(
        "layout(binding = 1) uniform atomic_uint hits; \
         layout(binding = 1, offset = 8) uniform atomic_uint bins[2];",
        "atomicCounterIncrement(hits); if (p.x < 3) atomicCounterDecrement(bins[1]);",
    );
    let case = "
        buffers.hits = { values = { hits = 100, bins = [5, 5] } }
        step = [{ shader = 'main.comp', threads = 10 }]
        expect = [{ buffer = 'hits', values = { hits = 110, bins = [5, 2] } }]";
    Project::single(&shader, case).test().exits(0);
}

/// A buffer `Data` of `declaration` that holds `data`.
fn holding(declaration: &str, data: Value) -> Result<Gpu> {
    let source = shader(
        &format!("layout(std430) buffer Data {{ uint touched; {declaration}; }};"),
        "touched = 1u;",
    );
    let mut gpu = Gpu::new()?;
    gpu.buffer("Data", Buffer::values([("data", data)]))?;
    gpu.dispatch(Dispatch::new(&Shader::source(source)).threads([1]))?;
    Ok(gpu)
}

fn data(value: impl Into<Value>) -> Expect {
    Expect::values("Data", [("data", value.into())])
}

#[test]
fn a_mismatch_names_the_first_and_the_worst_member() -> Result<()> {
    let mut gpu = holding("ivec2 data[]", [[1, 2], [3, 4], [5, 6]].into())?;
    let lines = [
        "buffer `Data`: 3 of 6 values differ from the expected ones",
        "  = first: `data[0].y` is 2, expected 3",
        "  = worst: `data[1].x` is 3, expected -30",
        "  = the last is `data[2].y`",
        "  = to see where the first wrong value came from: println!(\"{}\", gpu.why()?)",
    ];
    assert_eq!(
        gpu.expect(data([[1, 3], [-30, 4], [5, 7]]))
            .unwrap_err()
            .to_string(),
        lines.join("\n")
    );
    Ok(())
}

#[test]
fn floats_take_absolute_relative_and_ulp_tolerances() -> Result<()> {
    let mut gpu = holding("float data[]", [1000f32].into())?;
    let mut passes =
        |expected: f32, tolerance| gpu.expect(data([expected]).tolerance(tolerance)).is_ok();
    let (exact, third) = (Tolerance::exact(), 1000f32.next_up().next_up().next_up());
    assert!(passes(third, exact.ulp(3)) && !passes(third, exact.ulp(2)));
    assert!(passes(1002.0, exact.abs(2.0)) && !passes(1002.0, Tolerance::steps(1.9)));
    assert!(passes(1010.0, exact.rel(0.01)) && !passes(1011.0, exact.rel(0.01)));
    assert!(gpu.expect(data([1000.005])).is_ok() && gpu.expect(data([1000.02])).is_err());
    Ok(())
}

#[test]
fn any_order_matches_whole_elements_and_counts_repeats() -> Result<()> {
    let mut gpu = holding(
        "vec2 data[]",
        [[1.0, 9.0], [1.000001, 5.0], [2.0, 7.0], [2.0, 7.0]].into(),
    )?;
    // Sorted, the two near ones would meet the wrong partners.
    gpu.expect(data([[2.0, 7.0], [1.0, 5.0], [2.0, 7.0], [1.000001, 9.0]]).any_order())?;
    assert!(
        gpu.expect(data([[1, 7], [1, 5], [2, 9], [2, 7]]).any_order())
            .is_err()
    );
    let repeated = gpu
        .expect(data([[1, 9], [1, 5], [1, 5], [2, 7]]).any_order())
        .unwrap_err()
        .to_string();
    assert!(
        repeated.contains("1 of 4 elements have no match, such as the expected (1.0, 5.0)"),
        "{repeated}"
    );
    assert!(repeated.contains("`data[3]` is (2.0, 7.0)"), "{repeated}");
    Ok(())
}

#[test]
fn an_atomic_append_is_compared_as_far_as_it_is_expected() {
    let shader = shader(
        "layout(std430) buffer Count { uint count; }; layout(std430) buffer Out { int odd[]; };",
        "if (p.x % 2 == 1) odd[atomicAdd(count, 1u)] = p.x;",
    );
    let case = "
        buffers = { Count = { fill = 0 }, Out = { len = 8 } }
        step = [{ shader = 'main.comp' }]
        expect = [{ buffer = 'Out', values = { odd = [7, 1, 5, 3] }, any_order = true }]";
    Project::single(&shader, case).test().exits(0);
}
