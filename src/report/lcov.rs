//! `--lcov`: for each line of GLSL with code, the number of dispatches that ran it.

use crate::model::Coverage;

/// Adds one case's counts to the run's.
pub fn merge(total: &mut Coverage, more: Coverage) {
    for (file, lines) in more {
        let total = total.entry(file).or_default();
        for (line, hits) in lines {
            *total.entry(line).or_default() += hits;
        }
    }
}

/// One record a file: its name, each line's count, and how many lines were found and were hit.
pub fn render(coverage: &Coverage) -> String {
    let mut text = String::new();
    for (file, lines) in coverage {
        text += &format!("TN:\nSF:{}\n", file.display());
        for (line, hits) in lines {
            text += &format!("DA:{line},{hits}\n");
        }
        let hit = lines.values().filter(|hits| **hits > 0).count();
        text += &format!("LF:{}\nLH:{hit}\nend_of_record\n", lines.len());
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_counts_of_cases_that_share_a_file_add_up() {
        let mut total = Coverage::new();
        merge(
            &mut total,
            [("a.comp".into(), [(3, 1), (4, 0)].into())].into(),
        );
        merge(
            &mut total,
            [("a.comp".into(), [(3, 2), (9, 1)].into())].into(),
        );
        assert_eq!(
            render(&total),
            "TN:\nSF:a.comp\nDA:3,3\nDA:4,0\nDA:9,1\nLF:3\nLH:2\nend_of_record\n"
        );
    }
}
