//! Drafts and past sends.

use ottla::config::drafts::{Blob, Drafts, Notation, Sends, Subject};
use ottla::config::store::Store;

use super::V1;

#[test]
fn version_1_opens_whole() {
    let store = Store::at(V1, V1);
    let draft = &store.load::<Drafts>().unwrap().0["prod"];
    let own = Subject::Own { json: Blob::new("1"), bytes: Blob::new([0, 0, 0, 0, 7, 2]), id_header: None };
    assert_eq!(
        (&draft.key.notation, &draft.value.subject, draft.extras.count),
        (&Notation::Hex, &own, Some(10))
    );
    let sends = &store.load::<Sends>().unwrap().0["prod"];
    assert_eq!(sends[1].sheet.as_ref().unwrap().value.notation, Notation::Held(Blob::new([0xff, 0xfe])));
}

#[test]
fn the_history_is_bounded() {
    let mut sends = Store::at(V1, V1).load::<Sends>().unwrap();
    let mut large = sends.0["prod"][1].clone();
    large.sheet.as_mut().unwrap().value.text = "x".repeat(Sends::LARGEST_SHEET);
    (0..150).for_each(|_| sends.remember("prod", large.clone()));
    assert!(sends.0["prod"].len() == 100 && sends.0["prod"].iter().all(|send| send.sheet.is_none()));
}
