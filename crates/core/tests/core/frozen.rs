use std::fs;

use bloomwire::{Filter, Header, KeyType};

use crate::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/frozen/v1");

#[test]
fn every_released_file_opens_answers_and_takes_more_keys() {
    let mut files = 0;
    for entry in fs::read_dir(FOLDER).unwrap() {
        let path = entry.unwrap().path();
        let file = fs::read(&path).unwrap();
        let secret = Header::parse(&file)
            .unwrap()
            .has_secret()
            .then_some(&SECRET);
        let mut filter = Filter::load(&path, secret).unwrap();
        assert_eq!(filter.to_bytes().unwrap(), file, "{path:?}");

        let integers = filter.hasher().key_type() == KeyType::Int;
        let key = |text: &str, number: u64| match integers {
            true => (number + u64::from(text != "key") * STRANGERS)
                .to_le_bytes()
                .to_vec(),
            false => format!("{text} {number}").into_bytes(),
        };
        let mut rebuilt = Filter::create(*filter.geometry(), *filter.hasher()).unwrap();
        for number in 1..=300 {
            assert!(filter.contains(key("key", number)), "{path:?}");
            rebuilt.insert(key("key", number)).unwrap();
        }
        assert_eq!(rebuilt.payload(), filter.payload(), "{path:?}");
        let strangers = (0..1000).filter(|&number| filter.contains(key("no", number)));
        assert!(strangers.count() < 30, "{path:?}");

        filter.insert(key("key", 999)).unwrap();
        assert!(filter.contains(key("key", 999)) && filter.contains(key("key", 300)));
        files += 1;
    }
    assert_eq!(files, 15);
}
