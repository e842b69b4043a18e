//! Clicks and the wheel.

use crossterm::event::{MouseButton, MouseEventKind};

use super::driver::Driver;

const CLICK: MouseEventKind = MouseEventKind::Down(MouseButton::Left);

#[test]
fn a_hint_in_the_footer_does_what_its_key_does() {
    for (hint, key) in [("search", "/"), ("jump", "t"), ("produce", "p"), ("commands", ":"), ("help", "?")] {
        assert_eq!(
            Driver::shop(&["orders"]).click(hint).screen(),
            Driver::shop(&["orders"]).keys(key).screen()
        );
    }
    Driver::shop(&["orders"]).keys("t").click("cancel").lacks("Jump to");
}

#[test]
fn a_click_on_a_notice_only_clears_it() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("y").click("Copied").lacks("Copied").lacks("Search orders");
}

#[test]
fn a_click_neither_sends_nor_says_yes() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("pkey").mouse(CLICK, (2, 23)).shows("not a click: press Ctrl-S");
    assert!(driver.sent().is_empty());
    driver.keys("<ctrl-n>").shows("Replace the draft").click("yes").shows("Replace the draft");
    driver.click("n no").lacks("Replace the draft").shows("Key     key");
}

#[test]
fn a_double_click_opens_and_in_the_detail_folds() {
    let mut driver = Driver::shop(&["orders"]);
    let row = driver.find("07:55:35");
    driver.mouse(CLICK, row).shows("Topics · ").mouse(CLICK, row).lacks("Topics · ").shows("ORD-1035");
    let items = driver.find("\"items\"");
    driver.mouse(CLICK, items).shows("\"sku\"").mouse(CLICK, items).lacks("\"sku\"");
}

#[test]
fn the_wheel_turns_what_is_under_it_and_leaves_the_focus() {
    let mut driver = Driver::shop(&[]);
    let row = driver.find("07:55:35");
    driver.mouse(MouseEventKind::ScrollUp, row).shows("▸07:55:36").shows("/ filter");
    let first = driver.keys("?").screen();
    assert_ne!(driver.mouse(MouseEventKind::ScrollDown, row).screen(), first);
}

#[test]
fn a_picker_takes_only_a_click_on_an_item() {
    let mut driver = Driver::shop(&["orders"]);
    let (x, y) = driver.keys(":jump to a time or an").find("Jump to a time");
    let border = driver.screen().lines().skip(y.into()).position(|line| line.contains("╰──")).unwrap();
    driver.mouse(CLICK, (x, y + border as u16)).shows("Commands");
    driver.mouse(CLICK, (x, y)).lacks("Commands").shows("15m (ago)");
    driver.mouse(CLICK, (0, 20)).lacks("15m (ago)");
    driver.keys("P").click("Partition 1").click("Partition 2").click("accept").shows("partitions 1,2");
}

#[test]
fn a_click_in_a_field_places_the_cursor() {
    Driver::shop(&["orders"]).keys("t1y").click("1y").keys("-").shows("› -1y");
    Driver::shop(&["orders"]).keys("/abcxyz").click("xyz").keys("-").shows("abc-xyz");
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("pabxy<tab><tab>one<enter>four").click("xy").keys("-").shows("ab-xy");
    driver.click("our").keys("-").shows("f-our").click("[ ] tombstone").shows("[x] tombstone");
}

#[test]
fn a_click_takes_a_completion() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("/.").click(".amount").shows("/ .amount");
}

#[test]
fn the_header_leads_to_the_tabs_and_the_clusters() {
    let mut driver = Driver::shop(&["orders"]);
    driver.click("Schemas").lacks("Topics · ").click("Topics").shows("Topics · ");
    driver.click("kafka:9092").shows("Clusters");
}

#[test]
fn a_double_click_beside_the_rows_opens_nothing() {
    // A title, the headings, the space under the topics, and an empty list of groups.
    for at in [(40, 1), (40, 2), (5, 1), (5, 8), (5, 20)] {
        let mut driver = Driver::shop(&["orders"]);
        let once = driver.mouse(CLICK, at).screen();
        assert_eq!(driver.mouse(CLICK, at).screen(), once, "{at:?}");
    }
    let mut driver = Driver::shop(&["orders"]);
    driver.click("payments").shows("/ filter").click("payments").shows("/ search");
}
