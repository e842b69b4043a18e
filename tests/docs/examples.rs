//! Every `ottla …` in the docs is a command line that parses, with its query.

use clap::error::ErrorKind;
use ottla::query::Query;
use ottla::time::Clock;

use super::{code, pages, prose, read};

/// The lines of a page's shell blocks that run Ottla.
fn lines(page: &str) -> Vec<String> {
    let blocks = page.split("```").skip(1).step_by(2);
    let shell = blocks.filter_map(|block| block.strip_prefix("sh\n").or(block.strip_prefix("console\n")));
    let text = shell.collect::<String>().replace("\\\n", "");
    let lines = text.lines().map(|line| line.trim_start_matches("$ "));
    lines.filter(|line| line.starts_with("ottla ")).map(String::from).collect()
}

/// A mention in a sentence may leave out what a whole command needs.
fn check(line: &str, is_mention: bool) -> Result<(), String> {
    let words = shell_words::split(line).map_err(|error| error.to_string())?;
    let words = words.iter().take_while(|word| !word.starts_with(['|', '<', '>']) && !word.starts_with("2>"));
    let matches = match ottla::cli::command().try_get_matches_from(words.filter(|word| *word != "COMMAND")) {
        Ok(matches) => matches,
        Err(error) => {
            return match error.kind() {
                ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => Ok(()),
                ErrorKind::MissingRequiredArgument
                | ErrorKind::MissingSubcommand
                | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
                    if is_mention =>
                {
                    Ok(())
                }
                _ => Err(error.to_string()),
            };
        }
    };
    let own = matches.subcommand().map_or(&matches, |(_, own)| own);
    let query = own.try_get_one::<String>("query").ok().flatten();
    query.map_or(Ok(()), |query| Query::parse(query, &Clock::system()).map(drop).map_err(|it| it.message))
}

#[test]
fn a_wrong_example_is_caught() {
    assert!(check("ottla read orders -q '.a > 1' | jq . # fine", false).is_ok());
    for line in ["ottla read", "ottla reed orders", "ottla read orders --lats 1", "ottla -q '.a > '"] {
        assert!(check(line, false).is_err(), "{line}");
    }
}

#[test]
fn every_example_parses() {
    let (mut count, mut faults) = (0, Vec::new());
    for path in pages() {
        let page = read(&path);
        let (prose, lines) = (prose(&page).replace('\n', " ").replace("\\|", "|"), lines(&page));
        let mentions = code(&prose).filter(|code| code.starts_with("ottla ")).map(|code| (code, true));
        for (line, is_mention) in lines.iter().map(|line| (&**line, false)).chain(mentions) {
            count += 1;
            faults.extend(check(line, is_mention).err().map(|why| format!("{path}: {line}\n{why}")));
        }
    }
    assert!(count > 100 && faults.is_empty(), "of {count}:\n{}", faults.join("\n"));
}
