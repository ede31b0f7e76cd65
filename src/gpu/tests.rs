//! What must hold however safe code uses these types.

use glutin::context::PossiblyCurrentContext;
use glutin::prelude::*;

use super::*;
use crate::model::{Barriers, Format, ImageKind, Sampling, Shape, UniformValue};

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
        let context = Context::open(None).unwrap();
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
    let foreign = display::open(None, &mut display::lifecycle()).unwrap();
    #[allow(
        irrefutable_let_patterns,
        reason = "the other kinds come with the `window` feature"
    )]
    let PossiblyCurrentContext::Egl(egl) = &foreign else {
        panic!("the tests run on an EGL device")
    };
    egl.make_current_surfaceless().unwrap();
    sum.add(2);
    egl.make_current_surfaceless().unwrap();
    assert_eq!(sum.get(), 7);
    foreign.make_not_current_in_place().unwrap();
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
    let context = Context::open(None).unwrap();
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
    let context = Context::open_as(None, true).unwrap();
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
