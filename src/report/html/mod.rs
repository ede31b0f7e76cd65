//! One page that needs no other file: failures first, with their pictures and findings.
//!
//! maud escapes everything in the page except the style and the script, which are ours. The page
//! reads well where a server forbids scripts; only the filters and the magnifier need them.

mod case;
mod chain;
mod entry;
mod finding;
mod header;
mod outline;
mod pictures;

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use self::header::Header;
use crate::files;
use crate::model::Result;
use crate::recording::Comparison;
use crate::suite::Report;

const SCRIPT: &str = concat!(include_str!("cases.js"), include_str!("pictures.js"));
const STYLE: &str = include_str!("report.css");
/// A browser lays out every case that is unfolded, which takes long if thousands have failed.
const MOST_UNFOLDED: usize = 25;
/// Once its pictures take so many bytes, the page gets no more.
const MOST_PICTURE_BYTES: usize = 64 << 20;

/// Writes `index.html` in `folder`.
pub fn write(report: &Report, baseline: Option<&Comparison>, folder: &Path) -> Result<()> {
    files::write(
        &folder.join("index.html"),
        page(report, baseline)?.into_string().as_bytes(),
    )
}

fn page(report: &Report, baseline: Option<&Comparison>) -> Result<Markup> {
    let entries = entry::all(report, baseline);
    let header = Header {
        report,
        baseline,
        entries: &entries,
    };
    let mut room = MOST_PICTURE_BYTES;
    // The page may load nothing and run no other script, whatever a shader's text holds.
    let policy = format!(
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{}'",
        BASE64_STANDARD.encode(Sha256::digest(SCRIPT.replace("\r\n", "\n")))
    );
    Ok(html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                title { (header.title()) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                (header.render())
                main {
                    @for (index, entry) in entries.iter().enumerate() {
                        @let is_open = index < MOST_UNFOLDED && entry.deserves_unfolding();
                        (case::render(entry, is_open || entries.len() == 1, &mut room)?)
                    }
                }
                script type="module" { (PreEscaped(SCRIPT)) }
            }
        }
    })
}
