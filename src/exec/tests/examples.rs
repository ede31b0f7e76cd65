//! Instrumenting must not change what a correct shader computes.

use std::path::{Path, PathBuf};

use crate::case;
use crate::device::GlDevice;
use crate::exec::Executor;
use crate::model::{Settings, Status};

/// The examples, the correct kernels, and the good twin of each planted bug.
fn correct_cases() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut cases = Vec::new();
    for (folder, ending) in [
        ("glsl", ".case.toml"),
        ("tests/correct", "good.case.toml"),
        ("tests/bugs", "good.case.toml"),
    ] {
        let files = walkdir::WalkDir::new(root.join(folder)).into_iter();
        let files = files.map(|entry| entry.unwrap().into_path());
        let before = cases.len();
        cases.extend(files.filter(|path| path.to_string_lossy().ends_with(ending)));
        assert!(cases.len() > before, "{folder} has no case");
    }
    cases
}

#[test]
fn the_sanitized_and_the_plain_run_give_equal_outputs() {
    let device = GlDevice::open(None, crate::model::Api::Gl).unwrap();
    let plain = Executor::on(device.clone());
    let sanitized = Executor::on(device.judging_sanitized_runs());
    let artifacts = tempfile::tempdir().unwrap();
    let settings = Settings {
        keep_outputs: true,
        artifacts: artifacts.path().into(),
        ..Settings::default()
    };
    for path in correct_cases() {
        let (case, name) = (case::read(&path, None).unwrap(), path.display());
        let expected = plain.run(&case, &settings);
        let actual = sanitized.run(&case, &settings);
        assert_eq!(
            [expected.status, actual.status],
            [Status::Pass; 2],
            "{name}"
        );
        assert!(
            actual.not_checked.is_empty() && !expected.plain_run_withheld,
            "{name}"
        );
        assert_eq!(actual.outputs.len(), expected.outputs.len(), "{name}");
        assert!(actual.outputs.iter().any(|output| output.changed), "{name}");
        for (actual, expected) in actual.outputs.iter().zip(&expected.outputs) {
            // The case itself says that the order of these is the driver's choice.
            let is_equal = actual.any_order || actual.contents == expected.contents;
            assert!(is_equal, "{name}: `{}` differs", actual.name);
        }
    }
}
