//! What must hold however safe code uses these types.

use glutin::prelude::*;

use super::*;
use crate::model::{
    Api, Barriers, Class, Format, ImageKind, InternalFormat, Pixels, SampledFormat, Sampling,
    Shape, Swizzle, UniformValue,
};

const ADD: &str = "#version 430
    layout(local_size_x = 1) in;
    layout(std430) buffer Sum { uint sum; };
    uniform uint more;
    void main() { sum += more; }";

/// A running sum on a context of its own. Two of them give their objects the same names.
struct Sum {
    context: Context,
    program: Program,
    buffer: Buffer,
}

impl Sum {
    fn new(start: u32) -> Self {
        let context = Context::open(None, Api::Gl).unwrap();
        let program = Program::build(&context, &[ADD.to_owned()])
            .unwrap()
            .unwrap();
        let buffer = Buffer::new(&context, 4).unwrap();
        buffer.fill(0..4, start);
        program.bind_block("Sum", &buffer, 0..4);
        Self {
            context,
            program,
            buffer,
        }
    }

    fn add(&self, more: u32) {
        self.program
            .select([UniformValue::uints("more", &[more])].iter());
        self.program.launch(Launch::Groups([1; 3], [1; 3]));
        self.context.barrier(Barriers::all());
    }

    fn get(&self) -> u32 {
        self.buffer.read(0, 1).unwrap()[0]
    }
}

/// A texture whose every level holds bytes that tell where they are, and those bytes.
fn numbered(
    context: &Context,
    kind: ImageKind,
    size: [u32; 3],
    levels: u32,
) -> (Texture, Vec<Vec<u8>>) {
    let shape = Shape {
        kind,
        format: Format::Rg8ui,
        size,
        levels,
        sampled: None,
    };
    let texture = Texture::new(context, shape, Sampling::default()).unwrap();
    let contents = (0..levels).map(|level| {
        let len = 2 * shape.level_size(level).iter().product::<u32>();
        let bytes: Vec<u8> = (0..len).map(|at| ((at + level) % 251) as u8).collect();
        texture.write(level, &bytes);
        bytes
    });
    let contents = contents.collect();
    (texture, contents)
}

#[test]
fn two_contexts_take_turns_on_one_thread() {
    let (a, b) = (Sum::new(100), Sum::new(2000));
    for more in 1..=3 {
        a.add(more);
        b.add(10 * more);
    }
    assert_eq!([a.get(), b.get()], [106, 2060]);

    // The other context may be used, or may end, within a callback.
    let seen = a
        .buffer
        .inspect::<u32, _>(0, 1, |sum| [sum[0], b.get(), a.get()]);
    assert_eq!(seen.unwrap(), [106, 2060, 106]);
    let timer = Timer::new(&a.context).unwrap();
    timer.time(|| drop(b)).unwrap();
    a.add(1);
    assert_eq!(a.get(), 107);
}

#[test]
fn a_context_that_the_user_makes_current_is_not_mistaken_for_ours() {
    let sum = Sum::new(5);
    let (foreign, _) = display::open(None, Api::Gl, &mut display::lifecycle()).unwrap();
    foreign.make_current().unwrap();
    sum.add(2);
    foreign.make_current().unwrap();
    assert_eq!(sum.get(), 7);
    foreign.context.make_not_current_in_place().unwrap();
    assert_eq!(sum.get(), 7);
    let _lifecycle = display::lifecycle();
    drop(foreign);
}

#[test]
fn a_context_that_cannot_be_made_current_makes_no_call_and_says_so() {
    let (a, b) = (Sum::new(1), Sum::new(2));
    let pinned = a.context.gl().unwrap();
    b.buffer.fill(0..4, 9);
    drop(pinned);
    assert_eq!(a.get(), 1);
    let error = b.context.check().unwrap_err().to_string();
    assert!(
        error.contains("cannot be made current") && b.context.is_lost(),
        "{error}"
    );
}

#[test]
#[should_panic = "objects of two contexts"]
fn objects_of_two_contexts_cannot_meet_in_one_call() {
    let (a, b) = (Sum::new(1), Sum::new(2));
    a.program.bind_block("Sum", &b.buffer, 0..4);
}

#[test]
fn each_way_of_reading_gives_every_kind_and_level_whole() {
    let context = Context::open(None, Api::Gl).unwrap();
    let shapes = [
        (ImageKind::D1, [7, 1, 1], 3),
        (ImageKind::D2, [7, 5, 1], 3),
        (ImageKind::D3, [7, 5, 3], 3),
        (ImageKind::D1Array, [7, 5, 1], 3),
        (ImageKind::D2Array, [7, 5, 3], 3),
        (ImageKind::Cube, [5, 5, 6], 3),
        (ImageKind::CubeArray, [5, 5, 12], 3),
        (ImageKind::Rectangle, [7, 5, 1], 1),
    ];
    for (kind, size, levels) in shapes {
        let (texture, contents) = numbered(&context, kind, size, levels);
        for (level, bytes) in (0..).zip(contents) {
            assert_eq!(texture.read(level).unwrap().bytes(), bytes, "{kind}");
            let through_buffer = texture.read_through_buffer(&context.gl().unwrap(), level);
            assert_eq!(through_buffer.unwrap(), bytes, "{kind}");
        }
    }
}

#[test]
fn mapped_pixels_stay_as_they_were_past_later_reads_and_their_context() {
    let context = Context::open_as(None, Api::Gl, true).unwrap();
    let is_lent = || context.read_staged(1, || {}).unwrap().is_none();
    let (texture, contents) = numbered(&context, ImageKind::Cube, [300, 300, 6], 1);
    assert!(!is_lent());
    let first = texture.read(0).unwrap();
    assert!(is_lent(), "the pixels were not left in mapped memory");

    texture.fill(0, &[1, 1]);
    assert!(
        texture
            .read(0)
            .unwrap()
            .bytes()
            .iter()
            .all(|&byte| byte == 1)
    );
    drop((texture, context));
    let elsewhere = std::thread::spawn(move || first.bytes() == contents[0]);
    assert!(elsewhere.join().unwrap());
}

/// Each level of a texture that is given bytes which tell where they are.
fn round_trip(context: &Context, shape: Shape) -> Vec<Pixels> {
    let sampling = Sampling {
        swizzle: Swizzle([2, 1, 0, 5]),
        ..Sampling::new()
    };
    let texture = Texture::new(context, shape, sampling).unwrap();
    for level in 0..shape.levels {
        if let Some(len) = shape.compressed_bytes(level) {
            let blocks: Vec<u8> = (0..len).map(|at| (at * 37 % 251) as u8).collect();
            texture.write_blocks(level, &blocks);
            continue;
        }
        let (low, high) = shape.format.channel(0).range();
        let pixels = Pixels::from_fn(shape.format, shape.level_size(level), |[x, y, z]| {
            let step = |c: u32| f64::from((x + 7 * y + 31 * z + 3 * level + 50 * c) % 256) / 255.0;
            let (low, high) = match shape.format.class() {
                Class::Float => (0.0, 1.0),
                _ => (low, high),
            };
            [0, 1, 2, 3].map(|channel| low + (high - low) * step(channel))
        });
        texture.write(level, &pixels.bytes);
    }
    let levels = (0..shape.levels).map(|level| texture.read(level).unwrap());
    levels.collect()
}

#[test]
fn es_reads_back_what_desktop_gl_does_in_every_format_and_kind() {
    let [desktop, es] = [Api::Gl, Api::Gles].map(|api| Context::open(None, api).unwrap());
    let flat = |format: InternalFormat| Shape {
        kind: ImageKind::D2,
        format: format.texels(),
        sampled: format.sampled(),
        size: [32, 8, 1],
        levels: 2,
    };
    let images = Format::NAMED
        .iter()
        .map(|(_, format)| flat((*format).into()));
    let sampled = SampledFormat::NAMED.iter();
    let kinds = [
        (ImageKind::D2, [1100, 1000, 1]),
        (ImageKind::D3, [7, 5, 3]),
        (ImageKind::D2Array, [7, 5, 3]),
        (ImageKind::Cube, [5, 5, 6]),
        (ImageKind::CubeArray, [5, 5, 12]),
    ];
    let shapes = images
        .chain(sampled.map(|(_, format)| flat((*format).into())))
        .chain(kinds.map(|(kind, size)| Shape {
            kind,
            size,
            ..flat(Format::R8ui.into())
        }));
    let differing = shapes.filter(|&shape| {
        let [wanted, found] = [&desktop, &es].map(|context| round_trip(context, shape));
        // These are stored in fewer bits than they are read in, and GL leaves the rounding open.
        let slack = match shape.sampled {
            Some(SampledFormat::Rgb565 | SampledFormat::Rgb5A1) => 1.1 / 255.0,
            Some(SampledFormat::Depth24 | SampledFormat::Depth24Stencil8) => 1.3e-7,
            _ => 0.0,
        };
        let same = |(wanted, found): (&Pixels, &Pixels)| {
            let format = shape.format;
            let [wanted, found] =
                [wanted, found].map(|all| all.bytes().chunks(format.texel_bytes()));
            wanted.zip(found).all(|(wanted, found)| {
                let is_near =
                    |c: usize| (format.load(wanted)[c] - format.load(found)[c]).abs() < slack;
                wanted == found || (0..4).all(is_near)
            })
        };
        !wanted.iter().zip(&found).all(same)
    });
    let names = differing.map(|shape| format!("{} {}", shape.kind, shape.internal_format()));
    assert_eq!(names.collect::<Vec<_>>(), [""; 0]);
}
