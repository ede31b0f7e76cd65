//! Each golden in golden/ against the same result computed on the CPU. tests/shaders.rs holds the
//! shaders to those goldens.

use std::path::{Path, PathBuf};

use image::{Rgba, RgbaImage, imageops};

use crate::support::Project;
use crate::support::reference::splitmix;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// With row 0 at the bottom of the file, as GL has it.
fn picture(path: &str) -> RgbaImage {
    imageops::flip_vertical(&image::open(in_repository(path)).unwrap().into_rgba8())
}

fn opaque(size: [u32; 2], colour: impl Fn(i32, i32) -> [i32; 3]) -> RgbaImage {
    RgbaImage::from_fn(size[0], size[1], |x, y| {
        let [red, green, blue] =
            colour(x as i32, y as i32).map(|channel| u8::try_from(channel).unwrap());
        Rgba([red, green, blue, 255])
    })
}

fn clamped(image: &RgbaImage, x: i32, y: i32, channel: usize) -> i32 {
    image[(
        x.clamp(0, image.width() as i32 - 1) as u32,
        y.clamp(0, image.height() as i32 - 1) as u32,
    )][channel]
        .into()
}

#[track_caller]
fn assert_golden(name: &str, steps: u8, expected: &RgbaImage) {
    let golden = picture(&format!("golden/{name}.png"));
    assert_eq!(golden.dimensions(), expected.dimensions());
    for (x, y, texel) in golden.enumerate_pixels() {
        let wanted = expected[(x, y)];
        assert!(
            (0..4).all(|c| texel[c].abs_diff(wanted[c]) <= steps),
            "({x}, {y}) is {texel:?}, not {wanted:?}"
        );
    }
}

fn golden_numbers(name: &str) -> Vec<u32> {
    let file = std::fs::read(in_repository(&format!("golden/{name}.npy"))).unwrap();
    npyz::NpyFile::new(&file[..]).unwrap().into_vec().unwrap()
}

fn hash(x: u32) -> u32 {
    let x = (x ^ x >> 16).wrapping_mul(0x85EB_CA6B);
    let x = (x ^ x >> 13).wrapping_mul(0xC2B2_AE35);
    x ^ x >> 16
}

fn fraction(part: i32, whole: i32) -> i32 {
    (255.0 * f64::from(part) / f64::from(whole)).round() as i32
}

#[test]
fn every_example_passes_with_no_warning_and_nothing_unchecked() {
    let folder = in_repository("glsl");
    for driver in ["default", "reference"] {
        let (run, report) = Project::new().json(&[
            "test",
            "--deny-warnings",
            "--driver",
            driver,
            folder.to_str().unwrap(),
        ]);
        run.exits(0);
        let cases = report["cases"].as_array().unwrap().iter();
        assert_eq!(
            Vec::from_iter(cases.map(|case| &case["status"])),
            ["pass"; 12]
        );
    }
}

#[test]
fn raw_coordinates_are_yellow_with_a_green_and_a_red_edge() {
    assert_golden(
        "raw-coordinates",
        0,
        &opaque([640, 480], |x, y| [255 * x.min(1), 255 * y.min(1), 0]),
    );
}

#[test]
fn gradient() {
    assert_golden(
        "gradient",
        1,
        &opaque([640, 480], |x, y| [fraction(x, 639), fraction(y, 479), 0]),
    );
}

#[test]
fn id_pattern() {
    let colour = |x: i32, y: i32| {
        [
            fraction(x % 64, 63),
            fraction(y % 64, 63),
            (x / 16 + y / 8) % 2 * 255,
        ]
    };
    assert_golden("id-pattern", 1, &opaque([250, 170], colour));
}

#[test]
fn edges() {
    let scene = picture("glsl/scene.png");
    let sobel = |x, y, c| {
        let at = |dx, dy| clamped(&scene, x + dx, y + dy, c);
        let across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
        let up = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
        ((across.abs() + up.abs()) / 2).min(255)
    };
    assert_golden(
        "edges",
        0,
        &opaque([250, 190], |x, y| [0, 1, 2].map(|c| sobel(x, y, c))),
    );
}

#[test]
fn mandelbrot() {
    let colour = |x, y| {
        let (a, b) = (-9400 + 40 * x, -5000 + 40 * y);
        let next = |(u, v): (i32, i32)| (((u * u - v * v) >> 12) + a, ((2 * u * v) >> 12) + b);
        let orbit = std::iter::successors(Some((0, 0)), |&z| Some(next(z)));
        let escape = orbit
            .take(64)
            .position(|(u, v)| u * u + v * v > 4 << 24)
            .map(|n| n as i32);
        escape.map_or([0; 3], |n| {
            [14 * n - 30, 8 * n - 30, 40 + 9 * (n - 24).abs() / 2].map(|c| c.clamp(0, 255))
        })
    };
    assert_golden("mandelbrot", 0, &opaque([333, 251], colour));
}

#[test]
fn blur() {
    let pass = |source: RgbaImage, (dx, dy): (i32, i32)| {
        let taps = || (-4..).zip([1, 8, 28, 56, 70, 56, 28, 8, 1]);
        let sum = |x, y, c| {
            taps()
                .map(|(i, weight)| weight * clamped(&source, x + i * dx, y + i * dy, c))
                .sum::<i32>()
        };
        opaque([250, 190], |x, y| {
            [0, 1, 2].map(|c| (sum(x, y, c) + 128) / 256)
        })
    };
    assert_golden(
        "blur",
        0,
        &[(1, 0), (0, 1)]
            .into_iter()
            .fold(picture("glsl/scene.png"), pass),
    );
}

#[test]
fn prefix_sum() {
    let sums = splitmix(1).take(1000).scan(0u32, |sum, noise| {
        *sum = sum.wrapping_add((noise >> 32) as u32);
        Some(*sum)
    });
    assert_eq!(golden_numbers("prefix-sum"), sums.collect::<Vec<_>>());
}

#[test]
fn bitonic_sort() {
    let mut keys: Vec<u32> = splitmix(2)
        .take(128)
        .map(|noise| (noise >> 32) as u32)
        .collect();
    keys.sort_unstable();
    assert_eq!(golden_numbers("bitonic-sort"), keys);
}

#[test]
fn life() {
    const AROUND: [(i32, i32); 8] = [
        (-1, -1),
        (0, -1),
        (1, -1),
        (-1, 0),
        (1, 0),
        (-1, 1),
        (0, 1),
        (1, 1),
    ];
    let at =
        |cells: &[i32], x: i32, y: i32| cells[(y.rem_euclid(50) * 75 + x.rem_euclid(75)) as usize];
    let generation = |cells: Vec<i32>, _| {
        let next = |x, y| match AROUND
            .iter()
            .filter(|(dx, dy)| at(&cells, x + dx, y + dy) >= 192)
            .count()
        {
            3 => 255,
            2 if at(&cells, x, y) >= 192 => 255,
            _ => at(&cells, x, y).min(191) * 7 / 8,
        };
        (0..75 * 50).map(|i| next(i % 75, i / 75)).collect()
    };
    let cells = (0..40).fold(
        splitmix(3)
            .take(75 * 50)
            .map(|noise| (noise >> 56) as i32)
            .collect(),
        generation,
    );
    let colour = |x: i32, y: i32| match at(&cells, x / 4, y / 4) {
        255 => [255, 240, 170],
        cell => [0, cell / 2, cell],
    };
    assert_golden("life", 0, &opaque([300, 200], colour));
}

#[test]
fn particles() {
    let mut density = vec![[0; 210]; 130];
    for noise in (1..=3000).map(hash) {
        let (sideways, upwards) = ((noise & 1023) as i32 - 512, 800 + (noise >> 22) as i32);
        for t in 1..=50 {
            let (x, y) = (
                (105 * 256 + sideways * t) >> 8,
                (upwards * t - 50 * t * (t + 1) / 2) >> 8,
            );
            if (0..210).contains(&x) && (0..130).contains(&y) {
                density[y as usize][x as usize] += 1;
            }
        }
    }
    let glow = |x: i32, y: i32| {
        [48, 16, 5].map(|gain: i32| (gain * density[y as usize][x as usize]).min(255))
    };
    assert_golden("particles", 0, &opaque([210, 130], glow));
}

#[test]
fn noise_volume() {
    let octave = |[x, y, z]: [u32; 3], cell: u32| {
        let blend = |at: u32, value: &dyn Fn(u32) -> u32| {
            (cell - at % cell) * value(at / cell) + at % cell * value(at / cell + 1)
        };
        let corner = |i: u32, j: u32, k: u32| {
            hash(i.wrapping_add(hash(j.wrapping_add(hash(k + cell))))) >> 24
        };
        blend(x, &|i| blend(y, &|j| blend(z, &|k| corner(i, j, k)))) / cell.pow(3)
    };
    let density = |x: i32, row: i32| {
        let at = [x, row % 42, row / 42].map(|part| part as u32);
        [((4 * octave(at, 16) + 2 * octave(at, 8) + octave(at, 4)) / 7) as i32; 3]
    };
    assert_golden(
        "noise-volume",
        0,
        &imageops::flip_vertical(&opaque([150, 42 * 6], density)),
    );
}

#[test]
fn mip_chain() {
    let halved = |larger: &RgbaImage| {
        let sum = |x, y, c| {
            (0..4)
                .map(|i| clamped(larger, 2 * x + i % 2, 2 * y + i / 2, c))
                .sum::<i32>()
        };
        opaque([larger.width() / 2, larger.height() / 2], |x, y| {
            [0, 1, 2].map(|c| (sum(x, y, c) + 2) / 4)
        })
    };
    let first = halved(&picture("glsl/scene.png"));
    assert_golden("mip-chain-1", 0, &first);
    assert_golden("mip-chain-3", 0, &halved(&halved(&first)));
}
