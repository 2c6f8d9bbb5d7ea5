//! What is written in a format loads to the same value, or is refused with its cause.

use proptest::prelude::*;
use proptest::{collection, option};
use xcl::{Code, Format, from_path, from_str_in, to_string_in};
use xcl_tests::proxy::{Command, Store, Threads};
use xcl_tests::sample::{Sample, Site};

use crate::support::{Ran, Sandbox};

const FORMATS: [(Format, &str); 4] =
    [(Format::Hcl, "xcl"), (Format::Toml, "toml"), (Format::Yaml, "yaml"), (Format::Json, "json")];

fn text() -> impl Strategy<Value = String> {
    let words = [
        "",
        "no",
        "1.10",
        "null",
        "~",
        "${a}",
        "%{b}",
        "$${",
        "a\nb\n",
        "\"'\\",
        "# x",
        "<<",
        "//",
        "e\u{301}",
        "\u{85}\u{7f}",
    ];
    prop_oneof![prop::sample::select(words.to_vec()).prop_map(String::from), "\\PC{0,6}", "[a-z]{1,3}"]
}

fn store() -> impl Strategy<Value = Store> {
    prop_oneof![Just(Store::Memory), text().prop_map(|url| Store::Redis { url })]
}

prop_compose! {
    fn sample()(
        (text, number, ratio, limit) in (text(), any::<i64>(), any::<f64>(), option::weighted(0.9, any::<u8>())),
        labels in collection::btree_map(text(), collection::vec(text(), 0..2), 0..2),
        threads in prop_oneof![Just(Threads::Auto), any::<u16>().prop_map(Threads::Count)],
        reload in option::of(text().prop_map(|program| Command { args: vec![program.clone()], program })),
        (stores, cache) in (collection::vec(store(), 0..3), option::of(store())),
        sites in collection::btree_map("[a-z. ]{1,3}", collection::vec(option::weighted(0.9, any::<bool>()), 0..2), 0..3),
    ) -> Sample {
        let site = sites.into_iter().map(|(name, holes)| Site { name, holes }).collect();
        Sample { text, number, ratio, limit, labels, threads, reload, stores, cache, site }
    }
}

/// Whether a format cannot hold a sample: TOML has no null, and in HCL null means the default and text is composed.
fn is_beyond(format: Format, sample: &Sample) -> bool {
    match format {
        Format::Toml => sample.limit.is_none() || sample.site.iter().any(|site| site.holes.contains(&None)),
        Format::Hcl => !to_string_in(format, sample)
            .is_ok_and(|text| xcl::from_str::<Sample>(&text).is_ok_and(|read| read == *sample)),
        _ => false,
    }
}

proptest! {
    #![proptest_config(crate::properties::seeded(200))]

    #[test]
    fn a_value_loads_as_it_was_written(sample in sample()) {
        for (format, _) in &FORMATS[1..] {
            let format = *format;
            match to_string_in(format, &sample) {
                Ok(text) => prop_assert_eq!(&from_str_in::<Sample>(format, &text).unwrap(), &sample, "{}", text),
                Err(error) => {
                    prop_assert!(is_beyond(format, &sample), "{format}: {error}");
                    prop_assert_eq!(error.diagnostics()[0].code(), Code::NoText);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(crate::properties::seeded(60))]

    #[test]
    fn a_converted_file_loads_to_the_same_value(sample in sample(), from in 0..4usize, step in 1..4usize) {
        let ((old_format, old), (new_format, new)) = (FORMATS[from], FORMATS[(from + step) % 4]);
        let Ok(text) = to_string_in(old_format, &sample) else { return Ok(()) };
        let sandbox = Sandbox::new(&[(&format!("a.{old}"), &text)]);
        let mut convert = sandbox.command(env!("CARGO_BIN_EXE_proxy"), &["convert", &format!("a.{old}"), &format!("a.{new}")]);
        let (sample, new) = (from_str_in::<Sample>(old_format, &text).unwrap(), sandbox.path(&format!("a.{new}")));
        if Ran::of(convert.env("SAMPLE", "1")).status == 0 {
            prop_assert_eq!(from_path::<Sample>(&new).unwrap(), sample);
        } else {
            prop_assert!(is_beyond(new_format, &sample) && !new.exists(), "{text}");
        }
    }
}
