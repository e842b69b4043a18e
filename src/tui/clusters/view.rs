//! Draws the form: a row for each input, and below them its problem, its test or some advice.

use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use super::form::{Form, Input};
use crate::text;
use crate::tui::keys::{self, Action};
use crate::tui::widgets::{Canvas, wrap};

const LABEL_WIDTH: usize = 16;

/// The frame does not jump as advice and problems come and go.
const LEAST_NOTE_ROWS: usize = 2;

impl Form {
    fn first_row(&self) -> usize {
        if self.welcome.is_some() && self.checkup.is_none() { 4 } else { 1 }
    }

    fn note_row(&self) -> usize {
        self.first_row() + self.inputs().len() + 1
    }

    /// The lines of prose below the inputs.
    fn note(&self, width: usize) -> Vec<String> {
        let save = keys::label(Action::SaveCluster);
        let note = match (&self.problem, &self.checkup) {
            (Some(problem), _) => format!("✗ {problem}"),
            (None, Some(checkup)) if checkup.is_well() => format!("{save} saves the cluster and opens it."),
            (None, Some(checkup)) if checkup.is_over() => format!("{save} saves it all the same."),
            (None, Some(_)) => String::new(),
            (None, None) => advice(self.focus).into(),
        };
        wrap(&note, width)
    }

    pub fn height(&self, width: usize) -> usize {
        let checkup = self.checkup.as_ref().map_or(0, |checkup| checkup.height(width));
        self.note_row() + (checkup + self.note(width).len()).max(LEAST_NOTE_ROWS)
    }

    /// In a short terminal, the rows slide up to keep the focus in sight.
    fn slide(&self, height: usize) -> usize {
        let place = self.inputs().iter().position(|input| *input == self.focus).unwrap_or(0);
        (self.first_row() + place + 1).saturating_sub(height)
    }

    /// On a choice that has the focus, it takes the next one, or the one before at the left arrow.
    pub fn click(&mut self, at: Position, area: Rect) {
        let row = (usize::from(at.y - area.y) + self.slide(area.height.into())).checked_sub(self.first_row());
        let Some(input) = row.and_then(|row| self.inputs().get(row).copied()) else { return };
        let corner = Position::new(area.x + LABEL_WIDTH as u16, at.y);
        let had_focus = std::mem::replace(&mut self.focus, input) == input;
        match self.fields.get_mut(input as usize) {
            Some(field) if at.x >= corner.x => field.click(at, corner),
            None if had_focus => _ = self.choose(if at.x < corner.x { -1 } else { 1 }),
            _ => {}
        }
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let (theme, width) = (canvas.theme, canvas.width().saturating_sub(2));
        canvas.title(if self.welcome.is_some() { "Welcome to Ottla" } else { "Add a cluster" }, Vec::new());
        if let Some(welcome) = self.welcome.as_ref().filter(|_| self.checkup.is_none()) {
            canvas.line(1, vec![Span::raw(text::escape(welcome))]);
            let key = Span::styled(keys::label(Action::OpenDemo), theme.accent);
            canvas.line(
                2,
                vec!["Add your cluster here, or press ".into(), key, " to look around a demo.".into()],
            );
        }
        let inputs = self.inputs();
        let slide = self.slide(canvas.height());
        for (row, input) in (self.first_row()..).zip(inputs).filter(|(row, _)| *row >= slide) {
            let place = canvas.rows(row - slide..row - slide + 1).area;
            self.draw_input(&mut canvas.part(place, canvas.focused && input == self.focus), input);
        }
        let note = self.note(width);
        let mut row = self.note_row();
        if let Some(checkup) = &self.checkup {
            let end = (row + checkup.height(width)).min(canvas.height().saturating_sub(note.len())).max(row);
            checkup.draw_end(&mut canvas.rows(row..end));
            row = end;
        }
        let style = if self.problem.is_some() { theme.bad } else { theme.muted };
        for (row, line) in (row..).zip(note) {
            canvas.line(row, vec![Span::styled(line, style)]);
        }
    }

    fn draw_input(&self, canvas: &mut Canvas, input: Input) {
        let theme = canvas.theme;
        let (label, placeholder) = match input {
            Input::Name => ("Name", "such as staging"),
            Input::Brokers if self.uses_file() => ("Brokers", "those of the file"),
            Input::Brokers => ("Brokers", "host:9092, host:9092"),
            Input::Security => ("Security", ""),
            Input::Properties => ("File", "~/client.properties"),
            Input::Mechanism => ("Mechanism", ""),
            Input::User => ("User", ""),
            Input::Source => ("Password is", ""),
            Input::Password => (self.password_label(), ""),
            Input::Authority => ("CA file", "the system's roots"),
            Input::Colour => ("Colour", ""),
            Input::ReadOnly => ("Read-only", ""),
        };
        let (mark, style) = if canvas.focused { ("▸", theme.accent.bold()) } else { (" ", theme.muted) };
        canvas.put(0, 0, LABEL_WIDTH, vec![Span::styled(format!("{mark}{label}"), style)]);
        if let Some((choice, _)) = self.choice(input) {
            let arrows = if canvas.focused { theme.accent } else { theme.border };
            let choice = match self.colour().filter(|_| input == Input::Colour) {
                Some(colour) => Span::styled(format!(" {choice} "), theme.badge(colour)),
                None => Span::raw(choice),
            };
            let spans = vec![Span::styled("‹ ", arrows), choice, Span::styled(" ›", arrows)];
            canvas.put(0, LABEL_WIDTH - 2, canvas.width(), spans);
        } else {
            let indent = LABEL_WIDTH as u16;
            let width = canvas.area.width.saturating_sub(indent + 1);
            let area = Rect { x: canvas.area.x + indent, width, ..canvas.area };
            self.fields[input as usize].draw(&mut canvas.part(area, canvas.focused), placeholder);
        }
    }
}

fn advice(input: Input) -> &'static str {
    match input {
        Input::Name => "Shown in the header. On the command line: ottla -c NAME",
        Input::Brokers => "One is enough. The port is 9092 if you leave it out.",
        Input::Security => {
            "← and → choose. A properties file covers client certificates, tokens and a registry too."
        }
        Input::Properties => "A Java or librdkafka client file, as it is. Ottla reads it at each start.",
        Input::Mechanism => "The SASL mechanism. Confluent Cloud's API keys use PLAIN.",
        Input::User => "The SASL user name, or the API key.",
        Input::Source | Input::Password => {
            "A typed password goes in config.toml, which only you can read. Any other source is read when the cluster opens."
        }
        Input::Authority => "A PEM file, if your own authority signed the brokers' certificates.",
        Input::Colour => "Marks the header, so that production never looks like staging.",
        Input::ReadOnly => "With yes, nothing can be sent, and no offset moved.",
    }
}
