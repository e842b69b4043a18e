//! Record sizes, as the `size` of a query measures them.

/// Sizes below two to this power are told apart. Larger ones keep this many leading bits.
const EXACT_BITS: u32 = 14;
const PERCENTILES: [u64; 3] = [50, 90, 99];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sizes {
    pub total: u64,
    pub min: u64,
    pub max: u64,
    /// Empty with no records.
    pub percentiles: Vec<Percentile>,
}

/// The smallest size that `percent` of the records do not exceed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Percentile {
    pub percent: u64,
    pub bytes: u64,
    /// It may be low by one part in 8,000.
    pub is_approximate: bool,
}

#[derive(Default)]
pub struct Histogram {
    counts: Vec<u64>,
    records: u64,
    total: u64,
    min: u64,
    max: u64,
}

impl Histogram {
    #[inline]
    pub fn add(&mut self, size: u64) {
        let dropped = (u64::BITS - size.leading_zeros()).saturating_sub(EXACT_BITS);
        let slot = ((u64::from(dropped) << (EXACT_BITS - 1)) + (size >> dropped)) as usize;
        if slot >= self.counts.len() {
            self.counts.resize(slot + 1, 0);
        }
        self.counts[slot] += 1;
        self.min = if self.records == 0 { size } else { self.min.min(size) };
        self.max = self.max.max(size);
        self.total += size;
        self.records += 1;
    }

    pub fn summary(&self) -> Sizes {
        let percentile = |percent: u64| {
            let (rank, mut seen) = ((self.records * percent).div_ceil(100), 0);
            let slot = self.counts.iter().position(|count| {
                seen += count;
                seen >= rank
            })? as u64;
            let dropped = (slot >> (EXACT_BITS - 1)).saturating_sub(1);
            let bytes = (slot - (dropped << (EXACT_BITS - 1))) << dropped;
            Some(Percentile { percent, bytes: bytes.max(self.min), is_approximate: dropped > 0 })
        };
        let percentiles = PERCENTILES.into_iter().filter_map(percentile).collect();
        Sizes { total: self.total, min: self.min, max: self.max, percentiles }
    }
}
