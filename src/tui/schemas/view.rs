//! The list of subjects, and the schema beside it.

use ratatui::text::Span;

use super::SchemasTab;
use crate::text;
use crate::tui::keys::Action;
use crate::tui::request::SchemaPage;
use crate::tui::widgets::{Canvas, inside};

/// The versions, and a blank row.
pub const HEAD_ROWS: usize = 2;

const NO_REGISTRY: &str = "Start Ottla with --registry URL, or set schema.registry.url\n\
    in the cluster's properties.";

impl SchemasTab {
    pub fn draw(&self, body: &mut Canvas) {
        if !self.has_registry {
            let canvas = &mut body.part(inside(body.area), body.focused);
            canvas.frame();
            canvas.title("Schemas", Vec::new());
            let way = (Action::ChooseFormat, "on a topic's records names a schema file instead");
            return canvas.offer("No schema registry is set", canvas.theme.text, NO_REGISTRY, &[way]);
        }
        let [list, schema] = self.areas(body.area);
        let panes = [(false, list), (true, schema)].into_iter().filter(|(_, area)| !area.is_empty());
        body.panes(panes.collect(), self.is_reading, |is_schema, canvas| {
            if is_schema { self.draw_schema(canvas) } else { self.draw_subjects(canvas) }
        });
    }

    fn draw_subjects(&self, canvas: &mut Canvas) {
        let theme = canvas.theme;
        let count = self.subjects.iter().flatten().map(|all| match self.shown.len() {
            shown if shown < all.len() => Span::styled(format!("{shown} of {}", all.len()), theme.muted),
            all => Span::styled(text::grouped(all as i64), theme.muted),
        });
        canvas.title("Subjects", count.collect());
        self.filter.draw(canvas, "filter");
        let canvas = &mut canvas.rows(self.filter.height()..canvas.height());
        match &self.subjects {
            None => canvas.message("Loading subjects…", theme.muted, ""),
            Some(Err(problem)) => draw_failure(canvas, "✗ Cannot list subjects", problem),
            Some(Ok(all)) if all.is_empty() => {
                canvas.offer("No subjects yet", theme.muted, "", &[(Action::Reload, "asks again")]);
            }
            Some(Ok(_)) if self.shown.is_empty() => canvas.message("Nothing matches", theme.muted, ""),
            Some(Ok(_)) => {}
        }
        let visible = self.cursor.visible(self.shown.len(), canvas.height());
        for (row, subject) in self.shown[visible.clone()].iter().enumerate() {
            if Some(&**subject) == self.subject() {
                canvas.select(row);
            }
            let stem = subject.strip_suffix("-value").or(subject.strip_suffix("-key")).unwrap_or(subject);
            let suffix = Span::styled(&subject[stem.len()..], theme.muted);
            canvas.line(row, vec![Span::raw(text::escape(stem)), suffix]);
        }
        canvas.scrollbar(&visible, self.shown.len());
    }

    fn draw_schema(&self, canvas: &mut Canvas) {
        let theme = canvas.theme;
        let facts = self.page.iter().flatten().flat_map(|page| {
            let references = page.references.len() as i64;
            let references = (references > 0).then(|| text::counted(references, "reference"));
            [page.format.into(), text::escape(&page.id).into_owned()].into_iter().chain(references)
        });
        let facts = facts.map(|fact| Span::styled(fact, theme.muted)).collect();
        canvas.title(&text::escape(self.subject().unwrap_or("Schema")), facts);
        match (&self.page, &self.listing) {
            (Some(Err(problem)), _) => draw_failure(canvas, "✗ Cannot show the schema", problem),
            (Some(Ok(page)), Some((_, listing))) => {
                draw_versions(canvas, page);
                let canvas = &mut canvas.rows(HEAD_ROWS..canvas.height());
                let top = self.top.min(listing.len().saturating_sub(canvas.height()));
                let visible = top..listing.len().min(top + canvas.height());
                for row in visible.clone() {
                    canvas.put(row - top, 1, canvas.width(), listing.spans(row, theme));
                }
                canvas.scrollbar(&visible, listing.len());
            }
            _ if self.wanted.is_some() => canvas.message("Loading…", theme.muted, ""),
            _ => {}
        }
    }
}

fn draw_failure(canvas: &mut Canvas, headline: &str, problem: &str) {
    canvas.offer(headline, canvas.theme.bad, problem, &[(Action::Reload, "tries again")]);
}

/// The versions around the one that is showing.
fn draw_versions(canvas: &mut Canvas, page: &SchemaPage) {
    let theme = canvas.theme;
    let Some((_, shown)) = page.place else {
        return canvas.line(0, vec![Span::styled("No subject is known to hold it", theme.muted)]);
    };
    let age = match page.versions.last() {
        Some(&latest) if latest == shown => Span::styled("latest", theme.good),
        Some(latest) => Span::styled(format!("the latest is {latest}"), theme.warning),
        None => Span::raw(""),
    };
    let room = canvas.right(0, vec![age]).saturating_sub(2);
    let at = page.versions.iter().position(|version| *version == shown).unwrap_or(0);
    let first = at.saturating_sub(room.saturating_sub(9) / 10);
    let mut spans = vec![Span::styled(if first > 0 { "Version …" } else { "Version " }, theme.muted)];
    spans.extend(page.versions.iter().skip(first).take(room).map(|&version| {
        if version == shown {
            Span::styled(format!("[{version}]"), theme.accent.bold())
        } else {
            Span::styled(format!(" {version} "), theme.muted)
        }
    }));
    canvas.put(0, 1, room, spans);
}
