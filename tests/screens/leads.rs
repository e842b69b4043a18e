//! What a record leads to, the way back, and several topics as one stream.

use ottla::engine::{Progress, Step};
use ottla::query::Query;
use ottla::record::{Partition, Record};
use ottla::tui::request::{Flow, Reading, Reply, Side};

use super::cluster::Headers;
use super::driver::{Driver, NOW, clock};

fn pay(driver: &mut Driver, key: Option<&[u8]>, value: &str, headers: Headers) {
    driver.cluster.write(&Partition::new("payments", 0), NOW - 1_000, key, Some(value.as_bytes()), headers);
    driver.settle();
}

#[test]
fn escape_retraces_every_step_to_the_same_screen() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("/ORD-101<enter>kkk");
    let mut screens = Vec::new();
    for (keys, sight) in [("K", "› key cust-"), ("a", "around orders-"), ("=", ".items[*].sku = \"A\"")] {
        // The last step starts from a field, far down the detail.
        driver.keys(if keys == "=" { "l/sku<enter><esc>" } else { "k" });
        screens.push(driver.screen());
        driver.keys(keys).shows(sight).shows("Esc back");
    }
    // With the cluster silent, whatever comes back was not read again.
    driver.frozen = true;
    for (keys, screen) in ["<esc>", "<esc><esc>", "<esc>"].into_iter().zip(screens.iter().rev()) {
        assert_eq!(driver.keys(keys).screen(), *screen);
    }
    driver.frozen = false;
    driver.order(10);
    driver.settle().shows("✓ complete").shows("11 matches");
}

#[test]
fn a_search_left_halfway_reads_on_without_a_gap_or_a_repeat() {
    let mut driver = Driver::shop(&["orders"]);
    driver.frozen = true;
    driver.keys("/ORD<enter>");
    (0..4).for_each(|_| _ = driver.step());
    driver.keys("a<esc>").shows("10 matches so far").shows("22%");
    (0..2).for_each(|_| _ = driver.step());
    driver.shows("30%").frozen = false;
    driver.settle().shows("✓ complete").shows("40 matches").shows("ORD-1039");
}

#[test]
fn a_key_is_matched_by_its_exact_bytes() {
    let keys: [&[u8]; 10] = [
        b"\xff\0",
        b"0xff00",
        b"",
        b"null",
        br#"{"a":1}"#,
        br#"{"a": 1}"#,
        b"1",
        b"1.0",
        b"\" or \\n\n",
        b"\x1b[2J",
    ];
    let mut driver = Driver::shop(&["payments"]);
    for key in keys.iter().chain(&keys) {
        pay(&mut driver, Some(key), "paid", &[]);
    }
    for _ in keys {
        driver.keys("K").shows("2 matches").keys("<esc>k");
    }
    pay(&mut driver, None, "paid", &[]);
    driver.keys("GK").shows("key is null").lacks("Esc back");
    pay(&mut driver, Some(&[b'k'; 9_000]), "paid", &[]);
    driver.keys("K").shows("at most 8,192 bytes");
}

#[test]
fn a_binary_key_is_known_to_the_planner() {
    let key = |text| Query::parse(text, &clock()).unwrap().limits().key;
    assert_eq!(key(r#"key = 0xff00 and not (key = "0xff00")"#), Some(vec![0xff, 0]));
    assert_eq!(key("key = 0xff00"), None);
}

#[test]
fn early_hits_stay_usable_while_the_rest_is_scanned() {
    let mut driver = Driver::shop(&["orders"]);
    driver.frozen = true;
    driver.keys("K").step();
    let all = driver.cluster.logs.values().flatten();
    let mut early: Vec<Record> = all.filter(|record| record.view().key == Some(b"cust-4")).cloned().collect();
    early.sort_by_key(|record| std::cmp::Reverse(record.timestamp));
    let progress = Progress { covered: 1, total: 3, ..Progress::default() };
    for early in [early, Vec::new()] {
        driver.reply(Reply::Stream(Side::Older, Flow::Step(Step { early, progress, ..Step::default() })));
        driver.shows("6 matches so far").shows("33%").keys("g").shows("\"ORD-1004\",");
    }
    driver.frozen = false;
    driver.settle().shows("6 matches").shows("✓ complete").shows("\"ORD-1004\",");
}

#[test]
fn every_field_filters_for_itself_whatever_its_name_and_text() {
    let mut driver = Driver::shop(&["payments"]);
    pay(&mut driver, None, r#"{"a":{"b":1},"n":1,"z":1}"#, &[("x", b"1")]);
    let odd = r#"{"a.b":"\" or \\","":[[],{"é\n":true}],"n":9007199254740993,"z":null}"#;
    pay(&mut driver, Some(b"k"), odd, &[("x y\"", b"\xff)")]);
    driver.keys("l=").shows("Put the cursor on a field").keys("jj");
    for line in 2..14 {
        if matches!(line, 3 | 13) {
            driver.keys("=").shows("Put the cursor on a field");
        } else {
            driver.keys("=").shows("1 match ").shows("payments-0@2").keys("<esc>");
        }
        driver.keys("j");
    }
}

#[test]
fn a_filter_narrows_the_search_and_follows_live() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("/ORD-100 or ORD-101<enter>lj=").shows("3 matches");
    for number in [12, 13, 26] {
        driver.order(number);
    }
    driver.settle().shows("4 matches");
}

#[test]
fn a_column_comes_and_goes_and_belongs_to_its_topic() {
    let mut driver = Driver::shop(&["orders"]);
    driver.resize(140, 40).keys("l/amount<enter>c").shows("amount  Value").shows("1.10  {");
    driver.keys("K").shows("amount  Value").keys("<esc>c").lacks("amount  Value");
    driver.keys("c<tab><tab>");
    pay(&mut driver, None, "{}", &[]);
    driver.keys("j").shows("payments-0@0").lacks("amount  Value").keys("k").shows("amount  Value");
    driver.keys("<enter>C").shows("Removed the column .amount").lacks("amount  Value");
}

#[test]
fn a_header_is_followed_across_the_chosen_topics() {
    let mut driver = Driver::shop(&["payments"]);
    pay(&mut driver, None, "other", &[("trace", b"ab123")]);
    pay(&mut driver, None, "bare", &[]);
    driver.keys("T").shows("no header");
    pay(&mut driver, None, "paid", &[("hop", b"1"), ("trace", b"ab12")]);
    driver.keys("T").shows("Follow which header?").keys("tra<enter>").shows("Follow trace ab12 across");
    driver.keys("<enter>").shows("41 matches").shows("payments › trace ab12").shows("Topic ");
    driver
        .keys("<esc>T<down><enter>")
        .shows("The same topics again")
        .keys("orders<enter>")
        .shows("40 matches");
}

#[test]
fn marks_and_globs_open_topics_as_one_stream() {
    let mut driver = Driver::shop(&[]);
    pay(&mut driver, None, "paid", &[]);
    driver.resize(140, 40).keys(" j <enter>").shows("2 marked").shows("orders, payments").shows("2 topics");
    assert!(driver.find("ORD-1039").1 < driver.find("paid").1);
    driver.keys("<esc><esc>").lacks("marked").lacks("ORD-");
    driver.frozen = true;
    driver.keys("/*s<enter>").shows("*s · opening").shows("Topics · 2").lacks("__consumer");
}

#[test]
fn a_quiet_topic_shows_the_age_of_its_last_write() {
    let mut driver = Driver::shop(&["orders"]);
    let mut sample = |at, end| {
        let reading = Reading { at, span: end, end, held_back: 0, answered: 1, partial: false };
        driver.reply(Reply::Gauges(vec![("orders".into(), Ok(reading))]));
    };
    (4..8).for_each(|second| sample(second * 1000, 5_003_600));
    driver.shows(" 4m │");
}

#[test]
fn places_left_behind_shed_rows_and_read_them_again() {
    let mut driver = Driver::shop(&["payments"]);
    let padding = "x".repeat(400_000);
    for number in 0..20 {
        pay(&mut driver, Some(b"k"), &format!("n{number}. {padding}"), &[]);
    }
    driver.keys("KKKKKKKK<esc><esc><esc><esc><esc><esc><esc><esc>").shows("n19.").lacks("n16.");
    driver.keys("k").shows("n16.").shows("payments-0@36");
}
