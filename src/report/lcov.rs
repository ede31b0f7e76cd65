//! `--lcov`: for each line of GLSL with code, the number of dispatches that ran it.

use crate::model::Coverage;

pub fn merge(total: &mut Coverage, more: Coverage) {
    for (file, lines) in more {
        let total = total.entry(file).or_default();
        lines
            .into_iter()
            .for_each(|(line, hits)| *total.entry(line).or_default() += hits);
    }
}

pub fn render(coverage: &Coverage) -> String {
    let record = |(file, lines): (&std::path::PathBuf, &std::collections::BTreeMap<u32, u64>)| {
        let counts: String = lines
            .iter()
            .map(|(line, hits)| format!("DA:{line},{hits}\n"))
            .collect();
        let hit = lines.values().filter(|hits| **hits > 0).count();
        format!(
            "TN:\nSF:{}\n{counts}LF:{}\nLH:{hit}\nend_of_record\n",
            file.display(),
            lines.len()
        )
    };
    coverage.iter().map(record).collect()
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
