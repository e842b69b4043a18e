//! The key table. Dispatch, the footer, help, the palette and `docs/keys.md` all read it, so a new
//! action is a variant here, a row in [`table`] and an arm where it is carried out.

mod table;

use std::fmt::Write;
use std::sync::LazyLock;

use crokey::KeyCombination;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::text::Span;

use super::theme::Theme;
use super::widgets::Move;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Move(Move),
    /// Open, zoom or accept.
    Enter,
    /// Go back or cancel.
    Back,
    Next,
    Previous,
    Left,
    Right,
    /// Filter a list or search in text.
    Find,
    Toggle,
    Zoom,
    ShowTab(Tab),
    Palette,
    Help,
    Quit,
    QuitNow,

    SwitchCluster,
    AddCluster,
    TestCluster,
    SaveCluster,
    OpenDemo,
    Diagnose,

    ShowInternal,
    SortTopics,
    PinTopic,
    DescribeTopic,
    CreateTopic,
    CreateLike,
    EditSetting,
    UnsetSetting,
    GrowTopic,
    TruncateTopic,
    DeleteTopic,

    Search,
    SearchAsText,
    NameQuery,
    PickQuery,
    Jump,
    Follow,
    ChoosePartitions,
    SwitchIsolation,
    Reload,
    CopyValue,
    CopyKey,
    CopyDecoded,
    ChooseFormat,
    ShowSchema,
    Save,
    Replay,
    Export,

    Latest,
    Diff,
    Insights,
    CountBy,

    SameKey,
    Trace,
    Around,
    Filter,
    Column,
    RemoveColumn,

    FoldAll,
    Hex,
    NextHit,
    PreviousHit,
    OlderRecord,
    NewerRecord,

    MarkTopic,
    Reset,
    Skip,
    Undo,
    DeleteGroup,

    Compose,
    Send,
    Tombstone,
    EditRecord,
    SendOptions,
    OpenEditor,
    FormatJson,
    ValueFromFile,
    PastSends,
    NewDraft,
    SaveTemplate,
    PickTemplate,
    TakeHash,
    StopSending,
    ChooseSubject,
    Skeleton,

    OlderVersion,
    NewerVersion,
    CopySchema,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Topics,
    /// One topic's page, which stands in for the Topics tab.
    TopicPage,
    Groups,
    Cluster,
    Schemas,
}

impl Tab {
    pub const ALL: [(Self, &str); 4] = [
        (Self::Topics, "Topics"),
        (Self::Groups, "Groups"),
        (Self::Cluster, "Cluster"),
        (Self::Schemas, "Schemas"),
    ];
}

/// Where a key applies. Several contexts are active at once, and the first to bind a key has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    Topics,
    /// The topic list and a topic's page.
    Manage,
    TopicPage,
    /// A topic's page and the Cluster tab.
    Pages,
    Records,
    Detail,
    Insights,
    Groups,
    /// A group's partitions.
    Partitions,
    /// Records that were opened from a group's partition.
    Unread,
    Schemas,
    Compose,
    /// The compose form, where a registry is set.
    Subjects,
    /// Anywhere, while a bulk send runs.
    BulkSend,
    SearchBar,
    ClusterForm,
    /// Any pane, while the cluster is out of reach.
    Offline,
    /// Any pane, while no text is being typed.
    Panes,
    /// Whatever scrolls, while no text is being typed.
    Lists,
    /// A prompt, a filter or a picker.
    Typing,
    Checklist,
    Confirm,
    /// A change that is not yet written.
    Waiting,
    Outcome,
    Help,
    Anywhere,
}

pub struct Binding {
    pub context: Context,
    pub action: Action,
    pub keys: Vec<KeyCombination>,
    /// A word or two for the footer; empty for a key that is not shown there.
    pub hint: &'static str,
    pub description: &'static str,
}

pub struct Section {
    pub context: Context,
    pub title: &'static str,
    pub bindings: Vec<Binding>,
}

pub static SECTIONS: LazyLock<Vec<Section>> = LazyLock::new(table::sections);

/// The bindings of `contexts`, in their order.
pub fn bindings(contexts: &[Context]) -> impl Iterator<Item = &'static Binding> {
    let section = |context: &Context| SECTIONS.iter().find(|section| section.context == *context);
    contexts.iter().filter_map(section).flat_map(|section| &section.bindings)
}

pub fn lookup(contexts: &[Context], key: impl Into<KeyCombination>) -> Option<&'static Binding> {
    let key = key.into();
    bindings(contexts).find(|binding| binding.keys.contains(&key))
}

/// The key for an action, to name in a message.
pub fn label(action: Action) -> String {
    let mut all = SECTIONS.iter().flat_map(|section| &section.bindings);
    all.find(|binding| binding.action == action).map(Binding::label).unwrap_or_default()
}

/// Some terminals report Shift with a symbol such as `?`, and others do not.
pub fn without_implied_shift(mut key: KeyEvent) -> KeyEvent {
    if matches!(key.code, KeyCode::Char(symbol) if !symbol.is_alphabetic()) {
        key.modifiers.remove(KeyModifiers::SHIFT);
    }
    key
}

impl Binding {
    /// The main key.
    pub fn label(&self) -> String {
        self.keys.first().map(key_name).unwrap_or_default()
    }

    /// The main key and its hint, with the space that parts it from the next.
    pub fn spans(&self, theme: &Theme) -> [Span<'static>; 2] {
        [Span::styled(self.label(), theme.accent), Span::styled(format!(" {}  ", self.hint), theme.muted)]
    }

    pub fn labels(&self) -> Vec<String> {
        self.keys.iter().map(key_name).collect()
    }
}

fn key_name(key: &KeyCombination) -> String {
    let name = match *key.codes.first() {
        KeyCode::Char(' ') => "Space".into(),
        KeyCode::Char(letter) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            format!("Ctrl-{}", letter.to_ascii_uppercase())
        }
        KeyCode::Char(letter) => letter.into(),
        KeyCode::Up => "↑".into(),
        KeyCode::Down => "↓".into(),
        KeyCode::Left => "←".into(),
        KeyCode::Right => "→".into(),
        KeyCode::PageUp => "PgUp".into(),
        KeyCode::PageDown => "PgDn".into(),
        KeyCode::BackTab => "Shift-Tab".into(),
        KeyCode::F(number) => format!("F{number}"),
        other => format!("{other:?}"),
    };
    if key.modifiers.contains(KeyModifiers::ALT) { format!("Alt-{name}") } else { name }
}

/// The text of `docs/keys.md`.
pub fn manual() -> String {
    let mut page = String::from(
        "# Keys\n\n`?` shows these keys in [the explorer](explorer.md), and `:` finds any action by name.\n\
         This page is made from the key table: `OTTLA_UPDATE_DOCS=1 cargo test keys_page` rewrites it.\n",
    );
    for section in SECTIONS.iter() {
        let _ = write!(page, "\n## {}\n\n| Keys | Action |\n|---|---|\n", section.title);
        for binding in &section.bindings {
            let keys: Vec<_> = binding.labels().iter().map(|key| format!("`{key}`")).collect();
            let keys = if keys.is_empty() { "In the palette".into() } else { keys.join(" ") };
            let _ = writeln!(page, "| {keys} | {} |", binding.description);
        }
    }
    page
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_is_bound_twice_in_one_context() {
        for binding in SECTIONS.iter().flat_map(|section| &section.bindings) {
            for key in &binding.keys {
                assert_eq!(lookup(&[binding.context], *key).unwrap().action, binding.action, "{key}");
            }
        }
    }
}
