#[test]
fn parses_words() {
    std::hint::black_box(Vec::from_iter((0..1000).map(|number| number.to_string())));
}

#[test]
fn parses_nothing() {}
