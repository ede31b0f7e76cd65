//! Medians, and how they are printed.

use std::time::Instant;

use anyhow::{Result, ensure};
use glassay::{Buffer, Dispatch, Gpu, Options};

const WARM_UPS: usize = 2;
const RUNS: usize = 7;

/// How many seconds `work` takes. What it returns is dropped outside that time.
pub fn timed<T, E: Into<anyhow::Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<f64> {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    let seconds = start.elapsed().as_secs_f64();
    result.map(|_| seconds).map_err(Into::into)
}

/// The median of what `measure` gives in the steady state. It is told which run this is.
pub fn median(measure: impl FnMut(usize) -> Result<f64>) -> Result<f64> {
    let mut times = (0..WARM_UPS + RUNS)
        .map(measure)
        .collect::<Result<Vec<_>>>()?
        .split_off(WARM_UPS);
    times.sort_by(f64::total_cmp);
    Ok(times[RUNS / 2])
}

/// The median time of a correct dispatch. Its `target` is new each time, so that the first writes
/// to that are tracked in every run.
pub fn median_of_dispatch(
    gpu: &mut Gpu,
    dispatch: &Dispatch,
    add_target: impl Fn(&mut Gpu, &str) -> glassay::Result<()>,
) -> Result<f64> {
    let seconds = median(|run| {
        let target = format!("target {run}");
        add_target(gpu, &target)?;
        // This makes it, before the clock starts.
        gpu.read(&target)?;
        wait(gpu)?;
        timed(|| {
            gpu.dispatch(dispatch.clone().bind("target", &*target))?;
            wait(gpu)
        })
    })?;
    ensure!(
        gpu.findings().is_empty() && gpu.not_checked().is_empty(),
        "not every check ran and was silent"
    );
    Ok(seconds)
}

pub fn report(work: &str, ours: f64, peer: &str, theirs: f64) {
    let ratio = if ours < theirs {
        format!("{:.2}x less", theirs / ours)
    } else {
        format!("{:.2}x as much", ours / theirs)
    };
    println!(
        "{work}: {:.3} ms; {peer}: {:.3} ms; {ratio}",
        1e3 * ours,
        1e3 * theirs
    );
}

/// A context on which [`wait`] works.
pub fn open(sanitize: bool) -> Result<Gpu> {
    open_with(Options::new().sanitize(sanitize))
}

pub fn open_with(options: Options) -> Result<Gpu> {
    let mut gpu = options.deny_warnings().open()?;
    gpu.buffer("fence", Buffer::slice(&[0u32]))?;
    gpu.buffer("signal", Buffer::slice(&[0u32]))?;
    Ok(gpu)
}

/// Returns once the GPU has done all that came before: it runs commands in order.
pub fn wait(gpu: &mut Gpu) -> glassay::Result<()> {
    gpu.copy("fence", "signal")?;
    gpu.slice::<u32>("signal").map(drop)
}
