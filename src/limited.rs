//! Reading a file or a stream whole, up to a limit, since a path or a pipe may never end.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// `None` if there are more than `most` bytes.
pub fn read(source: impl Read, most: u64) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    let length = source.take(most + 1).read_to_end(&mut bytes)?;
    Ok((length as u64 <= most).then_some(bytes))
}

/// `most` is a whole number of mebibytes, given in bytes.
pub fn read_file(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is larger than {} MiB", most >> 20));
    read(File::open(path)?, most)?.ok_or_else(too_large)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_itself_is_allowed() {
        assert_eq!(read(&b"abc"[..], 3).unwrap(), Some(b"abc".into()));
        assert_eq!(read(io::repeat(0), 3).unwrap(), None);
    }
}
