//! From a group's partition to the records that it has yet to read.

use super::App;
use crate::engine::Source;
use crate::engine::lag::PartitionLag;
use crate::record::Position;
use crate::time::Point;
use crate::tui::stream::Commit;

impl App {
    /// Opens the partition under the cursor at the group's commit.
    pub(super) fn show_unread(&mut self) {
        let group = self.groups.hold().map(|group| group.name.clone());
        let (Some(group), Some(row)) = (group, self.groups.partition()) else { return };
        let Some(next) = next_unread(row) else {
            return self.effects.hint(format!("No commit of {group} is known on {}", row.partition));
        };
        let source = Source {
            topics: vec![next.partition.topic.to_string()],
            partitions: Some([next.partition.id].into()),
            decoder: self.stream.source().decoder.clone(),
            ..Source::default()
        };
        let is_read = row.lag.is_some_and(|lag| lag <= 0);
        let at = if is_read { Point::End } else { Point::Offset(next.offset) };
        self.step_to(source, at, next.partition.to_string());
        self.stream.set_commit(Commit { group, next });
        self.zoomed = false;
    }

    /// Moves the stream's mark as the group commits.
    pub(super) fn track_commit(&mut self) {
        let Some(Commit { group, next }) = self.stream.commit().cloned() else { return };
        let mut rows = self.groups.group(&group).into_iter().flat_map(|group| &group.partitions);
        if let Some(next) = rows.find(|row| row.partition == next.partition).and_then(next_unread) {
            self.stream.set_commit(Commit { group, next });
        }
    }
}

fn next_unread(row: &PartitionLag) -> Option<Position> {
    Some(Position { partition: row.partition.clone(), offset: row.committed? + row.expired.unwrap_or(0) })
}
