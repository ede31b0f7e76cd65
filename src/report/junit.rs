//! `--junit`: one test suite a driver, and one for a captured application.
//!
//! JUnit tells a failure, where a test ran and was wrong, from an error, where it could not run to
//! its end. A crash, a timeout and a malformed case are errors.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::model::{Outcome, Result, Status, invalid};
use crate::recording::{Comparison, Difference};
use crate::suite::{CaseReport, Report, Verdict};

pub fn render(report: &Report, baseline: Option<&Comparison>) -> Result<String> {
    let mut document = quick_junit::Report::new("glassay");
    if let Some(application) = &report.application {
        let mut suite = TestSuite::new("application");
        suite.add_test_case(test_case(&application.report, "application", None));
        document.add_test_suite(suite);
    }
    for (name, driver) in &report.drivers {
        let title = name.as_deref().unwrap_or("glassay");
        let cases = || report.cases.iter().filter(|case| case.driver_name == *name);
        let mut suite = TestSuite::new(title);
        suite.add_property(("driver", &*driver.identity.to_string()));
        // An empty sum of floats is -0.0, which is no duration.
        let seconds = cases().map(|case| case.seconds).sum::<f64>().abs();
        suite.set_time(Duration::from_secs_f64(seconds));
        suite.add_test_cases(cases().map(|case| test_case(case, title, baseline)));
        document.add_test_suite(suite);
    }
    document
        .to_string()
        .map_err(|error| invalid!("cannot write the JUnit report: {error}"))
}

fn test_case(case: &CaseReport, class: &str, baseline: Option<&Comparison>) -> TestCase {
    let outcome = &case.outcome;
    let remark = Verdict::of(outcome).remark();
    let regression = baseline
        .and_then(|all| all.case(&case.name))
        .map(|change| &change.difference)
        .filter(|difference| difference.change.fails());

    let mut details = Vec::from_iter(remark.clone());
    details.extend(outcome.details());
    if let Some(regression) = regression {
        details.extend_from_slice(&regression.details);
    }
    let details = details.join("\n");

    let (mut status, kind) = status(outcome, regression);
    let summary = remark
        .as_ref()
        .or(outcome.message.as_ref())
        .unwrap_or(&details);
    status
        .set_type(kind)
        .set_message(summary.lines().next().unwrap_or(kind))
        .set_description(&*details);
    let passed = matches!(status, TestCaseStatus::Success { .. });

    let mut test = TestCase::new(&*case.name, status);
    test.set_classname(class)
        .set_time(Duration::from_secs_f64(case.seconds));
    // A success has no description, so its warnings go where a test's output would.
    if passed && !details.is_empty() {
        test.set_system_out(details);
    }
    test
}

/// JUnit's status, and the word for its `type` attribute.
fn status(outcome: &Outcome, regression: Option<&Difference>) -> (TestCaseStatus, &'static str) {
    let failure = TestCaseStatus::non_success(NonSuccessKind::Failure);
    let error = TestCaseStatus::non_success(NonSuccessKind::Error);
    let status = match (Verdict::of(outcome), regression) {
        (Verdict::Failed, _) if outcome.status == Status::Fail => failure,
        (Verdict::Failed | Verdict::Malformed, _) => error,
        (_, Some(regression)) => return (failure, regression.change.name()),
        (Verdict::Skipped | Verdict::KnownFailure { .. }, None) => TestCaseStatus::skipped(),
        (Verdict::Passed | Verdict::UnexpectedPass { .. }, None) => TestCaseStatus::success(),
    };
    (status, outcome.status.name())
}
