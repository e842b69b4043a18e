//! The key table. Dispatch, the footer, help, the palette and `docs/keys.md` all read it, so a new
//! action is a variant here, a row in [`table`], a name in [`names`] and an arm where it is carried out.

mod names;
mod remap;
mod spelling;
mod table;

use std::fmt::Write;
use std::sync::{LazyLock, OnceLock};

use crokey::KeyCombination;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

pub use self::remap::go_together;
use super::theme::Theme;
use super::widgets::Move;
use crate::config::preferences::Preferences;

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
    SwitchZone,
    SwitchMouse,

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
    /// What `config.toml` calls it.
    pub name: &'static str,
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

/// The defaults.
pub static SECTIONS: LazyLock<Vec<Section>> = LazyLock::new(table::sections);

static REMAPPED: OnceLock<Vec<Section>> = OnceLock::new();

/// Puts the user's keys in force for the rest of the process.
pub fn install(preferences: &Preferences) -> anyhow::Result<()> {
    remap::remapped(preferences).map(|sections| _ = REMAPPED.set(sections))
}

/// The keys in force.
pub fn sections() -> &'static [Section] {
    REMAPPED.get().unwrap_or_else(|| &SECTIONS)
}

/// The bindings of `contexts`, in their order.
pub fn bindings(contexts: &[Context]) -> impl Iterator<Item = &'static Binding> {
    let section = |context: &Context| sections().iter().find(|section| section.context == *context);
    contexts.iter().filter_map(section).flat_map(|section| &section.bindings)
}

pub fn lookup(contexts: &[Context], key: impl Into<KeyCombination>) -> Option<&'static Binding> {
    let key = key.into();
    bindings(contexts).find(|binding| binding.keys.contains(&key))
}

/// The key for an action, to name in a message; that of the panes, if they have one.
pub fn label(action: Action) -> String {
    let all = sections().iter().flat_map(|section| &section.bindings);
    let is_elsewhere = |binding: &&Binding| !go_together(&[binding.context, Context::Panes]);
    all.filter(|it| it.action == action).min_by_key(is_elsewhere).map(Binding::way).unwrap_or_default()
}

/// As [`label`], for an action whose keys depend on where it is.
pub fn label_in(context: Context, action: Action) -> String {
    bindings(&[context]).find(|binding| binding.action == action).map(Binding::way).unwrap_or_default()
}

/// Where each hint is when they are written one after another from `start`.
pub fn in_a_row(
    hints: impl IntoIterator<Item = &'static Binding>,
    start: Position,
) -> impl Iterator<Item = (&'static Binding, Rect)> {
    hints.into_iter().scan(start.x, move |x, binding| {
        let place = Rect::new(*x, start.y, binding.width() as u16, 1);
        *x = place.right();
        Some((binding, place))
    })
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
        self.keys.first().map(spelling::spell).unwrap_or_default()
    }

    /// The main key, or else what to type to run it from the palette.
    fn way(&self) -> String {
        if !self.keys.is_empty() {
            return self.label();
        }
        let is_typing = go_together(&[self.context, Context::Compose]);
        let contexts = &[Context::Panes, Context::Anywhere][usize::from(is_typing)..];
        let palette = bindings(contexts).find(|it| it.action == Action::Palette && !it.keys.is_empty());
        let key = palette.map(Self::label).unwrap_or_default();
        format!("{key}{}{}", if key.len() > 1 { " " } else { "" }, self.name)
    }

    /// The cells that [`Self::spans`] take.
    pub fn width(&self) -> usize {
        self.spans(&Theme::PLAIN).iter().map(Span::width).sum()
    }

    /// The main key and its hint, with the space that parts it from the next.
    pub fn spans(&self, theme: &Theme) -> [Span<'static>; 2] {
        [Span::styled(self.label(), theme.accent), Span::styled(format!(" {}  ", self.hint), theme.muted)]
    }

    pub fn labels(&self) -> Vec<String> {
        self.keys.iter().map(spelling::spell).collect()
    }
}

/// The text of `docs/keys.md`.
pub fn manual() -> String {
    let mut page = String::from(
        "# Keys\n\n`?` shows these keys in [the explorer](explorer.md), and `:` finds any action by name.\n\
         The names are for [choosing your own keys](settings.md#keys).\n\
         This page is made from the key table: `OTTLA_UPDATE_DOCS=1 cargo test keys_page` rewrites it.\n",
    );
    for section in SECTIONS.iter() {
        let _ = write!(page, "\n## {}\n\n| Keys | Action | Name |\n|---|---|---|\n", section.title);
        for binding in &section.bindings {
            let keys: Vec<_> = binding.labels().iter().map(|key| format!("`{key}`")).collect();
            let keys = if keys.is_empty() { "In the palette".into() } else { keys.join(" ") };
            let _ = writeln!(page, "| {keys} | {} | `{}` |", binding.description, binding.name);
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
