//! A page of the manual, read as Markdown.

use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

#[derive(Default)]
pub struct Page {
    pub headings: Vec<String>,
    pub blocks: Vec<Block>,
    pub links: Vec<String>,
}

/// A fenced block of code.
#[derive(Clone, Default)]
pub struct Block {
    /// The one that it stands under.
    pub heading: String,
    pub language: String,
    /// What follows the language in its fence, which no reader sees.
    pub file: Option<String>,
    pub text: String,
}

pub fn in_repository(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn all() -> Vec<PathBuf> {
    let docs = in_repository("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages.chain([in_repository("README.md")]).collect()
}

impl Page {
    pub fn read(path: impl AsRef<Path>) -> Self {
        let markdown = std::fs::read_to_string(in_repository(path)).unwrap();
        let (mut page, mut text, mut fence) = (Self::default(), String::new(), String::new());
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Text(words) | Event::Code(words) => text += &words,
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::End(TagEnd::Heading(_)) => page.headings.push(text.clone()),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string())
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    text.clear();
                    fence = match kind {
                        CodeBlockKind::Fenced(fence) => fence.into_string(),
                        CodeBlockKind::Indented => "text".into(),
                    };
                }
                Event::End(TagEnd::CodeBlock) => {
                    let mut words = fence.split(' ').map(str::to_owned);
                    page.blocks.push(Block {
                        heading: page.headings.last().cloned().unwrap_or_default(),
                        language: words.next().unwrap_or_default(),
                        file: words.next(),
                        text: text.clone(),
                    });
                }
                _ => {}
            }
        }
        page
    }
}

impl Block {
    /// `original` with this diff applied, if it has the lines that the diff starts from.
    pub fn patch(&self, original: &str) -> Option<String> {
        let without = |sign: char| -> String {
            let lines = self.text.lines().filter(|line| !line.starts_with(sign));
            lines.map(|line| format!("{}\n", &line[1..])).collect()
        };
        let (old, new) = (without('+'), without('-'));
        (original.matches(&old).count() == 1).then(|| original.replace(&old, &new))
    }
}
