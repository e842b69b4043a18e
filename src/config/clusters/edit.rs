//! Changes `config.toml` and keeps the user's comments, order and line ends.

use anyhow::{Context, Result, ensure};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, Value, value};

use super::{Config, FILE, Saved, Setting, VERSION};
use crate::codec::BYTE_ORDER_MARK;
use crate::config::store::{Folder, Store};

/// Never replaces a cluster. With `as_default`, it becomes the default if the file names none.
pub fn add(store: &Store, name: &str, saved: &Saved, as_default: bool) -> Result<()> {
    edit(store, |config, document| {
        config.check_free(name)?;
        if as_default && config.default.is_none() {
            set_default(document, name);
        }
        let clusters = document.entry("clusters").or_insert_with(|| {
            let mut headless = Table::new();
            headless.set_implicit(true);
            headless.into()
        });
        // Comments at the end are about what is above them, so the new cluster goes below.
        let mut table = table(saved);
        if clusters.is_table() {
            let comments = document.trailing().as_str().unwrap_or_default().to_owned();
            table.decor_mut().set_prefix(comments + "\n");
            document.set_trailing("");
        }
        document["clusters"]
            .as_table_like_mut()
            .context("clusters is not a table")?
            .insert(name, table.into());
        Ok(())
    })
}

pub fn remove(store: &Store, name: &str) -> Result<()> {
    edit(store, |config, document| {
        config.get(name)?;
        let mut comments = String::new();
        if config.default.as_deref() == Some(name) {
            let above = document.key("default").and_then(|key| key.leaf_decor().prefix()?.as_str());
            comments += above.unwrap_or_default();
            document.remove("default");
        }
        let removed = document["clusters"].as_table_like_mut().and_then(|clusters| clusters.remove(name));
        let table = removed.as_ref().and_then(Item::as_table);
        // A blank line parts the cluster's own comment from those that are about something else.
        let above = table.and_then(|table| table.decor().prefix()?.as_str()).unwrap_or_default();
        comments += above.rfind("\n\n").map_or("", |end| &above[..=end]);
        keep_comments(document, &comments, table.and_then(Table::position));
        Ok(())
    })
}

pub fn make_default(store: &Store, name: &str) -> Result<()> {
    edit(store, |config, document| config.get(name).map(|_| set_default(document, name)))
}

/// Puts `comments` above the first cluster after `position`, or else at the end.
fn keep_comments(document: &mut DocumentMut, comments: &str, position: Option<isize>) {
    if comments.trim().is_empty() {
        return;
    }
    let clusters = document["clusters"].as_table_mut().into_iter().flat_map(Table::iter_mut);
    let later =
        clusters.filter_map(|(_, item)| item.as_table_mut()).filter(|table| table.position() > position);
    if let Some(next) = later.min_by_key(|table| table.position()) {
        let own = next.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or("\n").to_owned();
        next.decor_mut().set_prefix(format!("{comments}{own}"));
    } else {
        let rest = document.trailing().as_str().unwrap_or_default().to_owned();
        document.set_trailing(format!("{comments}{rest}"));
    }
}

fn set_default(document: &mut DocumentMut, name: &str) {
    let mut new = Value::from(name);
    if let Some(old) = document.get("default").and_then(Item::as_value) {
        *new.decor_mut() = old.decor().clone();
    }
    document["default"] = new.into();
}

fn table(saved: &Saved) -> Table {
    let mut table = Table::new();
    let colour = saved.colour.map(|colour| colour.to_string());
    let texts = [
        ("brokers", &saved.brokers),
        ("properties", &saved.properties),
        ("registry", &saved.registry),
        ("colour", &colour),
    ];
    table.extend(texts.into_iter().filter_map(|(key, text)| Some((key, value(text.as_ref()?)))));
    table.extend(saved.read_only.then(|| ("read-only", value(true))));
    if !saved.watched_groups.is_empty() {
        table["watch-groups"] = value(Array::from_iter(&saved.watched_groups));
    }
    let settings = saved.settings.iter().map(|(name, setting)| {
        let from = |key, text: &String| value(InlineTable::from_iter([(key, text)]));
        let item = match setting {
            Setting::Text(text) => value(text),
            Setting::Env(variable) => from("env", variable),
            Setting::File(path) => from("file", path),
            Setting::Command(command) => from("command", command),
        };
        (name, item)
    });
    if !saved.settings.is_empty() {
        table["settings"] = settings.collect::<Table>().into();
    }
    table
}

fn edit(store: &Store, change: impl FnOnce(&Config, &mut DocumentMut) -> Result<()>) -> Result<()> {
    let path = store.file(Folder::Config, FILE)?;
    Store::rewrite(&path, |text| {
        let config = Config::parse(text, &path)?;
        let unix = text.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n");
        let mut document: DocumentMut = unix.parse().ok().context("the file is not TOML")?;
        document.entry("version").or_insert(value(VERSION));
        change(&config, &mut document)?;
        let new = document.to_string();
        ensure!(
            Config::parse(&new, &path).is_ok(),
            "the change would spoil {}, so it was not made",
            path.display()
        );
        Ok((if text.contains("\r\n") { new.replace('\n', "\r\n") } else { new }, ()))
    })
}
