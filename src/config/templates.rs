//! Record templates saved by name.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::store::{Folder, Stored};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Templates(pub BTreeMap<String, TemplateText>);

/// A template as it is typed. `None` is null.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TemplateText {
    pub key: Option<String>,
    #[serde(default)]
    pub headers: Vec<(String, Option<String>)>,
    pub value: Option<String>,
}

impl Stored for Templates {
    const FOLDER: Folder = Folder::Config;
    const FILE: &'static str = "templates.json";
    const VERSION: u32 = 1;
}
