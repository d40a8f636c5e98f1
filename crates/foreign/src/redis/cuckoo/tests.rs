use super::*;

const ANY: fn(u64) -> bool = |_| true;

fn filter(capacity: u64, bucket_size: u8, expansion: u16) -> Filter {
    let options = Options {
        capacity,
        bucket_size,
        max_iterations: 20,
        expansion,
    };
    Filter::new(options, ANY).unwrap()
}

#[test]
fn removals_from_a_grown_filter_lose_no_other_item() {
    for (bucket_size, expansion) in [(1, 2), (2, 1), (2, 2), (3, 4)] {
        let mut filter = filter(8, bucket_size, expansion);
        let mut held = Vec::new();
        let (mut most_tables, mut shrank) = (0, false);
        for step in 0..12_000_u64 {
            let random = murmur64a(&step.to_le_bytes(), 1) as usize;
            let filling = step % 3000 < 1500;
            if held.is_empty() || random.is_multiple_of(4) != filling {
                held.push((random >> 8 & 0xffff).to_le_bytes());
                assert_eq!(filter.insert(&held[held.len() - 1], 1000, ANY), Ok(true));
            } else {
                let item = held.swap_remove((random >> 8) % held.len());
                assert_eq!(filter.remove(&item), Ok(true));
            }
            if step % 200 == 0 {
                assert!(held.iter().all(|item| filter.contains(item)));
            }
            most_tables = most_tables.max(filter.tables());
            shrank |= filter.tables() < most_tables;
        }
        assert_eq!(filter.items, held.len() as u64);
        assert!(most_tables > 3 && shrank);
    }
}

#[test]
fn an_insert_without_room_changes_nothing() {
    let mut filter = filter(64, 2, 0);
    let mut refused = 0;
    for item in (0..200_u32).map(u32::to_le_bytes) {
        let before = Filter::from_pieces(&filter.to_header(), filter.chunks()).unwrap();
        if !filter.insert(&item, 1000, ANY).unwrap() {
            assert_eq!(filter, before);
            refused += 1;
        }
    }
    assert!(refused >= 200 - 64);
}
