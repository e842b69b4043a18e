//! Narrowing a list by what is typed.

/// No name is longer, and the matcher refuses patterns of a few thousand bytes.
const LONGEST_PATTERN: usize = 256;

/// The places of the `items` that hold the letters of each typed word in order, the best first.
pub fn fuzzy(typed: &str, items: &[impl AsRef<str>]) -> Vec<usize> {
    match typed.trim() {
        "" => (0..items.len()).collect(),
        typed if typed.len() > LONGEST_PATTERN => Vec::new(),
        typed => {
            let mut matcher = frizbee::Matcher::from_query(typed, &frizbee::Config::default());
            // The matcher takes minutes to compile for each type of item, so it is given only one.
            let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
            matcher.match_list(&items).iter().map(|found| found.index as usize).collect()
        }
    }
}
