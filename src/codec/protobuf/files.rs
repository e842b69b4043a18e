//! Compiling a schema's files, with the ones that registries take as given.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use prost_reflect::prost::Message;
use prost_reflect::prost_types::{FileDescriptorProto, FileDescriptorSet};
use prost_reflect::{FileDescriptor, MessageDescriptor};
use protox::file::{File, FileResolver, GoogleFileResolver};
use regex::Regex;

/// The compiler recurses once for each link in a chain of imports.
const MAX_FILES: usize = 1000;
/// It also recurses, with no limit of its own, into the value of an option.
const MAX_NESTING: usize = 64;

macro_rules! bundled {
    ($($name:literal),* $(,)?) => {
        &[$((concat!($name, ".proto"), include_str!(concat!("../../../assets/proto/", $name, ".proto")))),*]
    };
}

pub const BUNDLED: &[(&str, &str)] = bundled![
    "confluent/meta",
    "confluent/type/decimal",
    "google/type/calendar_period",
    "google/type/color",
    "google/type/date",
    "google/type/datetime",
    "google/type/dayofweek",
    "google/type/decimal",
    "google/type/expr",
    "google/type/fraction",
    "google/type/interval",
    "google/type/latlng",
    "google/type/money",
    "google/type/month",
    "google/type/phone_number",
    "google/type/postal_address",
    "google/type/quaternion",
    "google/type/timeofday",
];

/// What an `Any` often holds although the schema does not import it.
const OFTEN_PACKED: [&str; 6] = ["duration", "empty", "field_mask", "struct", "timestamp", "wrappers"];

/// `text` is source or, as Python's client registers it, a descriptor in base64.
pub fn parse(name: &str, text: &str) -> Result<File, String> {
    let text = crate::codec::without_mark(text);
    let Ok(bytes) = BASE64_STANDARD.decode(text.trim()) else {
        if nesting(text) > MAX_NESTING {
            return Err(format!("{name} nests more than {MAX_NESTING} deep"));
        }
        return File::from_source(name, text).map_err(|error| describe(&error));
    };
    let descriptor = FileDescriptorProto::decode(bytes.as_slice())
        .map_err(|_| format!("{name} is neither .proto text nor a descriptor"))?;
    Ok(FileDescriptorProto { name: Some(name.into()), source_code_info: None, ..descriptor }.into())
}

/// The most brackets that are open at once, outside comments and strings.
fn nesting(source: &str) -> usize {
    static PIECES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"//.*|(?s:/\*.*?(\*/|$))|"(\\.|[^"\\\n])*"?|'(\\.|[^'\\\n])*'?|[{}<>]"#).expect("valid")
    });
    let depths = PIECES.find_iter(source).scan(0_usize, |depth, piece| {
        match piece.as_str() {
            "{" | "<" => *depth += 1,
            "}" | ">" => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

pub fn parse_set(bytes: &[u8]) -> Result<Vec<File>, String> {
    let set = FileDescriptorSet::decode(bytes).map_err(|error| format!("not a descriptor set: {error}"))?;
    Ok(set.file.into_iter().map(File::from).collect())
}

/// Compiles `given` and what they import, and returns the last of them.
pub fn compile(
    given: Vec<File>,
    mut import: impl FnMut(&str) -> Result<Option<String>, String>,
) -> Result<FileDescriptor, String> {
    let names: Vec<String> = given.iter().map(|file| file.name().into()).collect();
    let imports = |file: &File| file.file_descriptor_proto().dependency.clone();
    let mut wanted: Vec<_> = given.iter().flat_map(imports).collect();
    let mut files: HashMap<_, _> = names.iter().cloned().zip(given).collect();
    while let Some(name) = wanted.pop() {
        if files.len() > MAX_FILES {
            return Err(format!("the schema has more than {MAX_FILES} files"));
        }
        if !files.contains_key(&name)
            && let Some(text) = import(&name)?
        {
            let file = parse(&name, &text)?;
            wanted.extend(imports(&file));
            files.insert(name, file);
        }
    }
    let mut compiler = protox::Compiler::with_file_resolver(Files(files));
    compiler.open_files(&names).map_err(|error| describe(&error))?;
    if compiler.descriptor_pool().get_message_by_name("google.protobuf.Any").is_some() {
        for name in OFTEN_PACKED {
            // This fails only where the schema has its own types of these names, which then serve.
            compiler.open_file(format!("google/protobuf/{name}.proto")).ok();
        }
    }
    let last = names.last().and_then(|name| compiler.descriptor_pool().get_file_by_name(name));
    last.ok_or_else(|| "the descriptor set has no files".into())
}

/// The messages of `file` that have no place in its text. A descriptor declares all of its own.
pub fn implied_messages(file: &FileDescriptor) -> Vec<MessageDescriptor> {
    let Some(source) = &file.file_descriptor_proto().source_code_info else { return Vec::new() };
    let places: HashSet<&[i32]> = source.location.iter().map(|location| &location.path[..]).collect();
    let own = file.parent_pool().all_messages().filter(|message| message.parent_file() == *file);
    own.filter(|message| message.is_map_entry() && !places.contains(message.path())).collect()
}

/// Only the debug form has the file, line and column.
fn describe(error: &protox::Error) -> String {
    format!("{error:?}")
}

struct Files(HashMap<String, File>);

impl FileResolver for Files {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        if let Some(file) = self.0.get(name) {
            return Ok(file.clone());
        }
        match BUNDLED.iter().find(|(bundled, _)| *bundled == name) {
            Some((_, source)) => File::from_source(name, source),
            None => GoogleFileResolver::new().open_file(name),
        }
    }
}
