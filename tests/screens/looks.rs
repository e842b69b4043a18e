//! Snapshots, styles, odd sizes and hostile text.

use insta::assert_snapshot;
use ottla::record::Partition;
use ottla::tui::keys;
use ottla::tui::theme::Theme;
use ratatui::style::{Color, Modifier};

use super::driver::{Driver, NOW};

/// Keys that reach each screen and dialog from an open topic.
const SCREENS: [(&str, &str); 11] = [
    ("records", ""),
    ("filter", "h/pay"),
    ("zoom", "<enter>"),
    ("search", "/ORD-101<enter>"),
    ("compose", "pkey-0<tab>source=manual<tab>{\"a\":1}"),
    ("jump", "tsoon<enter>"),
    ("partitions", "P<down><space>"),
    ("save", "s"),
    ("palette", ":copy"),
    ("help", "?"),
    ("groups", "2"),
];

#[test]
fn each_screen_at_80_by_24() {
    for (name, keys) in SCREENS {
        assert_snapshot!(name, Driver::shop(&["orders"]).keys(keys).screen());
    }
}

#[test]
fn the_opening_screen_at_140_by_40() {
    assert_snapshot!("wide", Driver::shop(&[]).resize(140, 40).screen());
}

#[test]
fn every_screen_survives_every_size() {
    for (_, keys) in SCREENS {
        for (width, height) in [(0, 0), (1, 1), (14, 54), (54, 14), (40, 12), (41, 16), (72, 17), (300, 12)] {
            let mut driver = Driver::shop(&["orders"]);
            let screen = driver.keys(keys).resize(width, height).screen();
            assert_eq!(screen.contains("Too small"), width == 14);
            assert_eq!(driver.keys("<down><pageup><tab>").screen().lines().count(), usize::from(height));
        }
    }
}

#[test]
fn focus_hits_and_json_have_their_styles() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("/ORD-1039<enter>");
    for theme in [Theme::DARK, Theme::LIGHT] {
        driver.theme = theme;
        assert_eq!(Some(driver.cell("orders · ").fg), theme.accent.fg);
        assert_eq!(driver.cell("Topics · ").fg, Color::Reset);
        assert_eq!(Some(driver.cell("ORD-1039").bg), theme.hit.bg);
        assert_eq!(Some(driver.cell("9007199254740993").fg), theme.number.fg);
        assert_eq!(driver.cell("9007199254740993").bg, Color::Reset);
    }
}

#[test]
fn the_names_in_a_row_recede_even_where_they_are_cut() {
    let mut driver = Driver::shop(&["orders"]);
    let muted = driver.theme.muted.fg.unwrap();
    assert_eq!(
        ["\"orderId", "ORD-1031", "\"id"].map(|text| driver.cell(text).fg),
        [muted, Color::Reset, muted]
    );
    assert_eq!(driver.resize(78, 24).cell("\"id").fg, muted);
}

#[test]
fn a_dialog_leaves_the_search_bar_whole() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("/abc<ctrl-s>").shows(&format!("╰{}╯", "─".repeat(78)));
    assert!(driver.find("Save the query as").1 > driver.find("╰──").1);
}

#[test]
fn without_colour_the_selection_still_shows() {
    for (_, keys) in SCREENS {
        let mut driver = Driver::shop(&["orders"]);
        driver.theme = Theme::PLAIN;
        assert!(driver.cell("▸07:55:39").modifier.contains(Modifier::REVERSED));
        assert!(
            driver
                .keys(keys)
                .buffer()
                .content
                .iter()
                .all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset))
        );
    }
}

fn showing(values: &[Option<&[u8]>]) -> Driver {
    let mut driver = Driver::shop(&["payments"]);
    for value in values {
        driver.cluster.write(
            &Partition::new("payments", 0),
            NOW,
            Some(b"k\x1b[2J"),
            *value,
            &[("h\x07", b"\x1b]0;x")],
        );
    }
    driver.settle();
    driver
}

#[test]
fn controls_are_shown_and_never_sent_to_the_terminal() {
    let mut driver = showing(&[Some(b"boom\x1b[31m\r\n\tat Main.run")]);
    driver
        .shows(r"k\x1b[2J")
        .shows(r"boom\x1b[31m\r\n\tat")
        .shows(r"h\x07 = \x1b]0;x")
        .shows("     at Main.run");
}

#[test]
fn null_empty_the_text_null_and_bytes_all_differ() {
    assert_snapshot!(
        "values",
        showing(&[None, Some(b""), Some(b"null"), Some(b"\xff\xfe\x00\x80ab")]).screen()
    );
}

#[test]
fn wide_text_stays_within_its_pane() {
    let text = "é日🙂👩‍👩‍👧e\u{301}".repeat(40);
    let mut driver = showing(&[Some(text.as_bytes())]);
    driver.keys("/日🙂<enter>").shows("1 match");
    for width in 72..84 {
        let buffer = driver.resize(width, 24).buffer();
        assert!((2..22).all(|y| "│┃┤".contains(buffer[(width - 1, y)].symbol())), "{}", driver.screen());
    }
}

#[test]
fn a_date_shows_unless_it_is_today() {
    let mut driver = Driver::shop(&["payments"]);
    let mut write = |at| {
        driver.cluster.write(&Partition::new("payments", 0), at, None, Some(b"v"), &[]);
        driver.settle().screen()
    };
    assert!(write(NOW - 86_400_000).contains("2027-01-14 P Key"));
    assert!(write(NOW).contains("2027-01-14 08:00 0"));
    assert!(write(i64::MAX).contains(&i64::MAX.to_string()));
}

#[test]
fn many_headers_keep_their_order_and_leave_the_value_in_sight() {
    let mut driver = Driver::shop(&["payments"]);
    let headers: [(&str, &[u8]); 4] = [("a", b"1"), ("b", b"2"), ("a", b"3"), ("n", &[0, 0, 0, 7])];
    driver.cluster.write(&Partition::new("payments", 0), NOW, None, Some(b"the value"), &headers);
    driver.settle().keys("<enter>");
    assert!(
        ["the value", "a = 1", "b = 2", "a = 3", "n = 0x00000007 (7)"]
            .map(|text| driver.find(text).1)
            .is_sorted()
    );
}

#[test]
fn a_huge_record_is_listed_and_visibly_cut() {
    let huge = vec![b'x'; 18_000_000];
    let mut driver = showing(&[Some(b"before"), Some(&huge), Some(b"after")]);
    driver.shows("before").shows("xxx…").shows("after").keys("k<enter>G").shows("The rest is not shown");
}

#[test]
fn the_keys_page_is_the_key_table() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/keys.md");
    if std::env::var_os("OTTLA_UPDATE_DOCS").is_some() {
        std::fs::write(path, keys::manual()).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap().replace("\r\n", "\n"), keys::manual());
}
