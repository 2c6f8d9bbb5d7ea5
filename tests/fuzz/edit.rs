//! Every attribute of any document can be set, given a neighbour or removed, and nothing else changes.
#![no_main]

use xcl::{Document, DocumentOptions, Limits, Value};

fn others(document: &Document, key: &str) -> Vec<(Option<Value>, String)> {
    document
        .keys()
        .into_iter()
        .filter(|other| other != key)
        .map(|other| (document.get(&other).cloned(), other))
        .collect()
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    // A form feed separates the document from the new value.
    let (text, new) = input.split_once('\x0c').unwrap_or((input, "[1]"));
    let options = DocumentOptions::new().list("l").keep_expressions(true).limits(Limits::new().evaluation(1 << 20));
    let Ok(document) = options.parse(text) else { return };
    assert_eq!(document.to_string(), text);
    let keys = document.keys();
    let (key, value) = (
        keys.get(new.len() % keys.len().max(1)).map_or("a", |key| key),
        serde_json::from_str::<Value>(new).unwrap_or_else(|_| new.into()),
    );
    for key in [key.to_owned(), format!("{key}_")] {
        let (mut edited, exists) = (document.clone(), keys.contains(&key));
        match edited.set(&key, value.clone()) {
            Ok(()) => assert_eq!((edited.get(&key), others(&edited, &key)), (Some(&value), others(&document, &key))),
            // Only these are refused: a key that is taken or is no name, and a value that nests too deep, is ambiguous
            // or has a part of a directive.
            Err(error) if error.to_string().contains("only a part of") => continue,
            Err(error) if error.to_string().contains("cannot tell apart") => continue,
            Err(error) => {
                let is_nameless = error.to_string().contains("not a valid key");
                assert!(
                    error.diagnostics()[0].code() == xcl::Code::Limit
                        || (!exists && (document.get(&key).is_some() || is_nameless)),
                    "{error}"
                );
                continue;
            }
        }
        match edited.remove(&key) {
            // A shorter document is allowed less work, which one that was at the limit may then exceed.
            Err(error) if error.diagnostics()[0].code() == xcl::Code::Limit => continue,
            removed => assert_eq!(removed.unwrap(), Some(value.clone())),
        }
        assert_eq!((edited.get(&key), others(&edited, &key)), (None, others(&document, &key)));
    }
});
