//! Formatting is idempotent, changes only spaces, and keeps a document's value.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let formatted = match xcl::format(text) {
        Ok(formatted) => formatted,
        Err(error) => return assert!(error.to_string().starts_with("error[")),
    };
    assert_eq!(xcl::format(&formatted).unwrap(), formatted);
    assert_eq!(formatted.trim_end().replace([' ', '\t'], ""), text.trim_end().replace([' ', '\t'], ""));
    let options = xcl::DocumentOptions::new().limits(xcl::Limits::new().evaluation(1 << 20));
    let value = |text: &str| options.parse(text).ok().map(|document| document.value().clone());
    assert_eq!(value(&formatted), value(text));
});
