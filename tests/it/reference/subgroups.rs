//! Subgroup functions at every width, against sums worked out here.

use glassay::Result;

use super::{reference, run, words};

const LANES: u32 = 160;

fn source(body: &str) -> String {
    let kinds = [
        "vote",
        "ballot",
        "arithmetic",
        "shuffle",
        "shuffle_relative",
        "clustered",
        "quad",
    ];
    let extensions =
        kinds.map(|kind| format!("#extension GL_KHR_shader_subgroup_{kind} : require\n"));
    format!(
        "#version 450\n{}layout(local_size_x = {LANES}) in;
        layout(std430) buffer Out {{ uint results[]; }};
        shared uint tile[{LANES}];
        void main() {{ uint l = gl_LocalInvocationIndex; {body} }}",
        extensions.concat()
    )
}

/// What an expression should be in a lane, given the active lanes of its subgroup and the width.
type Expected = fn(u32, &[u32], u32) -> u32;

#[test]
fn each_function_sees_the_active_lanes_of_its_subgroup() -> Result<()> {
    let functions: &[(&str, Expected)] = &[
        ("subgroupAdd(l)", |_, all, _| all.iter().sum()),
        ("subgroupExclusiveAdd(l)", |l, all, _| {
            all.iter().filter(|at| **at < l).sum()
        }),
        ("subgroupInclusiveXor(l)", |l, all, _| {
            all.iter().filter(|at| **at <= l).fold(0, |a, b| a ^ b)
        }),
        ("subgroupExclusiveMin(l)", |l, all, _| {
            if all[0] < l { all[0] } else { u32::MAX }
        }),
        ("uint(-subgroupMin(-float(l)))", |_, all, _| {
            all[all.len() - 1]
        }),
        ("uint(subgroupElect())", |l, all, _| (all[0] == l).into()),
        ("subgroupBroadcastFirst(l)", |_, all, _| all[0]),
        ("uint(subgroupAny(l == 7u))", |_, all, _| {
            all.contains(&7).into()
        }),
        ("uint(subgroupAllEqual(l / 8u))", |l, all, _| {
            all.iter().all(|at| at / 8 == l / 8).into()
        }),
        (
            "subgroupBallotBitCount(subgroupBallot(l % 2u == 1u))",
            |_, all, _| all.iter().map(|at| at % 2).sum(),
        ),
        (
            "subgroupBallotExclusiveBitCount(subgroupBallot(true))",
            |l, all, _| all.iter().map(|at| u32::from(*at < l)).sum(),
        ),
        (
            "subgroupBallotFindMSB(subgroupBallot(true))",
            |_, all, width| all[all.len() - 1] % width,
        ),
        (
            "uint(subgroupInverseBallot(subgroupBallot(l > 9u)))",
            |l, _, _| (l > 9).into(),
        ),
        (
            "subgroupShuffle(l, subgroupBallotFindLSB(subgroupBallot(true)))",
            |_, all, _| all[0],
        ),
        ("gl_SubgroupID * 1000u + gl_NumSubgroups", |l, _, width| {
            l / width * 1000 + LANES.div_ceil(width)
        }),
    ];
    let stores = functions.iter().enumerate();
    let stores = stores.map(|(row, (call, _))| format!("results[{row} * {LANES} + l] = {call};\n"));
    let source = source(&format!(
        "if (l % 3u == 0u) return;\n{}",
        String::from_iter(stores)
    ));
    for width in [1, 2, 4, 8, 16, 32, 64, 128] {
        let results = words(
            reference().subgroup_size(width),
            &source,
            1,
            functions.len() * LANES as usize,
        )?;
        let active = || (0..LANES).filter(|lane| lane % 3 != 0);
        for ((call, expected), results) in functions.iter().zip(results.chunks(LANES as usize)) {
            for lane in active() {
                let own = Vec::from_iter(active().filter(|other| other / width == lane / width));
                assert_eq!(
                    results[lane as usize],
                    expected(lane, &own, width),
                    "{call}, lane {lane} of {width}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn lanes_come_together_again_after_a_branch_and_a_loop() -> Result<()> {
    let body = "uint x = l;
        for (uint turn = 0u; turn < l % 5u; turn++) if (turn == 2u) break;
        results[l] = subgroupQuadSwapDiagonal(x) + 1000u * subgroupClusteredAdd(1u, 8u)
            + subgroupShuffleXor(x, 5u) - (l ^ 5u);";
    let expected = Vec::from_iter((0..LANES).map(|lane| 8000 + (lane ^ 3)));
    assert_eq!(
        words(reference(), &source(body), 1, LANES as usize)?,
        expected
    );
    Ok(())
}

#[test]
fn a_subgroup_barrier_orders_only_its_subgroup() -> Result<()> {
    let source = source("tile[l] = l; subgroupBarrier(); results[l] = tile[l ^ 16u];");
    assert_eq!(words(reference(), &source, 1, LANES as usize)?[1], 17);
    let error = run(reference().subgroup_size(16), &source, 1, LANES as usize)
        .err()
        .unwrap();
    assert!(error.to_string().contains("error[race]"), "{error}");
    Ok(())
}
