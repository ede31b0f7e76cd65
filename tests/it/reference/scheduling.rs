//! Invocations and groups that wait for each other finish, and threads change no result.

use glassay::{Code, Result};

use super::{reference, run, words};
use crate::support::{Project, Run};

const HEAD: &str = "#version 430
layout(local_size_x = 16) in;
layout(std430) coherent buffer Out { uint signal, total, slots[]; };
#define L gl_LocalInvocationIndex
#define G gl_WorkGroupID.x
";

/// On hardware that runs a subgroup in lock step, this form of a lock hangs.
#[test]
fn a_lock_within_a_group_is_handed_on() -> Result<()> {
    let body = "void main() {
        while (atomicCompSwap(signal, 0u, 1u) != 0u) {}
        total += 1u;
        memoryBarrierBuffer();
        atomicExchange(signal, 0u);
    }";
    assert_eq!(words(reference(), &format!("{HEAD}{body}"), 3, 3)?[1], 48);
    Ok(())
}

#[test]
fn a_barrier_across_all_groups_lets_them_through() -> Result<()> {
    let body = "void main() {
        if (L == 0u) {
            atomicAdd(signal, 1u);
            while (atomicAdd(signal, 0u) < gl_NumWorkGroups.x) {}
        }
        barrier();
        if (L == 1u) slots[G] = atomicAdd(signal, 0u);
    }";
    assert_eq!(
        words(reference(), &format!("{HEAD}{body}"), 40, 42)?[2..],
        [40; 40]
    );
    Ok(())
}

#[test]
fn a_group_can_wait_for_a_later_one() -> Result<()> {
    let body = "void main() {
        if (L != 0u) return;
        uint after = 0u;
        if (G + 1u < gl_NumWorkGroups.x) while ((after = atomicOr(slots[G + 1u], 0u)) == 0u) {}
        atomicExchange(slots[G], after + G + 1u);
    }";
    let sums = Vec::from_iter((1..=20).map(|first| (first..=20).sum::<u32>()));
    assert_eq!(
        words(reference(), &format!("{HEAD}{body}"), 20, 22)?[2..],
        sums
    );
    Ok(())
}

#[test]
fn persistent_threads_empty_their_queue() -> Result<()> {
    let body = "shared uint item;
    void main() {
        for (;;) {
            if (L == 0u) item = atomicAdd(signal, 1u);
            barrier();
            uint own = item;
            barrier();
            if (own >= 50u) break;
            if (L == 3u) slots[own] = own * own;
        }
    }";
    let squares = Vec::from_iter((0..50).map(|item| item * item));
    assert_eq!(
        words(reference(), &format!("{HEAD}{body}"), 4, 52)?[2..],
        squares
    );
    Ok(())
}

#[test]
fn a_wait_that_nothing_ends_is_a_runaway_loop() {
    let source = format!("{HEAD}void main() {{ while (atomicAdd(signal, 0u) == 0u) {{}} }}");
    let error = run(reference().loop_budget(500), &source, 3, 3)
        .err()
        .unwrap();
    assert!(
        error.to_string().contains(Code::RunawayLoop.name()),
        "{error}"
    );
}

/// The groups race, so only running them in turn gives each slot the count of those before it.
#[test]
fn the_number_of_threads_changes_nothing() {
    let project = Project::new();
    project.write(
        "a.comp",
        "#version 430
        layout(local_size_x = 64) in;
        layout(std430) buffer Out { uint slots[]; };
        void main() {
            uint i = gl_GlobalInvocationID.x;
            slots[i + 64u] = slots[i] + 1u;
        }",
    );
    let counts = Vec::from_iter((0..64 * 201).map(|slot| slot / 64));
    let expected = format!("[[expect]]\nbuffer = 'Out'\nvalues = {{ slots = {counts:?} }}");
    let case = "[buffers.Out]\nlen = 12864\nfill = 0\n[[step]]\nshader = 'a.comp'\ngroups = 200";
    project.write("a.case.toml", format!("{case}\n{expected}"));
    let on_threads = |threads: &str, flags: &[&str]| {
        let mut command = project.command();
        command
            .args(["test", ".", "--driver", "reference"])
            .args(flags);
        Run::of(command.env("RAYON_NUM_THREADS", threads))
    };
    for threads in ["1", "7"] {
        on_threads(threads, &["--no-sanitize"]).exits(0);
        on_threads(threads, &[])
            .exits(1)
            .says("race on 12,736 locations")
            .says("found 1 error\n");
    }
}
