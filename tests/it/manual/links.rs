//! Every link in the manual leads somewhere.

use super::page::{self, Page};

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
    heading
        .to_lowercase()
        .chars()
        .filter(is_kept)
        .collect::<String>()
        .replace(' ', "-")
}

#[test]
fn each_link_has_its_file_and_its_heading() {
    let mut broken = Vec::new();
    for path in page::all() {
        for link in Page::read(&path)
            .links
            .iter()
            .filter(|link| !link.contains("://"))
        {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.with_file_name(file)
            };
            let has_heading = || {
                Page::read(&target)
                    .headings
                    .iter()
                    .any(|it| anchor(it) == wanted)
            };
            if !target.exists() || !(wanted.is_empty() || has_heading()) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_readme_lists_every_page() {
    let listed: Vec<_> = Page::read("README.md")
        .links
        .iter()
        .map(page::in_repository)
        .collect();
    let mut pages = page::all();
    pages.retain(|path| !listed.contains(path) && !path.ends_with("README.md"));
    assert_eq!(pages, [] as [std::path::PathBuf; 0]);
}
