//! Logic bugs that raise no finding, planted in the examples.

use crate::support::Project;

/// The rows of a usual terminal window.
const SCREEN: usize = 50;

/// Each case, its shader, what is right, and what is planted in its place.
const BUGS: [[&str; 4]; 10] = [
    [
        "gradient",
        "gradient",
        "imageSize(target) - 1",
        "imageSize(target) + 40",
    ],
    [
        "blur",
        "blur",
        "p.x - lane + i - RADIUS",
        "p.x - lane + i + RADIUS",
    ],
    ["blur", "blur", "70, 56, 28, 8, 1", "70, 28, 56, 8, 1"],
    [
        "edges",
        "edges",
        "colour * y * (2 - abs(x))",
        "colour * y * (2 - abs(y))",
    ],
    [
        "mandelbrot",
        "mandelbrot",
        "z.x * z.x - z.y * z.y, 2",
        "z.x * z.x + z.y * z.y, 2",
    ],
    [
        "mip-chain",
        "mip-chain",
        "ivec2(i % 2, i / 2)",
        "ivec2(i % 2, i % 2)",
    ],
    [
        "bitonic-sort",
        "bitonic-sort",
        "(low & run) == 0u",
        "(low & run) != 0u",
    ],
    [
        "noise-volume",
        "noise-volume",
        "p / cell + side",
        "p / cell + side.zyx",
    ],
    [
        "life/life",
        "life/step",
        "alive == 4 && own",
        "alive == 5 && own",
    ],
    [
        "prefix-sum/prefix-sum",
        "prefix-sum/scan",
        "lane >= reach ?",
        "lane > reach ?",
    ],
];

#[test]
fn the_faulty_line_is_on_the_first_screen() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    for [case, shader, right, wrong] in BUGS {
        let project = Project::new();
        let copy = format!("cp -r '{0}/glsl' '{0}/golden' .", root.display());
        project.shell(&copy).exits(0);
        let (case, shader) = (
            format!("glsl/{case}.case.toml"),
            format!("glsl/{shader}.comp"),
        );
        let source = project.read(&shader);
        assert_eq!(source.matches(right).count(), 1, "{right}");
        project.write(&shader, source.replace(right, wrong));

        let (run, json) = project.json(&["why", &case]);
        run.exits(0);
        assert_eq!(json["findings"].as_array().unwrap().len(), 0, "{wrong}");
        let is_shown = run
            .stdout
            .lines()
            .take(SCREEN)
            .any(|line| line.contains(wrong));

        assert!(is_shown, "{wrong}:\n{}", run.stdout);
    }
}
