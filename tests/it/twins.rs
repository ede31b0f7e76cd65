//! Each check against small bad shaders, and against their good twins, which must stay silent.
//! Each runs on the driver and on the reference executor.
//!
//! A *twin* is the same shader without its one mistake. tests/twins/prelude.glsl gives the format.

use std::collections::BTreeSet;

use glassay::{Buffer, Dispatch, Format, Gpu, Image, Options, Result, Shader};

const PRELUDE: &str = include_str!("../twins/prelude.glsl");

fn run(options: Options, source: &str, bad: bool) -> Result<Gpu> {
    // Far below the cap at which older llvmpipe ends loops itself.
    let mut gpu = options.loop_budget(2000).open()?;
    gpu.buffer("In", Buffer::slice(&(0..128).collect::<Vec<u32>>()))?;
    for name in ["Out", "Real", "Spare"] {
        gpu.buffer(name, Buffer::with_len(128).fill(0))?;
    }
    gpu.buffer("Blank", Buffer::with_len(128))?;
    for name in ["colour", "counts", "bytes"] {
        gpu.image(name, Image::new([16, 8]).fill(0))?;
    }
    gpu.image("fresh", Image::new([16, 8]))?;
    gpu.image(
        "mips",
        Image::new([16, 8])
            .format(Format::Rgba8)
            .levels(3)
            .pattern(),
    )?;
    let shader = Shader::source(source).define("BAD", u8::from(bad));
    match gpu.dispatch(Dispatch::new(&shader).groups([2])) {
        Err(error) if gpu.findings().is_empty() => Err(error),
        _ => Ok(gpu),
    }
}

fn check(twins: &str) {
    let mut wrong = Vec::new();
    for (name, body) in twins
        .split("//// ")
        .skip(1)
        .filter_map(|twin| twin.split_once('\n'))
    {
        let source = format!("{PRELUDE}{body}");
        let marks = (1..).zip(source.lines()).skip(PRELUDE.lines().count());
        let mut marked = BTreeSet::new();
        for (line, text) in marks {
            let codes = text
                .split_once("// <- ")
                .into_iter()
                .flat_map(|(_, codes)| codes.split(", "));
            marked.extend(codes.map(|code| (code, line)));
        }
        assert!(!marked.is_empty(), "`{name}` marks no line");
        let runs = [(false, BTreeSet::new()), (true, marked)];
        let executors = [
            ("driver", Options::new()),
            ("reference", Options::new().reference()),
        ];
        for ((bad, expected), (executor, options)) in runs
            .iter()
            .flat_map(|run| executors.iter().map(move |executor| (run, executor)))
        {
            let gpu = run(options.clone(), &source, *bad)
                .unwrap_or_else(|error| panic!("{name} on the {executor}: {error}"));
            let found: BTreeSet<_> = gpu
                .findings()
                .iter()
                .map(|finding| (finding.code().name(), finding.line().unwrap()))
                .collect();
            if found != *expected || !gpu.not_checked().is_empty() {
                wrong.push(format!(
                    "{name} (BAD = {bad}, {executor}): expected {expected:?}, found {found:?} {:?}",
                    gpu.not_checked()
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn bounds() {
    check(include_str!("../twins/bounds.glsl"));
}

#[test]
fn values() {
    check(include_str!("../twins/values.glsl"));
}

#[test]
fn memory() {
    check(include_str!("../twins/memory.glsl"));
}

#[test]
fn unset() {
    check(include_str!("../twins/unset.glsl"));
}

#[test]
fn infinities() {
    check(include_str!("../twins/infinities.glsl"));
}

#[test]
fn handoffs() {
    check(include_str!("../twins/handoffs.glsl"));
}

#[test]
fn control() {
    check(include_str!("../twins/control.glsl"));
}

/// Valid, but llvmpipe suspends at a barrier even where no invocation reaches it, and then loses
/// some.
#[test]
fn a_barrier_that_no_one_reaches_is_not_blamed() -> Result<()> {
    let body = "void main() { for (uint i = 0u; i < L; i++) if (zero == 1) barrier(); barrier(); }";
    let gpu = run(Options::new(), &format!("{PRELUDE}{body}"), false)?;
    assert_eq!(gpu.findings(), []);
    assert!(
        gpu.not_checked()
            .iter()
            .all(|gap| gap.reason.contains("lost invocations"))
    );
    Ok(())
}
