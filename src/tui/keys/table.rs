//! The default keys. Each row is an action, its keys as `crokey` spells them, its hint in the
//! footer and its description. Hints appear in this order, for as long as they fit.

use super::{Action as A, Binding, Context, Move, Section, Tab, names};

type Row = (A, &'static str, &'static str, &'static str);

const TOPICS: &[Row] = &[
    (A::Enter, "enter right l", "open", "Open the topic's records"),
    (A::Find, "/", "filter", "Filter the topics by name, or by a glob"),
    (A::Compose, "p", "produce", "Produce a record to the topic"),
    (A::DescribeTopic, "d", "details", "Show the topic's partitions and configuration"),
    (A::SortTopics, "s", "sort", "Sort the topics"),
    (A::Toggle, "space", "mark", "Mark the topic, to open several as one stream"),
    (A::Jump, "t", "", "Jump to a time or an offset in the topic"),
    (A::Insights, "shift-i", "insights", "Show insights: counts, a timeline, top keys and values"),
    (A::PinTopic, "*", "pin", "Pin the topic to the top, or unpin it"),
    (A::ShowInternal, "i", "internal", "Show or hide internal topics"),
];

const TOPIC_PAGE: &[Row] = &[
    (A::EditSetting, "e", "edit", "Change the setting"),
    (A::UnsetSetting, "u", "unset", "Remove the setting's override"),
];

const PAGES: &[Row] = &[
    (A::Find, "/", "filter", "Filter the settings"),
    (A::Enter, "enter", "", "Open the partition, or show the setting in full"),
];

const MANAGE: &[Row] = &[
    (A::GrowTopic, "+", "grow", "Add partitions to the topic"),
    (A::TruncateTopic, "shift-x", "truncate", "Truncate the topic"),
    (A::DeleteTopic, "shift-d", "delete", "Delete the topic"),
    (A::CreateTopic, "n", "new", "Create a topic"),
    (A::CreateLike, "shift-n", "", "Create a topic with this one's settings"),
];

const RECORDS: &[Row] = &[
    (A::Search, "/", "search", "Search the whole topic"),
    (A::Jump, "t", "jump", "Jump to a time or an offset"),
    (A::Follow, "f", "follow", "Follow new records, or pause"),
    (A::Compose, "p", "produce", "Produce a record"),
    (A::EditRecord, "e", "edit", "Edit the record and send it again"),
    (A::Enter, "enter", "zoom", "Zoom in on the record"),
    (A::SameKey, "shift-k", "key", "Show all records of this key"),
    (A::Insights, "shift-i", "insights", "Show insights: counts, a timeline, top keys and values"),
    (A::Trace, "shift-t", "trace", "Follow a header's value across topics"),
    (A::Around, "a", "around", "Show the records around this one"),
    (A::RemoveColumn, "shift-c", "", "Remove the last column added"),
    (A::CopyValue, "y", "copy", "Copy the value"),
    (A::CopyKey, "shift-y", "", "Copy the key"),
    (A::CopyDecoded, "ctrl-y", "", "Copy the value as decoded text"),
    (A::Save, "s", "save", "Save the value to a file"),
    (A::Toggle, "space", "mark", "Mark the record, to replay, export or compare it"),
    (A::Replay, "shift-r", "replay", "Replay the marks, or all results, to a topic"),
    (A::Export, "shift-e", "export", "Export the marks, or all results, to a file"),
    (A::Latest, "shift-l", "latest", "Show the latest record of each key, or every record"),
    (A::Diff, "d", "diff", "Compare two marked records, or a key's history"),
    (A::ChoosePartitions, "shift-p", "partitions", "Choose partitions"),
    (A::SwitchIsolation, "u", "", "Show or hide uncommitted records"),
    (A::Hex, "x", "", "Show the record as hex, or decoded"),
    (A::ChooseFormat, "v", "format", "Choose the format of the topic's values or keys"),
    (A::ShowSchema, "shift-v", "schema", "Go to the record's schema"),
    (A::Reload, "r", "", "Read the topic again"),
    (A::Left, "left h", "", "Go to the topic list"),
    (A::Right, "right l", "", "Go to the record's detail"),
];

const DETAIL: &[Row] = &[
    (A::Back, "esc", "back", "Clear the find, or go back to the records"),
    (A::Toggle, "space", "fold", "Fold or unfold the object or array"),
    (A::Find, "/", "find", "Find text in the record"),
    (A::Filter, "=", "filter", "Filter by the field under the cursor"),
    (A::Column, "c", "column", "Add the field as a column, or remove it"),
    (A::NextHit, "n", "", "Go to the next find"),
    (A::PreviousHit, "shift-n", "", "Go to the previous find"),
    (A::OlderRecord, "[", "older", "Show the record before"),
    (A::NewerRecord, "]", "newer", "Show the record after"),
    (A::Left, "left h", "", "Fold, or go to the enclosing field"),
    (A::Right, "right l", "", "Unfold"),
    (A::FoldAll, "shift-f", "", "Fold or unfold every field"),
];

const INSIGHTS: &[Row] = &[
    (A::Enter, "enter", "open", "Show the selection's records, or count the field"),
    (A::Next, "tab", "panel", "Go to the next panel"),
    (A::Toggle, "space", "range", "Start a stretch of the timeline here, or drop it"),
    (A::CountBy, "b", "by field", "Count the values of any field"),
    (A::Search, "/", "query", "Change the query"),
    (A::Back, "esc shift-i", "back", "Cancel the scan, or close the insights"),
    (A::Reload, "r", "reload", "Count again"),
    (A::Left, "left h", "", "Go to the bar or the panel on the left"),
    (A::Right, "right l", "", "Go to the bar or the panel on the right"),
];

const GROUPS: &[Row] = &[
    (A::Enter, "enter", "open", "Open the group's page, or zoom"),
    (A::Find, "/", "filter", "Filter the groups by name or topic"),
    (A::Reset, "r", "reset", "Reset the group's offsets"),
    (A::Undo, "u", "undo", "Undo the last change to the group"),
    (A::DeleteGroup, "shift-d", "delete", "Delete the group"),
    (A::Left, "left h", "", "Go to the list of groups"),
    (A::Right, "right l", "", "Go to the group's partitions"),
];

const PARTITIONS: &[Row] = &[
    (A::Enter, "enter", "records", "Show the records from the first uncommitted one"),
    (A::Toggle, "space", "mark", "Mark the partition, to reset only those marked"),
    (A::MarkTopic, "t", "", "Mark every partition of the topic"),
];

const UNREAD: &[Row] = &[(A::Skip, "shift-s", "skip past", "Skip the group past this record")];

const SCHEMAS: &[Row] = &[
    (A::Find, "/", "filter", "Filter the subjects"),
    (A::OlderVersion, "[", "older", "Show the version before"),
    (A::NewerVersion, "]", "newer", "Show the version after"),
    (A::CopySchema, "y", "copy", "Copy the schema"),
    (A::Back, "esc", "back", "Go back to the subjects, or to the record"),
    (A::Enter, "enter", "", "Go to the schema, or zoom"),
    (A::Reload, "r", "reload", "Ask the registry again"),
    (A::Left, "left h", "", "Go to the list of subjects"),
    (A::Right, "right l", "", "Go to the subject's schema"),
];

const SUBJECTS: &[Row] = &[
    (A::Send, "ctrl-s", "send", "Send the record"),
    (A::ChooseSubject, "ctrl-o", "subject", "Choose a subject, a Protobuf message or plain text"),
    (A::SendOptions, "ctrl-l", "options", "Set hex, a timestamp, a count or producer settings"),
    (A::Back, "esc", "close", "Close the form and keep the draft"),
    (A::Skeleton, "ctrl-g", "skeleton", "Start the key or the value from its schema"),
];

const BULK_SEND: &[Row] = &[(A::StopSending, "ctrl-k", "stop sending", "Stop the bulk send")];

const COMPOSE: &[Row] = &[
    (A::Send, "ctrl-s", "send", "Send the record"),
    (A::SendOptions, "ctrl-l", "options", "Set hex, a timestamp, a count or producer settings"),
    (A::OpenEditor, "ctrl-x", "editor", "Edit the value, or the key, in $EDITOR"),
    (A::Back, "esc", "close", "Close the form and keep the draft"),
    (A::PastSends, "ctrl-r", "history", "Load a record that was sent before"),
    (A::FormatJson, "ctrl-f", "format", "Indent the JSON value, or put it on one line"),
    (A::Tombstone, "ctrl-t", "tombstone", "Send a tombstone in place of the value, or not"),
    (A::Next, "tab", "next field", "Go to the next field"),
    (A::Previous, "backtab", "", "Go to the previous field"),
    (A::NewDraft, "ctrl-n", "new", "Clear the form"),
    (A::TakeHash, "ctrl-y", "", "Take the hash that placed the topic's keys"),
    (A::ValueFromFile, "", "", "Take the value from a file"),
    (A::PickTemplate, "", "", "Load a template"),
    (A::SaveTemplate, "", "", "Save the form as a template"),
];

const SEARCH_BAR: &[Row] = &[
    (A::Enter, "enter", "search", "Run the query"),
    (A::Next, "tab", "", "Complete, or go to the next completion"),
    (A::Previous, "backtab", "", "Go to the previous completion"),
    (A::Move(Move::Up), "up ctrl-p", "history", "Show an earlier query"),
    (A::Move(Move::Down), "down ctrl-n", "", "Show a later query"),
    (A::SearchAsText, "ctrl-t", "as text", "Search for all that is typed as text"),
    (A::NameQuery, "ctrl-s", "save", "Save the query under a name"),
    (A::PickQuery, "ctrl-o", "named", "Run or delete a named query"),
    (A::Back, "esc", "close", "Close the bar and keep the results"),
];

const PANES: &[Row] = &[
    (A::Back, "esc", "", "Go back, or cancel a search"),
    (A::Next, "tab", "pane", "Go to the next pane"),
    (A::Previous, "backtab", "", "Go to the previous pane"),
    (A::Zoom, "z", "", "Give the pane the whole screen, or give it back"),
    (A::ShowTab(Tab::Topics), "1", "", "Go to the Topics tab"),
    (A::ShowTab(Tab::Groups), "2", "", "Go to the Groups tab"),
    (A::ShowTab(Tab::Cluster), "3", "", "Go to the Cluster tab"),
    (A::ShowTab(Tab::Schemas), "4", "", "Go to the Schemas tab"),
    (A::SwitchCluster, "o", "", "Open another cluster, or the demo"),
    (A::AddCluster, "", "", "Add a cluster"),
    (A::Diagnose, "!", "", "Diagnose the connection, step by step"),
    (A::SwitchZone, "shift-u", "", "Switch times between UTC and your time zone"),
    (A::SwitchMouse, "shift-m", "", "Free the mouse to select text, or take it back"),
    (A::Palette, ":", "commands", "Open the command palette"),
    (A::Help, "?", "help", "Show the keys"),
    (A::Quit, "q", "quit", "Quit"),
];

const OFFLINE: &[Row] = &[
    (A::Diagnose, "!", "diagnose", "Diagnose the connection, step by step"),
    (A::SwitchCluster, "o", "clusters", "Open another cluster, or the demo"),
];

const CLUSTER_FORM: &[Row] = &[
    (A::SaveCluster, "ctrl-s", "test and save", "Test the connection, save the cluster and open it"),
    (A::TestCluster, "ctrl-t", "test", "Only test the connection"),
    (A::OpenDemo, "ctrl-o", "demo", "Open the demo"),
    (A::Next, "tab down", "next field", "Go to the next field"),
    (A::Previous, "backtab up", "", "Go to the previous field"),
    (A::Enter, "enter", "", "Go to the next field, or save from the last"),
    (A::Back, "esc", "close", "Close the form"),
];

const LISTS: &[Row] = &[
    (A::Move(Move::Up), "up k", "", "Up"),
    (A::Move(Move::Down), "down j", "", "Down"),
    (A::Move(Move::PageUp), "pageup ctrl-b ctrl-u", "", "Up a page"),
    (A::Move(Move::PageDown), "pagedown ctrl-f ctrl-d", "", "Down a page"),
    (A::Move(Move::Top), "g home", "", "Go to the top, or the oldest record"),
    (A::Move(Move::Bottom), "shift-g end", "", "Go to the bottom, or the newest record"),
];

const TYPING: &[Row] = &[
    (A::Enter, "enter", "accept", "Accept"),
    (A::Back, "esc", "cancel", "Cancel"),
    (A::Move(Move::Up), "up ctrl-p", "", "Up"),
    (A::Move(Move::Down), "down ctrl-n", "", "Down"),
    (A::Move(Move::PageUp), "pageup", "", "Up a page"),
    (A::Move(Move::PageDown), "pagedown", "", "Down a page"),
];

const CHECKLIST: &[Row] = &[(A::Toggle, "space", "mark", "Mark or unmark the row")];

const CONFIRM: &[Row] = &[(A::Enter, "y", "yes", "Yes"), (A::Back, "n esc", "no", "No")];

const WAITING: &[Row] = &[(A::Back, "esc", "cancel", "Cancel the change")];

const OUTCOME: &[Row] = &[(A::Back, "enter esc q", "close", "Close")];

const HELP: &[Row] = &[(A::Back, "esc q ? enter f1", "close", "Close the help")];

const ANYWHERE: &[Row] = &[
    (A::Palette, "ctrl-p", "commands", "Open the command palette"),
    (A::Help, "f1", "", "Show the keys"),
    (A::QuitNow, "ctrl-c", "", "Quit at once"),
];

const SECTIONS: &[(Context, &str, &[Row])] = &[
    (Context::Topics, "Topics", TOPICS),
    (Context::Records, "Records", RECORDS),
    (Context::Detail, "Record detail", DETAIL),
    (Context::Insights, "Insights", INSIGHTS),
    (Context::Groups, "Groups", GROUPS),
    (Context::Partitions, "A group's partitions", PARTITIONS),
    (Context::Unread, "A group's records", UNREAD),
    (Context::Schemas, "Schemas", SCHEMAS),
    (Context::TopicPage, "Topic page", TOPIC_PAGE),
    (Context::Manage, "Topic list and topic page", MANAGE),
    (Context::Pages, "Topic page and Cluster tab", PAGES),
    (Context::SearchBar, "Search bar", SEARCH_BAR),
    (Context::Compose, "Compose form", COMPOSE),
    (Context::Subjects, "Compose form, with a registry", SUBJECTS),
    (Context::BulkSend, "During a bulk send", BULK_SEND),
    (Context::ClusterForm, "Cluster form", CLUSTER_FORM),
    (Context::Panes, "Every pane", PANES),
    (Context::Offline, "While offline", OFFLINE),
    (Context::Lists, "Moving", LISTS),
    (Context::Typing, "Prompts, filters and pickers", TYPING),
    (Context::Checklist, "Checklists", CHECKLIST),
    (Context::Confirm, "Questions", CONFIRM),
    (Context::Waiting, "While a change waits", WAITING),
    (Context::Outcome, "Outcomes and notes", OUTCOME),
    (Context::Help, "Help", HELP),
    (Context::Anywhere, "Anywhere", ANYWHERE),
];

pub fn sections() -> Vec<Section> {
    let section = |&(context, title, rows): &(Context, &'static str, &[Row])| {
        let binding = |&(action, keys, hint, description): &Row| {
            let keys = keys.split_whitespace().map(|key| crokey::parse(key).expect("a key's name")).collect();
            Binding { context, action, name: names::name(context, action), keys, hint, description }
        };
        Section { context, title, bindings: rows.iter().map(binding).collect() }
    };
    SECTIONS.iter().map(section).collect()
}
