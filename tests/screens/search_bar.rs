//! The search bar, as a user drives it.

use ottla::config::queries::{History, NamedQueries};
use ottla::tui::request::{Keep, Kept, Notice, Reply, Request};
use ottla::tui::theme::Theme;
use ratatui::style::Modifier;

use super::driver::Driver;

fn last_keep(driver: &Driver) -> Option<&Keep> {
    driver
        .requests
        .iter()
        .rev()
        .find_map(|request| if let Request::Keep(keep) = request { Some(keep) } else { None })
}

#[test]
fn a_test_and_text_differ_without_colour() {
    let mut driver = Driver::shop(&["orders"]);
    driver.theme = Theme::PLAIN;
    driver
        .keys("/total = 1 user=bob")
        .shows("tests total · looks for the text user=bob")
        .shows("not run yet");
    assert_eq!(driver.cell("total").modifier, Modifier::UNDERLINED);
    assert_eq!(driver.cell("user=bob").modifier, Modifier::empty());
}

#[test]
fn an_error_is_pointed_at_once_it_is_one_and_can_be_taken_as_text() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("/.amount =").shows("… expected a value").lacks("^");
    driver.keys("<enter>").shows("✗ expected a value").keys(" 1) x");
    assert_eq!(driver.find("^").0, driver.find(") x").0);
    driver.shows("Ctrl-T searches").keys("<ctrl-t>").lacks("Search orders");
    assert_eq!(last_keep(&driver), Some(&Keep::Remember("\".amount = 1) x\"".into())));
}

#[test]
fn tab_steps_through_what_was_seen_even_after_a_search_found_nothing() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("/nowhere<enter>/.ord<tab> = ORD-103<tab><tab><tab><backtab>").shows("/ .orderId = ORD-1031");
    driver.keys("<enter>").shows("1 match");
}

#[test]
fn history_goes_back_and_returns_to_what_was_typed() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("/one<enter>/two<enter>/thr<up>").shows("│ / two").keys("<up><up>").shows("│ / one");
    driver.keys("<down><down>").shows("│ / thr");
}

#[test]
fn a_query_is_named_picked_replaced_and_deleted() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("/ORD-101<ctrl-s>tens<enter>");
    assert_eq!(last_keep(&driver), Some(&Keep::Name { name: "tens".into(), query: "ORD-101".into() }));
    let named = Some(NamedQueries { queries: [("tens".into(), "ORD-101".into())].into() });
    driver.reply(Reply::Kept(Kept { named, ..Kept::default() }));
    driver.keys("9<ctrl-s>tens<enter>").shows("Replace it?").keys("n<ctrl-o><enter>").shows("10 matches");
    driver.keys("/<ctrl-o><down><enter><enter>y");
    assert_eq!(last_keep(&driver), Some(&Keep::Forget("tens".into())));
    let notice = Some(Notice::Problem("Not deleted: the disk is full".into()));
    driver.reply(Reply::Kept(Kept { notice, ..Kept::default() })).shows("✗ Not deleted");
}

#[test]
fn a_long_query_keeps_its_cursor_in_sight() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("/").event(crossterm::event::Event::Paste("x\u{1b}日".repeat(9000) + "end"));
    driver.shows("end").shows("at most 8,192 bytes").keys("<home>").lacks("end");
}

#[test]
fn the_value_that_passed_a_test_is_highlighted_in_the_list_and_the_detail() {
    let mut driver = Driver::shop(&["orders"]);
    let hit = Theme::DARK.hit.bg;
    driver.keys("/.amount = 1.1 header.trace = ab12 key = cust-4<enter>");
    assert_eq!([Some(driver.cell("1.10").bg), Some(driver.cell("cust-4").bg)], [hit, hit]);
    driver.keys("<enter>");
    for (text, is_hit) in
        [("1.10", true), ("ab12", true), ("cust-4", true), ("9007", false), ("\"amount", false)]
    {
        assert_eq!(Some(driver.cell(text).bg) == hit, is_hit, "{text}");
    }
}

#[test]
fn the_history_is_there_before_the_bar_first_opens() {
    let mut driver = Driver::shop(&["orders"]);
    assert_eq!(last_keep(&driver), Some(&Keep::Preload));
    let history = Some(History { queries: vec!["earlier".into()] });
    driver.reply(Reply::Kept(Kept { history, ..Kept::default() })).keys("/<up>").shows("│ / earlier");
}
