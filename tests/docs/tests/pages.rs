//! No Rust block of the manual escapes the compiler, and no relative link is broken.

#[expect(dead_code, reason = "the build script reads the rest")]
#[path = "../build/page.rs"]
mod page;

use std::path::Path;

use page::{Block, Page, root};
use pulldown_cmark::{Event, Tag, TagEnd};

const OTHER_LANGUAGES: [&str; 10] =
    ["console", "cpp", "diff", "json", "ptx", "python", "sh", "text", "toml", "yaml"];

fn escapes(block: &Block) -> bool {
    let is_rust = |line: &str| {
        ["#[kernel", "pub fn ", "fn main(", "let ", "use warpsmith"]
            .iter()
            .any(|start| line.trim_start().starts_with(start))
    };
    let is_other = OTHER_LANGUAGES.contains(&&*block.language) && !block.code.lines().any(is_rust);
    !block.is_compiled() && !is_other
}

fn escaped_blocks(page: &Page) -> Vec<String> {
    let place = |block: Block| format!("{}:{}", page.path.display(), block.line);
    page.blocks().into_iter().filter(escapes).map(place).collect()
}

/// The line and target of each link or image within the repository.
fn links(page: &Page) -> impl Iterator<Item = (usize, String)> {
    page.events().filter_map(|(event, range)| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            (!dest_url.contains(':')).then(|| (page.line_at(range.start), dest_url.into_string()))
        }
        _ => None,
    })
}

/// The names that GitHub gives to a page's headings.
fn anchors(page: &Page) -> Vec<String> {
    let (mut anchors, mut text) = (Vec::new(), String::new());
    for (event, _) in page.events() {
        match event {
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Text(part) | Event::Code(part) => text += &part,
            Event::End(TagEnd::Heading(_)) => {
                text.retain(|c| c.is_alphanumeric() || " -_".contains(c));
                anchors.push(text.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

fn broken_links(page: &Page, pages: &[Page]) -> Vec<String> {
    let real = |path: &Path| root().join(path).canonicalize().ok();
    let works = |target: &str| {
        let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
        let file = if file.is_empty() { &page.path } else { &page.path.with_file_name(file) };
        match pages.iter().find(|other| real(&other.path) == real(file)) {
            Some(other) => anchor.is_empty() || anchors(other).iter().any(|name| name == anchor),
            None => real(file).is_some(),
        }
    };
    (links(page).filter(|(_, target)| !works(target)))
        .map(|(line, target)| format!("{}:{line}: {target}", page.path.display()))
        .collect()
}

#[test]
fn every_rust_block_is_compiled() {
    let escaped: Vec<_> = Page::all().iter().flat_map(escaped_blocks).collect();
    assert!(
        escaped.is_empty(),
        "mark Rust as `rust` or `rust,no_run`, and the rest as one of {OTHER_LANGUAGES:?}: \
         {escaped:#?}"
    );
}

#[test]
fn every_link_leads_somewhere() {
    let pages = Page::all();
    let broken: Vec<_> = pages.iter().flat_map(|page| broken_links(page, &pages)).collect();
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn a_faulty_page_is_caught() {
    let text = "```rust,ignore\n```\n```\n```\n```text\nlet x = 1;\n```\n```sh\nls\n```\n\n    \
                indented\n\n[a](gone.md) [b](host.md#gone) [c](host.md#the-pool) ![d](gone.png)";
    let page = Page { path: "docs/faulty.md".into(), text: text.into() };
    assert_eq!(escaped_blocks(&page), [1, 3, 5, 12].map(|line| format!("docs/faulty.md:{line}")));
    assert_eq!(
        broken_links(&page, &Page::all()),
        ["gone.md", "host.md#gone", "gone.png"].map(|link| format!("docs/faulty.md:14: {link}"))
    );
}
