//! The cluster's brokers, and its partitions that are unwell.

use ratatui::text::Span;

use super::Watched;
use super::partitions::{draw_table, placement, troubles};
use crate::engine::admin::{ClusterDetails, UnwellPartition};
use crate::text;
use crate::tui::widgets::{Canvas, ListCursor};

/// The worst first.
pub fn unwell(cluster: &ClusterDetails) -> impl Iterator<Item = &UnwellPartition> {
    cluster.offline.iter().chain(&cluster.under_replicated)
}

/// `counts` has, by broker, the partitions that it leads and those that it holds.
pub fn draw_brokers(
    canvas: &mut Canvas,
    cluster: &Watched<ClusterDetails>,
    counts: &[(usize, usize)],
    cursor: ListCursor,
) {
    let theme = canvas.theme;
    let details = cluster.value.iter().flat_map(|cluster| {
        let id = cluster.id.as_ref().ok().map(|id| format!("cluster {}", text::escape(id)));
        [text::grouped(cluster.brokers.len() as i64)].into_iter().chain(id)
    });
    let details = details.map(|detail| Span::styled(detail, theme.muted)).collect();
    let Some(cluster) = cluster.head(canvas, "Brokers", details) else { return };
    let headings = ["Id", "Address", "Role", "Leads", "Replicas"];
    draw_table(canvas, (headings, 1), (cursor, cluster.brokers.len()), |index| {
        let broker = &cluster.brokers[index];
        let (leads, replicas) = counts[index];
        [
            Span::styled(broker.id.to_string(), theme.strong),
            Span::raw(text::escape(&broker.address)),
            Span::styled(if cluster.controller == Some(broker.id) { "controller" } else { "" }, theme.accent),
            Span::raw(format!("{:>5}", text::grouped(leads as i64))),
            Span::raw(format!("{:>8}", text::grouped(replicas as i64))),
        ]
    });
}

pub fn draw_unwell(canvas: &mut Canvas, watched: &Watched<ClusterDetails>, cursor: ListCursor) {
    let theme = canvas.theme;
    let details = watched.value.as_ref().map(|cluster| {
        let mut details = troubles(unwell(cluster).map(|unwell| &unwell.info), theme);
        let (all, topics) = (cluster.partitions().count() as i64, cluster.topics.len() as i64);
        details.push(Span::styled(
            format!("{} in {}", text::grouped(all), text::counted(topics, "topic")),
            theme.muted,
        ));
        details
    });
    let Some(cluster) = watched.head(canvas, "Partitions", details.unwrap_or_default()) else { return };
    let rows: Vec<_> = unwell(cluster).collect();
    if rows.is_empty() && (watched.failure.is_some() || !canvas.online) {
        return canvas.message("? None was unwell when the cluster last answered", theme.warning, "");
    } else if rows.is_empty() {
        return canvas.message("✓ None is offline or under-replicated", theme.good, "");
    }
    let headings = ["Partition", "State", "Leader", "Replicas", "In sync"];
    draw_table(canvas, (headings, 0), (cursor, rows.len()), |index| {
        let UnwellPartition { partition, info } = rows[index];
        let [leader, replicas, in_sync] = placement(info, theme);
        let style = if info.leader.is_none() { theme.bad } else { theme.warning };
        let name = Span::raw(text::escape(&partition.to_string()).into_owned());
        [name, Span::styled(info.trouble().unwrap_or_default(), style), leader, replicas, in_sync]
    });
}
