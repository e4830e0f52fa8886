//! Reads the manual's pages. The build script and the tests share this file.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

/// Where the pages are, from the top of the repository.
const PLACES: [&str; 4] = ["*.md", "docs/**/*.md", "examples/*/*.md", "python/*.md"];

pub struct Page {
    /// From the top of the repository.
    pub path: PathBuf,
    pub text: String,
}

pub struct Block {
    /// What follows the opening fence. Empty for an indented block.
    pub language: String,
    /// The line of the opening fence, from 1.
    pub line: usize,
    pub code: String,
    /// The contents of a `<!-- rust … -->` comment just before it.
    pub hidden: String,
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

impl Page {
    pub fn all() -> Vec<Self> {
        let top = glob::Pattern::escape(root().to_str().unwrap());
        let files = PLACES.iter().flat_map(|place| glob::glob(&format!("{top}/{place}")).unwrap());
        let read = |file: PathBuf| Self {
            text: fs::read_to_string(&file).unwrap().trim_start_matches('\u{feff}').to_owned(),
            path: file.strip_prefix(root()).unwrap().to_owned(),
        };
        files.map(Result::unwrap).map(read).collect()
    }

    pub fn events(&self) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES).into_offset_iter()
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.text[..offset].matches('\n').count() + 1
    }

    pub fn blocks(&self) -> Vec<Block> {
        let (mut blocks, mut hidden, mut events) = (Vec::new(), "", self.events());
        while let Some((event, range)) = events.next() {
            let Event::Start(tag) = event else { continue };
            if let Tag::CodeBlock(kind) = &tag {
                let text = |(event, _)| match event {
                    Event::Text(text) => Some(text.into_string()),
                    _ => None,
                };
                blocks.push(Block {
                    language: match kind {
                        CodeBlockKind::Fenced(language) => language.to_string(),
                        CodeBlockKind::Indented => String::new(),
                    },
                    line: self.line_at(range.start),
                    code: events.by_ref().map_while(text).collect(),
                    hidden: hidden.to_owned(),
                });
            }
            let comment = self.text[range].trim().strip_prefix("<!-- rust");
            hidden = comment.and_then(|rest| rest.strip_suffix("-->")).unwrap_or_default();
        }
        blocks
    }
}

impl Block {
    pub fn is_compiled(&self) -> bool {
        matches!(&*self.language, "rust" | "rust,no_run")
    }
}
