//! A renamed crate, no prelude, and local names that shadow the usual ones.
#![no_implicit_prelude]
#![allow(dead_code, non_camel_case_types, non_upper_case_globals)]
#![deny(warnings)]

extern crate xcl as renamed;

use ::std::string::String as Text;

struct Option;
struct String;
struct Default;
struct Some;
struct Ok;
struct str;
type Result = ();
const value: u8 = 0;
const fields: u8 = 0;
const message: u8 = 0;
mod core {}
mod xcl {}

fn check<T>(_: &T) -> ::std::result::Result<(), Text> {
    ::std::result::Result::Ok(())
}

#[derive(::std::clone::Clone, renamed::Choice)]
#[xcl(crate = renamed)]
enum Mode {
    Fast,
}

#[derive(::std::clone::Clone, renamed::Block)]
#[xcl(crate = renamed)]
struct Empty;

macro_rules! declare {
    ($ty:ty, $default:expr) => {
        #[derive(::std::clone::Clone, renamed::Entity)]
        #[xcl(crate = renamed, validate = check)]
        struct App {
            #[xcl(label)]
            r#fn: Text,
            #[xcl(default = $default, validate = check)]
            encoder: $ty,
            #[xcl(optional, alias = "m", deprecated)]
            mode: ::std::option::Option<Mode>,
            #[xcl(flatten)]
            base: Empty,
            #[xcl(block)]
            inner: ::std::vec::Vec<Empty>,
            #[xcl(computed, volatile, serde)]
            id: u8,
        }
    };
}
declare!(::std::time::Duration, "1s");

#[derive(::std::clone::Clone, renamed::Newtype)]
#[xcl(crate = renamed)]
struct Port(#[xcl(validate = check)] u16);

#[derive(::std::clone::Clone, renamed::Entity)]
#[xcl(crate = renamed, validate = check)]
enum Sink {
    Unit,
    Wrapper(Empty),
    Named {
        position: Port,
        #[xcl(relative)]
        path: ::std::path::PathBuf,
        #[xcl(rest)]
        others: ::std::collections::BTreeMap<Text, renamed::Ref<App>>,
    },
}

fn main() {
    let mut registry = renamed::Registry::new();
    ::std::assert!(registry.register::<App>("app").is_ok());
    ::std::assert!(registry.register::<Sink>("sink").is_ok());
}
