//! The programs of tests/programs/expected.tsv. Each is silent and replays as it stands, and with
//! `-DBUG` has its finding at one of the listed lines.

use super::{App, in_repository};

fn check_rows(part: usize) {
    let table = std::fs::read_to_string(in_repository("tests/programs/expected.tsv")).unwrap();
    for row in table.lines().skip(1 + part).step_by(2) {
        let [name, codes, lines, _] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("a row has four columns: {row}");
        };
        println!("{name}");
        let app = App::new(name);
        let captured = app.capture("");
        assert!(
            captured.run.stdout.starts_with("ok:"),
            "{:#?}",
            captured.run
        );
        app.assert_clean(&captured);
        if codes == "-" {
            continue;
        }
        let mistaken =
            App::built(&format!("tests/programs/{name}.c"), &["-g", "-DBUG"]).capture("");
        let is_expected = |finding: &&serde_json::Value| {
            let calls = [&finding["call"], &finding["other"]["call"]];
            let is_listed = |line: &str| {
                calls
                    .iter()
                    .any(|call| call["line"] == line.parse::<u32>().unwrap())
            };
            codes.split('|').any(|code| finding["code"] == code) && lines.split(',').any(is_listed)
        };
        let findings = mistaken.findings();
        let text = &mistaken.run.stderr;
        assert!(
            !findings.is_empty() && findings.iter().all(is_expected),
            "{text}"
        );
    }
}

#[test]
fn the_even_rows_hold() {
    check_rows(0);
}

#[test]
fn the_odd_rows_hold() {
    check_rows(1);
}
