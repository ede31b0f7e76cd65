//! The assertions on `Pixels`.

use glassay::{Dispatch, ErrorKind, Format, Gpu, Image, Pixels, Result, Shader, Tolerance};

fn painted(format: &str, size: [u32; 2], value: &str) -> Result<Pixels> {
    let prefix = if format.ends_with("ui") { "u" } else { "" };
    let shader = Shader::source(format!(
        "#version 430
         layout(local_size_x = 16, local_size_y = 16) in;
         layout({format}) writeonly uniform {prefix}image2D target;
         void main() {{
             uvec3 id = gl_GlobalInvocationID;
             uint index = id.x + id.y * uint(imageSize(target).x);
             imageStore(target, ivec2(id), {value});
         }}"
    ));
    let mut gpu = glassay::Options::new()
        .allow(glassay::Code::ClampedStore)
        .open()?;
    gpu.image("target", Image::new(size))?;
    gpu.dispatch(Dispatch::new(&shader))?;
    gpu.pixels("target")
}

#[test]
fn the_id_mapping_is_exact_past_one_and_two_bytes() -> Result<()> {
    painted("rgba8", [300, 259], "unpackUnorm4x8(index)")?.check_id_mapping()?;
    painted("r32ui", [300, 259], "uvec4(index)")?.check_id_mapping()?;
    painted("rg16ui", [300, 3], "uvec4(id, 0)")?.check_id_mapping()?;
    let wrapped = painted("rgba8", [300, 259], "unpackUnorm4x8(index & 0xFFFFu)")?
        .check_id_mapping()
        .unwrap_err();
    assert!(
        wrapped
            .to_string()
            .starts_with("12,164 of 77,700 texels differ from their own invocation ids"),
        "{wrapped}"
    );
    let local = painted("rgba32ui", [20, 2], "uvec4(gl_LocalInvocationID, 0)")?
        .check_id_mapping()
        .unwrap_err();
    assert!(
        local
            .to_string()
            .contains("they lie within x = 16..=19, y = 0..=1"),
        "{local}"
    );
    let narrow = painted("rgba8ui", [300, 2], "uvec4(id & 255u, 0)")?
        .check_id_mapping()
        .unwrap_err();
    assert_eq!(narrow.kind(), ErrorKind::Invalid);
    Ok(())
}

#[test]
fn raw_coordinates_saturate_and_a_gradient_does_not() -> Result<()> {
    let raw = painted("rgba8", [40, 30], "vec4(id.xy, 0, 1)")?;
    let saturated = raw.check_not_saturated(0).unwrap_err().to_string();
    assert!(
        saturated.starts_with("red is saturated in 1,170 of 1,200 texels"),
        "{saturated}"
    );
    raw.check_not_saturated(2)?;
    let clamped = raw
        .check_each(|x, y| [x.into(), y.into(), 0.0, 1.0])
        .unwrap_err()
        .to_string();
    assert!(
        clamped.starts_with("at (2, 0): no texel of rgba8 can equal (2, 0, 0, 1)"),
        "{clamped}"
    );
    let gradient = painted("rgba8", [40, 30], "vec4(vec2(id.xy) / vec2(39, 29), 0, 1)")?;
    gradient.check_not_saturated(0)?;
    gradient.check_each(|x, y| [f64::from(x) / 39.0, f64::from(y) / 29.0, 0.0, 1.0])
}

#[test]
fn texels_and_rectangles_are_checked_in_the_images_coordinates() -> Result<()> {
    let square = |[x, y, _]: [u32; 3]| [f64::from((2..5).contains(&x) && y > 0), 0.0, 0.0, 1.0];
    let mut gpu = Gpu::new()?;
    gpu.image(
        "square",
        Image::pixels(Pixels::from_fn(Format::Rgba8, [7, 3], square)),
    )?;
    let pixels = gpu.pixels("square")?;
    pixels.check_matches(&Pixels::from_fn(Format::Rgba8, [7, 3], square))?;
    assert!(
        pixels
            .check_matches(&Pixels::from_fn(Format::Rgba8, [7, 3], |_| [
                0.0, 0.0, 0.0, 1.0
            ]))
            .is_err()
    );
    assert!(
        pixels
            .check_matches(&Pixels::from_fn(Format::Rgba8, [7, 2], square))
            .is_err()
    );
    pixels.check_texel([2, 1], [1, 0, 0])?;
    pixels.check_rect([2, 1, 3, 2], [1, 0, 0, 1])?;
    let wide = pixels
        .check_rect([2, 1, 4, 2], [1, 0, 0, 1])
        .unwrap_err()
        .to_string();
    assert!(
        wide.starts_with("2 of 8 texels") && wide.contains("within x = 5, y = 1..=2"),
        "{wide}"
    );
    assert_eq!(
        pixels.check_texel([7, 0], 0).unwrap_err().kind(),
        ErrorKind::Invalid
    );
    Ok(())
}

#[test]
fn floats_are_judged_by_any_one_bound_and_nan_only_equals_nan() {
    let one = |value: f64| Pixels::from_fn(Format::R32f, [1], move |_| [value; 4]);
    let passes = |actual, expected: f64, tolerance| {
        one(actual)
            .check_each_within(tolerance, |_, _, _| [expected; 4])
            .is_ok()
    };
    let (exact, next) = (Tolerance::exact(), f64::from(100f32.next_up().next_up()));
    assert!(passes(next, 100.0, exact.ulp(2)) && !passes(next, 100.0, exact.ulp(1)));
    assert!(
        passes(101.0, 100.0, exact.rel(0.01)) && !passes(101.5, 100.0, exact.rel(0.01).abs(1.0))
    );
    assert!(passes(-0.0, 0.0, exact) && passes(f64::NAN, f64::NAN, exact));
    assert!(
        !passes(f64::NAN, 0.0, exact.abs(1e30))
            && !passes(f64::INFINITY, f32::MAX.into(), exact.ulp(9))
    );
}
