//! The hashes by which Kafka's clients place keys.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Partitioner {
    /// Java's.
    #[default]
    Murmur2,
    /// librdkafka's, and so that of most Python, .NET and C clients.
    Crc32,
    /// Sarama's.
    Fnv1a,
}

impl Partitioner {
    pub const ALL: [Self; 3] = [Self::Murmur2, Self::Crc32, Self::Fnv1a];

    pub fn name(self) -> &'static str {
        match self {
            Self::Murmur2 => "murmur2",
            Self::Crc32 => "crc32",
            Self::Fnv1a => "fnv1a",
        }
    }

    /// librdkafka's name for the variant that spreads null keys.
    pub(super) fn setting(self) -> &'static str {
        match self {
            Self::Murmur2 => "murmur2_random",
            Self::Crc32 => "consistent_random",
            Self::Fnv1a => "fnv1a_random",
        }
    }

    /// `None` where the key is spread like a null one, as CRC32 does with an empty key.
    pub fn partition(self, key: &[u8], partitions: usize) -> Option<i32> {
        let hash = match self {
            Self::Murmur2 => murmur2::murmur2(key, murmur2::KAFKA_SEED) & 0x7fff_ffff,
            Self::Crc32 if key.is_empty() => return None,
            Self::Crc32 => crc32fast::hash(key),
            Self::Fnv1a => {
                let mix = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
                (key.iter().fold(0x811c_9dc5, mix) as i32).unsigned_abs()
            }
        };
        Some((hash as usize % partitions.max(1)) as i32)
    }
}

impl fmt::Display for Partitioner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Partitioner {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|known| known.name() == name).ok_or("choose murmur2, crc32 or fnv1a")
    }
}
