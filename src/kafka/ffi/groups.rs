//! Consumer groups: listing, describing and committed offsets.
