//! A word in a scalar's value is located where the file spells it.
#![no_main]

use probity_fuzz::source::FileId;
use probity_fuzz::{walk, yaml};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Binary scalars are decoded, so their words stand nowhere in the file.
    if text.contains("binary") {
        return;
    }
    for root in yaml::parse(FileId(0), text).into_iter().flatten() {
        walk(&root, &mut |node| {
            for (at, word) in node.str().match_indices("curl").take(8) {
                let written = &text[node.locate(text, at..at + word.len()).range()];
                assert!(written == word || written.contains('\\'), "{written:?}");
            }
        });
    }
});
