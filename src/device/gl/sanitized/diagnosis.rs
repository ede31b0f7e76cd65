//! The order of passes: verify the barriers, check quickly, and look closer only at what is wrong.
//!
//! A correct shader whose barriers are proved uniform needs a single pass.

use super::obstacle::Obstacle;
use super::passes::{Pass, Passes};
use super::rehearsals::Failures;
use super::{barriers, races};
use crate::device::job::ResourceId;
use crate::model::{Barriers, Code, NotChecked, Place, Store, TracedImage, Written, failed};
use crate::plan::groups::volume;
use crate::sanitize::arena::Summary;
use crate::sanitize::decode::{self, Decoded};
use crate::sanitize::races::Suspects;
use crate::sanitize::recorders::Recorders;
use crate::sanitize::records::{Flags, Record, SiteTotals};
use crate::sanitize::{Found, truncation_probe};

const LOST_INVOCATIONS: &str = "the driver lost invocations at a barrier, as llvmpipe does when a \
    loop holds a barrier() that it skips and runs longer for some invocations than for others";

#[derive(Default)]
pub struct Diagnosis {
    pub found: Vec<Found>,
    pub not_checked: Vec<NotChecked>,
    pub prints: Vec<String>,
    pub coverage: Vec<(Place, bool)>,
    /// For each resource that the dispatch changes and tracks: what is written, unless all is.
    pub written: Vec<(ResourceId, Option<Written>)>,
    /// For each traced image, who stored each texel, and the stores that those words refer to.
    pub stored_texels: Vec<(ResourceId, Vec<u32>)>,
    pub stores: Vec<Store>,
    /// Whether invocations were stopped or skipped, so that gaps in the outputs mean nothing.
    pub is_incomplete: bool,
    /// Why the barriers could not be followed to the end. Only races can be trusted then.
    pub obstacle: Option<Obstacle>,
    /// An infinity was stored. It takes another variant to judge that, so nothing else is filled
    /// in.
    pub must_follow_infinities: bool,
}

pub fn diagnose(passes: &mut Passes) -> Result<Diagnosis, Obstacle> {
    let mut diagnosis = Diagnosis::default();

    // 1. Barrier trials. No later pass runs a barrier that they did not show to be safe.
    let verified = barriers::verify(passes)?;
    let mut pass = verified.pass;

    // 2. The checking pass, in which a check that fails only sets a bit.
    let mut summary = passes.run(&pass)?;
    let first_flags = summary.flags;
    if first_flags.contains(Flags::INFINITY) {
        return Ok(Diagnosis {
            must_follow_infinities: true,
            ..diagnosis
        });
    }
    if first_flags.contains(Flags::UNFENCED) {
        // The race check took `coherent` on trust, and has learnt that it may not.
        pass.options.distrusts_fences = 1;
        summary = passes.run(&pass)?;
    }

    // 3. The recording pass, which counts those failures and keeps an example of each.
    // A long shader is spared that second compilation, if the reference executor sees the same.
    let (summary, decoded) = match replay(passes, &pass, &summary)? {
        Some(replayed) => (summary, replayed),
        None => {
            let summary = record(passes, &pass, summary)?;
            let decoded = read_findings(passes, &pass, &summary)?;
            (summary, decoded)
        }
    };
    if has_vanished(first_flags, summary.flags) {
        let reason = "a fault occurred once, but not when the dispatch was repeated to locate it";
        diagnosis.not_checked.push(NotChecked::new("all", reason));
    }
    diagnosis.prints = read_prints(passes, &summary)?;
    diagnosis.coverage = decode::coverage(passes.around.program, &summary.coverage);

    // An invocation that a loop guard stopped misses its barriers through no fault of theirs.
    let has = |code| {
        decoded
            .iter()
            .any(|decoded| decoded.found.finding.code == code)
    };
    let was_truncated = has(Code::LoopTruncated);
    let was_stopped = was_truncated || has(Code::RunawayLoop);
    diagnosis.is_incomplete = was_stopped || !verified.found.is_empty();
    if verified.lost_invocations {
        diagnosis.obstacle = Some(Obstacle::not_checked(LOST_INVOCATIONS));
    } else if summary.flags.contains(Flags::SKIPPED_BARRIER) && !diagnosis.is_incomplete {
        let reason = "the number of barriers differs from one run to the next";
        diagnosis.obstacle = Some(Obstacle::unverified(reason));
    }
    if !was_stopped {
        diagnosis.found.extend(verified.found);
    }

    // 4. The race log, if invocations met at a location.
    let races = match summary.flags.contains(Flags::SUSPECT) {
        true => races::judge(passes, &pass)?,
        false => races::Races::default(),
    };
    diagnosis.not_checked.extend(races.not_checked);
    diagnosis.found.extend(races.judgement.found);
    for Decoded { found, unwritten } in decoded {
        // A read that merely overtook the write is the race's doing.
        if !unwritten.is_some_and(|location| races.judgement.raced.contains(&location)) {
            diagnosis.found.push(found);
        }
    }

    read_shadows(passes, races.suspects.as_ref(), &mut diagnosis)?;
    if was_truncated {
        confirm_truncation(passes, &mut diagnosis)?;
    }
    Ok(diagnosis)
}

/// Has the reference executor run the groups that failed. It leaves the arena as it found it.
fn replay(
    passes: &mut Passes,
    pass: &Pass,
    summary: &Summary,
) -> Result<Option<Vec<Decoded>>, Obstacle> {
    let around = passes.around;
    let has_only_faults = summary.flags - Flags::UNFENCED == Flags::FAULT;
    let places = has_only_faults
        .then(|| around.program.places_of(&summary.requested))
        .flatten();
    let Some(places) = places.filter(|_| passes.takes_replay()) else {
        return Ok(None);
    };
    let bits = passes.read(&around.arena.faulty_groups)?;
    let groups = (0..32 * bits.len()).filter(|group| bits[group / 32] >> (group % 32) & 1 != 0);
    let failures = Failures {
        places,
        groups: groups.collect(),
        lowest_invocation: !summary.header.lowest_faulty,
    };
    passes.restore();
    around.context.barrier(Barriers::all());
    let found = around.rehearsals.replay(failures);
    // The dispatch's results were undone, for the reference to start from its inputs.
    passes.run(pass)?;
    Ok(found.map(|all| {
        all.into_iter()
            .map(|found| Decoded {
                found,
                unwritten: None,
            })
            .collect()
    }))
}

/// Whether a later pass lacks the faults or the suspects of an earlier one. Timing can do that, as
/// when a lock is only tried.
fn has_vanished(earlier: Flags, later: Flags) -> bool {
    (earlier - later).intersects(Flags::FAULT | Flags::SUSPECT)
}

/// Runs passes until one has met what the checking pass met, and has recorded all that it found.
fn record(passes: &mut Passes, pass: &Pass, mut summary: Summary) -> Result<Summary, Obstacle> {
    // Faults that differ from run to run would otherwise cost one compilation each.
    const ROUNDS_BEFORE_ENABLING_ALL: usize = 3;
    let checked = summary.flags;
    let (mut round, mut attempts) = (0, 0);
    loop {
        if passes.enable(&summary.requested) {
            if round == ROUNDS_BEFORE_ENABLING_ALL {
                passes.enable(&Recorders::all(passes.around.program.recorder_words()));
            }
            round += 1;
        } else if has_vanished(checked, summary.flags) && attempts < races::ATTEMPTS {
            attempts += 1;
        } else {
            return Ok(summary);
        }
        summary = passes.run(pass)?;
    }
}

fn read_findings(
    passes: &mut Passes,
    pass: &Pass,
    summary: &Summary,
) -> Result<Vec<Decoded>, Obstacle> {
    if !summary.flags.contains(Flags::FAULT) {
        return Ok(Vec::new());
    }
    let (arena, dispatch) = (passes.around.arena, passes.around.dispatch_info());
    let mut example_count = summary.header.example_count;
    for _ in 0..3 {
        let sites: Vec<SiteTotals> = passes.read_records(&arena.sites, usize::MAX)?;
        let statistics = passes.read(&arena.statistics)?;
        let examples = passes.read_records(&arena.examples, example_count as usize)?;
        if let Some(decoded) = decode::findings(&dispatch, &sites, &statistics, &examples) {
            return Ok(decoded);
        }
        // Too many invocations were the lowest so far, and their examples overflowed. Starting
        // each site just above its lowest invocation leaves only that one to send an example.
        let primed = SiteTotals::write_all(sites.iter().map(SiteTotals::just_above_lowest));
        let summary = passes.run(&pass.starting_with(&arena.sites, primed))?;
        example_count = summary.header.example_count;
    }
    Err(Obstacle::Error(failed!(
        "the shader has faults that differ so much between runs that they cannot be located"
    )))
}

fn read_prints(passes: &Passes, summary: &Summary) -> Result<Vec<String>, Obstacle> {
    let (part, wanted) = (
        &passes.around.arena.prints,
        summary.header.print_words as usize,
    );
    let words = passes.read(&(part.start..part.start + wanted.min(part.len())))?;
    let overflowed = wanted > part.len();
    Ok(decode::prints(
        &passes.around.dispatch_info(),
        &words,
        overflowed,
    ))
}

/// Reads what outlives the dispatch: what is written, and for the preview who wrote it.
fn read_shadows(
    passes: &Passes,
    raced: Option<&Suspects>,
    diagnosis: &mut Diagnosis,
) -> Result<(), Obstacle> {
    let around = passes.around;
    for (id, shadowed) in around.shadowed.iter().enumerate() {
        let (memory, shadow) = (&around.program.memories[id], &around.arena.shadows[id]);
        if memory.access.changes() && !shadow.written.is_empty() {
            diagnosis
                .written
                .push((shadowed.resource, passes.written(shadow)?));
        }
        if memory.traced {
            let mut texels = passes.read(&shadow.trace)?;
            for (location, texel) in texels.chunks_exact_mut(TracedImage::WORDS).enumerate() {
                if raced.is_some_and(|raced| raced.contains(shadow.first_suspect + location)) {
                    texel[0] |= TracedImage::RACED;
                }
            }
            diagnosis.stored_texels.push((shadowed.resource, texels));
        }
    }
    Ok(())
}

/// Probes can keep a driver from unrolling a loop, and so spend its cap on iterations where the
/// user's shader would not. The finding stands only if the plain shader is cut short too.
fn confirm_truncation(passes: &mut Passes, diagnosis: &mut Diagnosis) -> Result<(), Obstacle> {
    if diagnosis
        .found
        .iter()
        .any(|found| found.makes_plain_run_unsafe)
    {
        return Ok(());
    }
    let (shader, grid) = (passes.around.shader, passes.around.job.grid);
    let summary = passes.run_source(truncation_probe(shader, &passes.around.program.setup))?;
    if u64::from(summary.header.untruncated) == volume(grid.invocations()) {
        diagnosis
            .found
            .retain(|found| found.finding.code != Code::LoopTruncated);
        let reason = "the driver's cap on loop iterations cut the instrumented shader short, \
                      though not the plain one";
        diagnosis.not_checked.push(NotChecked::new("all", reason));
    }
    Ok(())
}
