//! Small built-in cases that show whether a driver does the basics right.

use std::time::Duration;

use serde::Serialize;

use crate::model::words::{named_enum, thousands};
use crate::model::{
    Action, Buffer, Case, Contents, Dispatch, Expect, Image, Outcome, Result, Settings, Shader,
    Status,
};
use crate::suite::{Job, Worker};

named_enum! {
    /// A limited driver has a flaw that glassay detects in the cases that it affects.
    Health as "result" {
        Ok = "ok",
        Limited = "limited",
        Wrong = "wrong",
    }
}

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    pub result: Health,
    pub message: String,
}

/// Past 256 and past 65,535, and no multiple of the local size.
const ID_GRID: [u32; 2] = [70_001, 3];
const LOOP_STEPS: u32 = 1_000_000;

// With no `#version`, each shader gets that of the API.
const IDS: &str = "layout(local_size_x = 16, local_size_y = 2) in;
layout(std430) buffer Out { uvec2 ids[]; };
uniform uvec2 grid;
void main() {
    uvec2 id = gl_GlobalInvocationID.xy;
    if (all(lessThan(id, grid))) ids[id.y * grid.x + id.x] = id;
}";

const CLAMPING: &str = "layout(local_size_x = 1) in;
layout(rgba8) writeonly uniform highp image2D target;
uniform vec4 colour;
void main() { imageStore(target, ivec2(0), colour); }";

// The hash keeps the compiler from replacing the loop with its count.
const LOOP: &str = "layout(local_size_x = 1) in;
layout(std430) buffer Out { uint done; uint hash; };
uniform uint steps;
void main() {
    uint i = 0u, h = 1u;
    for (; i < steps && h != 0u; i++) h = (h * 1664525u + i) | 1u;
    done = i;
    hash = h;
}";

/// A case, and how to judge the words of its buffer if it passes.
struct Probe {
    name: &'static str,
    case: Case,
    judge: fn(&[u32]) -> (Health, String),
}

pub fn run(worker: &mut Worker, timeout: Duration) -> Result<Vec<Check>> {
    let probes = [
        Probe {
            name: "id mapping",
            case: id_case(),
            judge: judge_ids,
        },
        Probe {
            name: "clamping",
            case: clamping_case(),
            judge: judge_clamping,
        },
        Probe {
            name: "loop cap",
            case: loop_case(),
            judge: judge_loop,
        },
    ];
    // It is the driver that is being judged, so the shaders run as they are written.
    let settings = Settings {
        sanitize: Some(false),
        keep_outputs: true,
        ..Settings::default()
    };
    let mut checks = Vec::new();
    for Probe { name, case, judge } in probes {
        let outcome = worker.run(&Job::Case(Box::new(case)), &settings, timeout)?;
        let (result, message) = match outcome.status {
            Status::Pass => judge(&buffer_words(&outcome)),
            _ => (Health::Wrong, outcome.details().join("\n")),
        };
        checks.push(Check {
            name,
            result,
            message,
        });
    }
    Ok(checks)
}

fn buffer_words(outcome: &Outcome) -> Vec<u32> {
    match outcome.outputs.first().map(|output| &output.contents) {
        Some(Contents::Buffer { bytes, .. }) => bytemuck::pod_collect_to_vec(bytes),
        _ => Vec::new(),
    }
}

fn writing(out: Buffer, dispatch: Dispatch) -> Case {
    Case {
        buffers: vec![("Out".into(), out)],
        steps: vec![Action::Dispatch(dispatch).into()],
        ..Case::default()
    }
}

fn id_case() -> Case {
    let dispatch = Dispatch::new(&Shader::source(IDS))
        .uniform("grid", ID_GRID)
        .threads(ID_GRID);
    writing(
        Buffer::with_len((ID_GRID[0] * ID_GRID[1]) as usize),
        dispatch,
    )
}

fn judge_ids(words: &[u32]) -> (Health, String) {
    let [width, height] = ID_GRID;
    let mut stored = words.chunks(2);
    let mut ids = (0..height).flat_map(|y| (0..width).map(move |x| [x, y]));
    match ids.find(|id| stored.next() != Some(id)) {
        Some([x, y]) => (
            Health::Wrong,
            format!("invocation ({x}, {y}) did not store its own id"),
        ),
        None => (
            Health::Ok,
            format!(
                "each of {} x {height} invocations has its own id",
                thousands(width)
            ),
        ),
    }
}

fn clamping_case() -> Case {
    let dispatch =
        Dispatch::new(&Shader::source(CLAMPING)).uniform("colour", [-3.0, 1.5, 640.0, 0.0]);
    let steps = [
        Action::Dispatch(dispatch),
        Action::Expect(Expect::rgba8("target", [0, 255, 255, 0])),
    ];
    Case {
        images: vec![("target".into(), Image::new([1, 1]))],
        steps: steps.map(Into::into).into(),
        ..Case::default()
    }
}

/// The case's own expectation has judged it already.
fn judge_clamping(_: &[u32]) -> (Health, String) {
    let message = "values outside 0..1 are stored to rgba8 as 0 and 255";
    (Health::Ok, message.into())
}

fn loop_case() -> Case {
    writing(
        Buffer::new(),
        Dispatch::new(&Shader::source(LOOP))
            .uniform("steps", LOOP_STEPS)
            .groups([1]),
    )
}

fn judge_loop(words: &[u32]) -> (Health, String) {
    match words.first() {
        Some(&LOOP_STEPS) => (
            Health::Ok,
            format!(
                "none; a loop ran all its {} iterations",
                thousands(LOOP_STEPS)
            ),
        ),
        Some(&done @ 1..LOOP_STEPS) => (
            Health::Limited,
            format!(
                "loops stop silently after {} iterations; glassay reports that as loop-truncated",
                thousands(done)
            ),
        ),
        _ => (Health::Wrong, "a loop did not count its iterations".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_that_wrap_at_sixteen_bits_are_wrong() {
        let words: Vec<u32> = (0..ID_GRID[1])
            .flat_map(|y| (0..ID_GRID[0]).flat_map(move |x| [x & 0xFFFF, y]))
            .collect();
        assert_eq!(
            judge_ids(&words),
            (
                Health::Wrong,
                "invocation (65536, 0) did not store its own id".into()
            )
        );
    }
}
