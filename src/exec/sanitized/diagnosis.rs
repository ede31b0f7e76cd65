//! The order of passes: verify the barriers, check quickly, and look closer only if something is wrong.

use std::collections::HashSet;

use super::passes::{Pass, Passes};
use super::{Obstacle, gap};
use crate::model::words::thousands;
use crate::model::{Code, Finding, NotChecked, Result, TracedImage, Written, failed};
use crate::plan::groups::volume;
use crate::sanitize::arena::*;
use crate::sanitize::decode::{self, Decoded};
use crate::sanitize::divergence::{self, Search};
use crate::sanitize::{races, truncation_probe};

/// Verifying takes one pass for each barrier that a group runs, so its cost is quadratic.
const MOST_TRIALS: usize = 4096;

const LOST_INVOCATIONS: &str = "the driver lost invocations at a barrier, as llvmpipe does when a loop holds a barrier() that it skips and runs longer for some invocations than for others";

#[derive(Default)]
pub struct Diagnosis {
    pub findings: Vec<Finding>,
    pub gaps: Vec<NotChecked>,
    pub prints: Vec<String>,
    pub coverage: Vec<u32>,
    /// For each memory that the dispatch changes and tracks: what is written, unless all is.
    pub written: Vec<Option<Option<Written>>>,
    pub traces: Vec<Option<Vec<u32>>>,
    /// Whether invocations were stopped or skipped, so that gaps in the outputs mean nothing.
    pub derailed: bool,
    /// Why the barriers could not be followed to the end. Only races can be trusted then.
    pub(super) obstacle: Option<Obstacle>,
    /// The locations that had rivals, if any of them is a finding.
    suspects: Vec<u32>,
}

impl Diagnosis {
    pub fn of(passes: &mut Passes) -> Result<Self, Obstacle> {
        let (mut diagnosis, mut pass) = (Self::default(), Pass::default());
        let divergent = verify_barriers(passes, &mut pass)?.unwrap_or_else(|| {
            diagnosis.obstacle = Some(gap(LOST_INVOCATIONS));
            Vec::new()
        });
        let mut header = passes.run(&pass)?;
        let first_flags = header[FLAGS];
        pass.distrusts_fences = first_flags & UNFENCED != 0;
        if pass.distrusts_fences {
            header = passes.run(&pass)?;
        }
        let mut header = passes.run_in_detail(&pass, header)?;
        let decoded = if header[FLAGS] & FAULT != 0 {
            read_findings(passes, &pass, &header)?
        } else {
            Vec::new()
        };
        if first_flags & !header[FLAGS] & (FAULT | SUSPECT) != 0 {
            diagnosis.gaps.push(NotChecked::new(
                "all",
                "a fault occurred once, but not when the dispatch was repeated to locate it",
            ));
        }
        let stopped = |code| decoded.iter().any(|(finding, _)| finding.code == code);
        let (ran_away, cut_short) = (stopped(Code::RunawayLoop), stopped(Code::LoopTruncated));
        if header[FLAGS] & PARKED != 0 && divergent.is_empty() && !ran_away && !cut_short {
            diagnosis.obstacle.get_or_insert(unverified(
                "the number of barriers differs from one run to the next".into(),
            ));
        }
        diagnosis.derailed = ran_away || cut_short || !divergent.is_empty();
        diagnosis
            .findings
            .extend(divergent.into_iter().filter(|_| !ran_away && !cut_short));
        diagnosis.read_prints(passes, &header)?;
        let raced = if header[FLAGS] & SUSPECT != 0 {
            diagnosis.judge_races(passes, &pass)?
        } else {
            HashSet::new()
        };
        // A read that merely overtook the write is the race's doing.
        diagnosis.findings.extend(
            decoded
                .into_iter()
                .filter(|(_, blank)| blank.is_none_or(|blank| !raced.contains(&blank)))
                .map(|(finding, _)| finding),
        );
        diagnosis.read_shadows(passes)?;
        diagnosis.coverage = header.split_off(passes.arena.coverage.start);
        if cut_short
            && !diagnosis
                .findings
                .iter()
                .any(|finding| finding.code.makes_plain_run_unsafe())
        {
            diagnosis.confirm_truncation(passes)?;
        }
        Ok(diagnosis)
    }

    fn read_prints(&mut self, passes: &Passes, header: &[u32]) -> Result<()> {
        let (area, count) = (&passes.arena.prints, header[PRINT_COUNT] as usize);
        self.prints = decode::prints(
            &passes.scene(),
            &passes.read(area.start..area.start + count.min(area.len()))?,
            count > area.len(),
        );
        Ok(())
    }

    /// Logs every access to the suspects, or to as many as the log can hold.
    fn judge_races(
        &mut self,
        passes: &mut Passes,
        pass: &Pass,
    ) -> Result<HashSet<(usize, u32)>, Obstacle> {
        let arena = passes.arena;
        let (all, lowest) = (
            passes.read(arena.suspects.clone())?,
            passes.read(arena.lowest_suspects.clone())?,
        );
        let total: u32 = all.iter().map(|word| word.count_ones()).sum();
        let mut kept = total.min(MOST_LOGGED as u32 / 8);
        let (mut judgement, mut partial) = loop {
            let mut suspects = all.clone();
            races::thin(&mut suspects, &lowest, kept);
            let (log, overflowed) = log_accesses(passes, pass, suspects)?;
            if !overflowed || kept <= 1 {
                let partial = kept < total || overflowed;
                break (
                    races::judge(passes.unit(), &passes.scene(), &log, partial),
                    partial,
                );
            }
            kept /= 32;
        };
        // Where atomics decide who touches what, the suspects of one pass are not those of the next.
        if judgement.findings.is_empty() && !partial && !pass.distrusts_fences {
            let (log, overflowed) = log_accesses(passes, pass, vec![u32::MAX; all.len()])?;
            (judgement, partial) = (
                races::judge(passes.unit(), &passes.scene(), &log, overflowed),
                overflowed,
            );
        }
        if partial && judgement.raced.is_empty() {
            self.gaps.push(NotChecked::new(
                Code::Race,
                format!(
                    "{} locations are shared between invocations, and not every access to them could be examined",
                    thousands(total)
                ),
            ));
        } else if judgement.findings.is_empty()
            && !pass.distrusts_fences
            && !passes.program().has_barriers
        {
            self.gaps.push(NotChecked::new(
                Code::Race,
                "invocations met at a location, but not when the dispatch was repeated to name them",
            ));
        }
        self.suspects = if judgement.findings.is_empty() {
            Vec::new()
        } else {
            all
        };
        self.findings.extend(judgement.findings);
        Ok(judgement.raced)
    }

    fn read_shadows(&mut self, passes: &Passes) -> Result<()> {
        for (memory, shadow) in passes
            .program()
            .setup
            .memories
            .iter()
            .zip(&passes.arena.shadows)
        {
            let is_tracked = memory.access.changes() && !shadow.init.is_empty();
            self.written
                .push(is_tracked.then(|| passes.written(shadow)).transpose()?);
            let mut trace = passes.read(shadow.trace.clone())?;
            for (location, texel) in trace
                .chunks_exact_mut(TracedImage::WORDS)
                .enumerate()
                .filter(|_| !self.suspects.is_empty())
            {
                let key = (shadow.first_key + location) % SUSPECT_BITS;
                texel[0] |= (self.suspects[key / 32] >> (key % 32) & 1) * TracedImage::RACED;
            }
            self.traces.push(memory.traced.then_some(trace));
        }
        Ok(())
    }

    fn confirm_truncation(&mut self, passes: &mut Passes) -> Result<(), Obstacle> {
        let probe = passes.compile(truncation_probe(
            passes.unit(),
            passes.planned.grid.local_size,
        ))?;
        passes.reset(&[]);
        if u64::from(passes.launch(&probe, [3, 1, 0, 0])?[HIT_COUNT])
            == volume(passes.planned.grid.invocations())
        {
            self.findings
                .retain(|finding| finding.code != Code::LoopTruncated);
            self.gaps.push(NotChecked::new(
                "all",
                "the driver's cap on loop iterations cut the instrumented shader short, though not the plain one",
            ));
        }
        Ok(())
    }
}

fn unverified(reason: String) -> Obstacle {
    Obstacle::Unverified(NotChecked::new(Code::DivergentBarrier, reason))
}

fn read_findings(
    passes: &mut Passes,
    pass: &Pass,
    header: &[u32],
) -> Result<Vec<Decoded>, Obstacle> {
    let (arena, mut hit_count) = (passes.arena, header[HIT_COUNT] as usize);
    for _ in 0..3 {
        let (sites, gauges) = (
            passes.read(arena.sites.clone())?,
            passes.read(arena.gauges.clone())?,
        );
        let hits = passes
            .read(arena.hits.start..arena.hits.start + hit_count.min(MOST_HITS) * HIT_WORDS)?;
        if let Some(decoded) =
            decode::findings(passes.unit(), &passes.scene(), &sites, &gauges, &hits)
        {
            return Ok(decoded);
        }
        // The hits overflowed. Starting each site just above its lowest invocation leaves only that one to send.
        let nearly = sites
            .chunks_exact(2)
            .flat_map(|site| [0, site[1].saturating_sub(1)])
            .collect();
        let preset = [pass.preset.clone(), vec![(arena.sites.start, nearly)]].concat();
        hit_count = passes.run(&Pass {
            preset,
            ..pass.clone()
        })?[HIT_COUNT] as usize;
    }
    Err(Obstacle::Error(failed!(
        "the shader has faults that differ so much between runs that they cannot be located"
    )))
}

/// Leaves in `pass` how many barriers each group may run, and gives the findings of those that diverge.
///
/// `None` if the driver lost invocations.
fn verify_barriers(passes: &mut Passes, pass: &mut Pass) -> Result<Option<Vec<Finding>>, Obstacle> {
    if passes.program().barriers.is_empty() {
        return Ok(Some(Vec::new()));
    }
    let area = passes.arena.groups.clone();
    let mut search = Search::new(
        volume(passes.planned.grid.groups) as usize,
        passes.session.device.driver().identity.is_llvmpipe(),
    );
    let mut last = Vec::new();
    for trial in 0.. {
        pass.preset = vec![(area.start, search.words())];
        if search.is_settled() {
            break;
        } else if trial == MOST_TRIALS {
            return Err(unverified(format!(
                "a work group runs more than {} barriers that cannot be proved uniform",
                thousands(MOST_TRIALS)
            )));
        }
        passes.run(pass)?;
        last = passes.read(area.clone())?;
        search.learn(&last);
    }
    if search.has_divergence() {
        passes.run(pass)?;
        last = passes.read(area)?;
    }
    let mut findings = Vec::new();
    for (group, count) in search.divergent(&last) {
        passes.run(&Pass {
            focus: Some(group),
            ..pass.clone()
        })?;
        let arrivals = passes.read(passes.arena.focus.clone())?;
        findings.push(divergence::explain(
            passes.unit(),
            &passes.scene(),
            group,
            count,
            &arrivals,
        ));
    }
    Ok(findings.into_iter().collect())
}

/// The log of accesses to the suspects, and whether there were more than it holds.
fn log_accesses(
    passes: &mut Passes,
    pass: &Pass,
    suspects: Vec<u32>,
) -> Result<(Vec<u32>, bool), Obstacle> {
    let arena = passes.arena;
    let preset = [pass.preset.clone(), vec![(arena.suspects.start, suspects)]].concat();
    let logged = passes.run(&Pass {
        logs_races: true,
        preset,
        ..pass.clone()
    })?[LOG_COUNT] as usize;
    Ok((
        passes.read(arena.log.start..arena.log.start + logged.min(MOST_LOGGED) * LOG_WORDS)?,
        logged > MOST_LOGGED,
    ))
}
