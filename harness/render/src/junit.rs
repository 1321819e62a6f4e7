//! Results as JUnit XML: a suite for each release, a case for each check.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::human::explain;
use pinspike_records::{Exit, Run, Status};

pub fn junit(run: &Run) -> String {
    let mut report = Report::new("pinspike");
    for verdicts in run
        .results
        .chunk_by(|left, right| (&left.provider, &left.release) == (&right.provider, &right.release))
    {
        let name = format!("{}@{}", verdicts[0].provider, verdicts[0].release);
        let mut suite = TestSuite::new(name.as_str());
        for verdict in verdicts {
            let mut status = match run.exit_for(verdict) {
                Exit::Fine if verdict.status == Status::NotApplicable => TestCaseStatus::skipped(),
                Exit::Fine => TestCaseStatus::success(),
                Exit::Unmeasured => TestCaseStatus::non_success(NonSuccessKind::Error),
                _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
            };
            status.set_message(verdict.status.to_string()).set_description(explain(verdict, run.accepted));
            let mut case = TestCase::new(verdict.check.as_str(), status);
            case.set_classname(name.as_str()).set_time(Duration::from_secs_f64(verdict.seconds));
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    let stale = run.stale.iter().map(|path| {
        (path.display().to_string(), "stale", "It is behind the records; run `pinspike record`.")
    });
    let untried = run.untried.iter().map(|reason| ("anything".to_owned(), "untried", reason.as_str()));
    let mut suite = TestSuite::new("records");
    for (name, message, description) in stale.chain(untried) {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(message).set_description(description);
        suite.add_test_case(TestCase::new(name, status));
    }
    report.add_test_suites(Some(suite).filter(|suite| suite.tests > 0));
    // XML forbids these two, and the library takes out only the control characters.
    report.to_string().expect("writing to memory does not fail").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
