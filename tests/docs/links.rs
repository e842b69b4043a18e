//! Links between the pages lead somewhere.

use std::path::{Path, PathBuf};

use regex::Regex;

use super::{pages, prose, read, root};

/// The files that a page links to, each with its anchor or an empty one.
pub fn links(page: &str) -> Vec<(PathBuf, String)> {
    let (text, folder) = (prose(&read(page)), root().join(page).parent().unwrap().to_owned());
    let link = Regex::new(r#"(?:\]\(|(?:src|srcset|href)=")([^)"\#]*)\#?([^)"]*)"#).unwrap();
    let parts = link.captures_iter(&text).map(|found| found.extract().1);
    let resolve = |[file, anchor]: [&str; 2]| {
        (if file.is_empty() { root().join(page) } else { folder.join(file) }, anchor.to_owned())
    };
    parts.filter(|[file, _]| !file.contains("://")).map(resolve).collect()
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        title.chars().filter(|c| c.is_alphanumeric() || "-_".contains(*c)).collect()
    };
    prose(&read(page)).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_and_anchor_resolves() {
    let mut broken = Vec::new();
    for page in pages() {
        for (file, anchor) in links(&page) {
            if !file.exists() || !anchor.is_empty() && !anchors(&file).contains(&anchor) {
                broken.push(format!("{page}: {}#{anchor}", file.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let listed: Vec<_> = links("README.md").into_iter().map(|(file, _)| file).collect();
    let mut pages = pages();
    pages.retain(|page| page != "README.md" && !listed.contains(&root().join(page)));
    assert!(pages.is_empty(), "the README does not link to {pages:?}");
}
