//! The form that adds a cluster: its inputs, and the test that comes before saving.

use crossterm::event::{KeyCode, KeyEvent};

use super::Checkup;
use crate::config::clusters::{Colour, Saved, Setting, check_name};
use crate::tui::keys::Action;
use crate::tui::request::Finding;
use crate::tui::widgets::{Field, Move};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Input {
    Name,
    Brokers,
    Properties,
    User,
    Password,
    Authority,
    Security,
    Mechanism,
    Source,
    Colour,
    ReadOnly,
}

/// Each way to connect: its label, and its `security.protocol`.
const SECURITIES: [(&str, Option<&str>); 5] = [
    ("none", None),
    ("from a properties file", None),
    ("TLS", Some("SSL")),
    ("password, over TLS", Some("SASL_SSL")),
    ("password, unencrypted", Some("SASL_PLAINTEXT")),
];
const FROM_FILE: usize = 1;
const MECHANISMS: [&str; 3] = ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"];

/// Where a password is kept: the choice's label, the field's label, and the setting that it makes.
type Source = (&'static str, &'static str, fn(String) -> Setting);
const SOURCES: [Source; 4] = [
    ("typed here, saved for you alone", "Password", Setting::Text),
    ("an environment variable", "Variable", Setting::Env),
    ("a file", "File", Setting::File),
    ("a command", "Command", Setting::Command),
];

/// What the form wants done.
pub enum Wish {
    Test(Saved),
    Save {
        name: String,
        saved: Saved,
        as_default: bool,
    },
    /// The test in progress is of inputs that have since changed.
    StopTest,
}

pub struct Form {
    /// By input, for those that are text.
    pub(super) fields: [Field; 6],
    /// By input, for those that follow the texts.
    choices: [usize; 5],
    pub(super) focus: Input,
    /// Says why it opened unasked.
    pub(super) welcome: Option<String>,
    pub(super) problem: Option<String>,
    pub(super) checkup: Option<Checkup>,
    /// What the checkup is of.
    tested: Option<Saved>,
    saves_if_well: bool,
    taken: Vec<String>,
}

impl Form {
    /// `taken` are the names of the clusters saved already.
    pub fn new(welcome: Option<String>, taken: Vec<String>) -> Self {
        let mut fields: [Field; 6] = Default::default();
        fields[Input::Password as usize].set_masked(true);
        Self {
            fields,
            choices: [0; 5],
            focus: Input::Name,
            welcome,
            problem: None,
            checkup: None,
            tested: None,
            saves_if_well: false,
            taken,
        }
    }

    fn chosen(&self, input: Input) -> usize {
        self.choices[input as usize - self.fields.len()]
    }

    pub(super) fn colour(&self) -> Option<Colour> {
        Some(Colour::ALL[self.chosen(Input::Colour).checked_sub(1)?])
    }

    pub(super) fn password_label(&self) -> &'static str {
        SOURCES[self.chosen(Input::Source)].1
    }

    pub(super) fn uses_file(&self) -> bool {
        self.chosen(Input::Security) == FROM_FILE
    }

    /// The label of what is chosen, and how many there are to choose from.
    pub(super) fn choice(&self, input: Input) -> Option<(String, usize)> {
        let of = |labels: &[&str]| Some((labels[self.chosen(input)].to_owned(), labels.len()));
        match input {
            Input::Security => of(&SECURITIES.map(|(label, _)| label)),
            Input::Mechanism => of(&MECHANISMS),
            Input::Source => of(&SOURCES.map(|(label, ..)| label)),
            Input::ReadOnly => of(&["no", "yes, refuse every write"]),
            Input::Colour => Some((
                self.colour().map_or("none".into(), |colour| colour.to_string()),
                Colour::ALL.len() + 1,
            )),
            _ => None,
        }
    }

    /// Those that the chosen security needs, in order. The others count for nothing.
    pub(super) fn inputs(&self) -> Vec<Input> {
        let protocol = SECURITIES[self.chosen(Input::Security)].1.unwrap_or_default();
        let mut inputs = vec![Input::Name, Input::Brokers, Input::Security];
        inputs.extend(self.uses_file().then_some(Input::Properties));
        if protocol.starts_with("SASL") {
            inputs.extend([Input::Mechanism, Input::User, Input::Source, Input::Password]);
        }
        inputs.extend(protocol.ends_with("SSL").then_some(Input::Authority));
        inputs.extend([Input::Colour, Input::ReadOnly]);
        inputs
    }

    pub fn act(&mut self, action: Action) -> Option<Wish> {
        match action {
            Action::Enter if self.focus == Input::ReadOnly => return self.act(Action::SaveCluster),
            Action::Next | Action::Enter | Action::Move(Move::Down) => self.step(1),
            Action::Previous | Action::Move(Move::Up) => self.step(-1),
            Action::Move(Move::Scroll(rows)) => self.step(rows.signum()),
            Action::TestCluster | Action::SaveCluster => {
                self.saves_if_well = action == Action::SaveCluster;
                return self.submit().map_err(|problem| self.problem = Some(problem)).ok();
            }
            _ => {}
        }
        None
    }

    fn submit(&mut self) -> Result<Wish, String> {
        self.problem = None;
        let name = self.text(Input::Name).unwrap_or_default();
        if self.saves_if_well {
            let refusal = check_name(&name).err().map(|error| error.to_string());
            let clash =
                self.taken.contains(&name).then(|| format!("a cluster named {name} is saved already"));
            if let Some(problem) = refusal.or(clash) {
                self.focus = Input::Name;
                return Err(problem);
            }
        }
        let saved = self.saved().map_err(|(input, problem)| {
            self.focus = input;
            problem.to_owned()
        })?;
        // Whoever has seen the outcome and saves again means it: the cluster may be down just now.
        if self.saves_if_well && self.checkup.as_ref().is_some_and(Checkup::is_over) {
            return Ok(Wish::Save { name, saved, as_default: self.welcome.is_some() });
        }
        (self.checkup, self.tested) = (Some(Checkup::default()), Some(connecting_part(saved.clone())));
        Ok(Wish::Test(saved))
    }

    /// Takes news of the test.
    pub fn receive(&mut self, finding: Finding) -> Option<Wish> {
        let checkup = self.checkup.as_mut()?;
        checkup.receive(finding);
        if checkup.is_well() && self.saves_if_well { self.act(Action::SaveCluster) } else { None }
    }

    pub fn refuse(&mut self, problem: String) {
        self.abandon_test();
        self.problem = Some(problem);
    }

    pub fn abandon_test(&mut self) {
        (self.checkup, self.tested) = (None, None);
    }

    /// Forgets a test of what the form no longer says.
    pub fn settle(&mut self) -> Option<Wish> {
        let now = self.saved().ok().map(connecting_part);
        self.tested.take_if(|tested| Some(&*tested) != now.as_ref())?;
        self.checkup = None;
        Some(Wish::StopTest)
    }

    pub fn key(&mut self, key: KeyEvent) {
        match key.code {
            KeyCode::Right | KeyCode::Char(' ') if self.choose(1) => {}
            KeyCode::Left if self.choose(-1) => {}
            _ => self.edit(|field| field.key(key)),
        }
    }

    pub fn edit(&mut self, edit: impl FnOnce(&mut Field) -> bool) {
        if self.fields.get_mut(self.focus as usize).is_some_and(edit) {
            (self.problem, self.saves_if_well) = (None, false);
        }
    }

    fn step(&mut self, by: isize) {
        let inputs = self.inputs();
        let at = inputs.iter().position(|input| *input == self.focus).unwrap_or(0);
        self.focus = inputs[turned(at, by, inputs.len())];
    }

    /// Says whether the focus is on a choice.
    pub(super) fn choose(&mut self, by: isize) -> bool {
        let Some((_, count)) = self.choice(self.focus) else { return false };
        self.choices[self.focus as usize - self.fields.len()] = turned(self.chosen(self.focus), by, count);
        (self.problem, self.saves_if_well) = (None, false);
        if self.focus == Input::Source {
            // A typed password must not come to light as a variable's name.
            let mut field = Field::default();
            field.set_masked(self.chosen(Input::Source) == 0);
            self.fields[Input::Password as usize] = field;
        }
        true
    }

    fn text(&self, input: Input) -> Option<String> {
        let text = self.fields[input as usize].text();
        let is_exact = input == Input::Password && self.chosen(Input::Source) == 0;
        let text = if is_exact { text } else { text.trim().to_owned() };
        Some(text).filter(|text| !text.is_empty() && self.inputs().contains(&input))
    }

    fn saved(&self) -> Result<Saved, (Input, &'static str)> {
        let needed = |input, problem| self.text(input).ok_or((input, problem));
        if self.uses_file() {
            needed(Input::Properties, "name the properties file")?;
        } else {
            needed(Input::Brokers, "name a broker, as HOST[:PORT]")?;
        }
        let text = |text: &str| Setting::Text(text.into());
        let protocol = SECURITIES[self.chosen(Input::Security)].1;
        let mut settings = Vec::from_iter(protocol.map(|protocol| ("security.protocol", text(protocol))));
        if self.inputs().contains(&Input::User) {
            let source = SOURCES[self.chosen(Input::Source)].2;
            settings.extend([
                ("sasl.mechanism", text(MECHANISMS[self.chosen(Input::Mechanism)])),
                ("sasl.username", text(&needed(Input::User, "name the user")?)),
                ("sasl.password", source(needed(Input::Password, "give the password, or its source")?)),
            ]);
        }
        settings.extend(self.text(Input::Authority).map(|path| ("ssl.ca.location", Setting::Text(path))));
        Ok(Saved {
            brokers: self.text(Input::Brokers),
            properties: self.text(Input::Properties),
            settings: settings.into_iter().map(|(name, setting)| (name.into(), setting)).collect(),
            colour: self.colour(),
            read_only: self.chosen(Input::ReadOnly) == 1,
            ..Saved::default()
        })
    }
}

/// Without what has no bearing on a test.
fn connecting_part(saved: Saved) -> Saved {
    Saved { colour: None, read_only: false, ..saved }
}

fn turned(at: usize, by: isize, count: usize) -> usize {
    (at as isize + by).rem_euclid(count as isize) as usize
}
