//! Results as JUnit XML: a suite for each release, a case for each check.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::explain;
use crate::{Exit, Run, Status};

pub fn junit(run: &Run) -> String {
    let mut report = Report::new("pinspike");
    for verdicts in
        run.results.chunk_by(|left, right| (left.provider, &left.release) == (right.provider, &right.release))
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
    if !run.stale.is_empty() {
        let mut suite = TestSuite::new("records");
        for path in &run.stale {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status
                .set_message("stale")
                .set_description("It is not what the records render to; run `pinspike record`.");
            suite.add_test_case(TestCase::new(path.display().to_string(), status));
        }
        report.add_test_suite(suite);
    }
    report.to_string().expect("writing to memory does not fail")
}
