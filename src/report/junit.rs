//! `--junit`: one test suite a driver.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::model::{Result, Status, invalid};
use crate::recording::Comparison;
use crate::suite::{CaseReport, Report, Verdict};

pub fn render(report: &Report, baseline: Option<&Comparison>) -> Result<String> {
    let mut document = quick_junit::Report::new("glassay");
    for (name, driver) in &report.drivers {
        let title = name.as_deref().unwrap_or("glassay");
        let cases = || report.cases.iter().filter(|case| case.driver_name == *name);
        let mut suite = TestSuite::new(title);
        suite.add_property(("driver", &*driver.identity.to_string()));
        suite.set_time(Duration::from_secs_f64(
            cases().map(|case| case.seconds).sum::<f64>().abs(),
        ));
        suite.add_test_cases(cases().map(|case| test_case(case, title, baseline)));
        document.add_test_suite(suite);
    }
    document
        .to_string()
        .map_err(|error| invalid!("cannot write the JUnit report: {error}"))
}

fn test_case(case: &CaseReport, class: &str, baseline: Option<&Comparison>) -> TestCase {
    let (outcome, verdict) = (&case.outcome, Verdict::of(&case.outcome));
    let change = baseline
        .and_then(|all| all.case(&case.name))
        .map(|change| &change.difference);
    let change = change.filter(|difference| difference.change.fails());
    let mut details: Vec<String> = verdict
        .remark()
        .into_iter()
        .chain(outcome.details())
        .collect();
    details.extend(
        change
            .iter()
            .flat_map(|difference| difference.details.clone()),
    );
    let details = details.join("\n");

    let (mut status, kind) = match (verdict, change) {
        (Verdict::Failed, _) if outcome.status == Status::Fail => {
            (failure(), outcome.status.name())
        }
        (Verdict::Failed | Verdict::Malformed, _) => (
            TestCaseStatus::non_success(NonSuccessKind::Error),
            outcome.status.name(),
        ),
        (_, Some(difference)) => (failure(), difference.change.name()),
        (Verdict::Skipped | Verdict::KnownFailure { .. }, None) => {
            (TestCaseStatus::skipped(), outcome.status.name())
        }
        (Verdict::Passed | Verdict::UnexpectedPass { .. }, None) => {
            (TestCaseStatus::success(), outcome.status.name())
        }
    };
    let summary = verdict
        .remark()
        .or_else(|| outcome.message.clone())
        .unwrap_or_else(|| details.clone());
    status
        .set_type(kind)
        .set_message(summary.lines().next().unwrap_or(kind))
        .set_description(&*details);
    let has_details = matches!(status, TestCaseStatus::Success { .. }) && !details.is_empty();

    let mut test = TestCase::new(&*case.name, status);
    test.set_classname(class)
        .set_time(Duration::from_secs_f64(case.seconds));
    if has_details {
        test.set_system_out(details);
    }
    test
}

fn failure() -> TestCaseStatus {
    TestCaseStatus::non_success(NonSuccessKind::Failure)
}
