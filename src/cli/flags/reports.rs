//! The flags that ask for report files, and the writing of those files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::Args;

use crate::cli::console::{self, Console, write_report};
use crate::cli::exit::Exit;
use crate::files;
use crate::model::{Coverage, Result, Settings, invalid};
use crate::recording::Comparison;
use crate::report::{html, json, junit, lcov};
use crate::suite::{Config, Report};

#[derive(Args, Clone)]
#[command(next_help_heading = "Reports")]
pub struct ReportFlags {
    /// Write the results as JSON; `-` is stdout
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a report with pictures to DIR/index.html
    #[arg(long, value_name = "DIR")]
    html: Option<PathBuf>,
    /// Write the shaders' line coverage as LCOV
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
}

impl ReportFlags {
    /// These flags, with those left out taken from `glassay.toml`.
    pub fn or_configured(&self, config: &Config) -> Self {
        let either = |flag: &Option<PathBuf>, configured: &Option<PathBuf>| {
            flag.clone().or_else(|| configured.clone())
        };
        Self {
            json: either(&self.json, &config.json),
            junit: either(&self.junit, &config.junit),
            html: either(&self.html, &config.html),
            lcov: either(&self.lcov, &config.lcov),
        }
    }

    pub fn console(&self) -> Console {
        Console::beside(self.files())
    }

    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.json, &self.junit, &self.lcov].into_iter().flatten()
    }

    /// `settings`, made to gather what these reports show.
    pub fn gathering(&self, settings: Settings) -> Result<Settings> {
        self.files()
            .try_for_each(|path| console::check_report_path(path))?;
        if self.lcov.is_some() && settings.sanitize == Some(false) {
            return Err(invalid!(
                "--lcov needs the sanitizer, which measures coverage; leave out --no-sanitize"
            ));
        }
        Ok(Settings {
            coverage: self.lcov.is_some(),
            keep_mismatches: self.html.is_some(),
            ..settings
        })
    }

    /// Writes every report, also after one has failed.
    pub fn write(
        &self,
        report: &Report,
        coverage: &Coverage,
        baseline: Option<&Comparison>,
    ) -> Exit {
        let inputs: BTreeSet<_> = report
            .cases
            .iter()
            .flat_map(|case| &case.outcome.inputs)
            .collect();
        let save = |path: &Path, text: &str| match files::find_same(path, inputs.iter().copied()) {
            Some(input) => Err(console::would_replace(input)),
            None => write_report(path, text),
        };
        let mut written = Vec::new();
        if let Some(path) = &self.json {
            written.push(save(path, &json::render(report, baseline)));
        }
        if let Some(path) = &self.junit {
            written.push(junit::render(report, baseline).and_then(|xml| save(path, &xml)));
        }
        if let Some(folder) = &self.html {
            written.push(html::write(report, baseline, folder));
        }
        if let Some(path) = &self.lcov {
            written.push(save(path, &lcov::render(coverage)));
        }
        let mut exit = Exit::Success;
        for error in written.into_iter().filter_map(Result::err) {
            exit = exit.max(console::error(&error));
        }
        exit
    }
}
