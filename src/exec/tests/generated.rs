//! Random shaders, on the reference executor and in both of a driver's runs.

use std::time::{Duration, Instant};

use super::generator::{CASE, Generator};
use crate::case;
use crate::device::GlDevice;
use crate::exec::Executor;
use crate::model::{Api, Code, Outcome, Settings, Status};

struct Executors {
    reference: Executor,
    plain: Executor,
    sanitized: Executor,
    folder: tempfile::TempDir,
}

impl Executors {
    fn new() -> Self {
        let device = GlDevice::open(None, Api::Gl).unwrap();
        Self {
            reference: Executor::reference(Api::Gl),
            plain: Executor::on(device.clone()),
            sanitized: Executor::on(device.judging_sanitized_runs()),
            folder: tempfile::tempdir().unwrap(),
        }
    }

    fn run(&self, executor: &Executor, source: &str, sanitize: bool) -> Outcome {
        let path = self.folder.path().join("main.case.toml");
        std::fs::write(&path, CASE).unwrap();
        std::fs::write(path.with_file_name("main.comp"), source).unwrap();
        let settings = Settings {
            keep_outputs: true,
            sanitize: Some(sanitize),
            ..Settings::default()
        };
        executor.run(&case::read(&path, None).unwrap(), &settings)
    }

    fn results_agree(&self, seed: u64) {
        let source = Generator::shader(seed, false);
        let runs = [
            ("reference", &self.reference, true),
            ("plain", &self.plain, false),
            ("sanitized", &self.sanitized, true),
        ];
        let contents = runs.map(|(name, executor, sanitize)| {
            let outcome = self.run(executor, &source, sanitize);
            // A driver may warn of a global that a function reads before `main` is seen to set it.
            let is_silent = outcome
                .findings
                .iter()
                .all(|finding| finding.code == Code::DriverWarning);
            assert!(
                outcome.status == Status::Pass && is_silent && outcome.not_checked.is_empty(),
                "seed {seed}, {name}:\n{}\n{source}",
                outcome.details().join("\n")
            );
            Vec::from_iter(outcome.outputs.into_iter().map(|output| output.contents))
        });
        assert_eq!(contents[0].len(), 4);
        let [with_plain, with_sanitized] = [1, 2].map(|run| contents[run] == contents[0]);
        assert!(
            with_plain && with_sanitized,
            "seed {seed}: plain {with_plain}, sanitized {with_sanitized}\n{source}"
        );
    }

    /// The reference relies on no proof, so a wrong one shows as a fault that only it finds. Tells
    /// whether there was a fault.
    fn faults_agree(&self, seed: u64) -> bool {
        let source = Generator::shader(seed, true);
        let [on_reference, on_driver] = [&self.reference, &self.plain].map(|executor| {
            let mut findings = self.run(executor, &source, true).findings;
            findings.retain(|finding| {
                matches!(
                    finding.code,
                    Code::ArrayBounds | Code::BufferBounds | Code::ImageBounds
                )
            });
            Vec::from_iter(
                findings
                    .iter()
                    .map(|finding| (finding.code, finding.line())),
            )
        });
        assert_eq!(on_driver, on_reference, "seed {seed}:\n{source}");
        !on_reference.is_empty()
    }
}

#[test]
fn generated_shaders_give_the_same_results_everywhere() {
    let executors = Executors::new();
    (0..8).for_each(|seed| executors.results_agree(seed));
}

#[test]
fn an_index_that_is_one_too_far_is_found_everywhere() {
    let executors = Executors::new();
    let faults = (0..8).filter(|seed| executors.faults_agree(*seed)).count();
    assert!(faults >= 2, "only {faults} shaders were at fault");
}

#[test]
#[ignore = "takes ten minutes: `make test-generated`"]
fn generated_shaders_agree_for_ten_minutes() {
    let (executors, start) = (Executors::new(), Instant::now());
    let seeds = (1000..).take_while(|_| start.elapsed() < Duration::from_secs(600));
    let faults = seeds.map(|seed| {
        executors.results_agree(seed);
        executors.faults_agree(seed)
    });
    let faults: Vec<bool> = faults.collect();
    let at_fault = faults.iter().filter(|is| **is).count();
    println!(
        "{} seeds agree; the variants of {at_fault} were at fault",
        faults.len()
    );
}
