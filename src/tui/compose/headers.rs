//! Headers typed on one line: `source=manual, note=one\, two`.

use crate::record::HeaderList;

pub fn parse(line: &str) -> Result<HeaderList, String> {
    let mut pairs: Vec<String> = Vec::new();
    for piece in line.split(',') {
        match pairs.last_mut().filter(|pair| pair.ends_with('\\')) {
            Some(pair) => pair.replace_range(pair.len() - 1.., &format!(",{piece}")),
            None => pairs.push(piece.to_owned()),
        }
    }
    let mut headers = HeaderList::default();
    for pair in pairs.iter().map(|pair| pair.trim()).filter(|pair| !pair.is_empty()) {
        match pair.split_once('=') {
            Some((name, value)) if !name.is_empty() => {
                headers.push(name.trim_end().as_bytes(), Some(value.trim_start().as_bytes()));
            }
            _ => {
                return Err(format!(
                    "The header \"{pair}\" is not name=value. For a comma in a value, type \\,"
                ));
            }
        }
    }
    Ok(headers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_repeats_and_escaped_commas_are_kept() {
        let headers = parse(r"a=1, b = x\, y=z,a=,").unwrap();
        let pairs: Vec<_> = headers.view().map(|header| (header.name, header.value.unwrap())).collect();
        assert_eq!(pairs, [(&b"a"[..], &b"1"[..]), (b"b", b"x, y=z"), (b"a", b"")]);
        assert!(parse("a=1, 2").unwrap_err().contains("\"2\""));
    }
}
