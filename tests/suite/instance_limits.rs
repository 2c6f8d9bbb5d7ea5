//! `for_each` cannot ask for more than the limits allow, however it is nested.

use xcl::Limits;

use crate::limits::assert_meets;
use crate::support::{loader, problems};

fn module(source: &str, keys: &str) -> String {
    format!("module \"m\" {{\n  source = \"{source}\"\n  for_each = {keys}\n}}\n")
}

fn caches(keys: &str) -> String {
    format!("cache \"c\" {{\n  for_each = {keys}\n  location = each.key\n}}\n")
}

#[test]
fn ranges_inside_repeated_modules() {
    let (outer, inner) = (module("a", "range(1000)"), module("../b", "range(1000)"));
    assert_meets("1000000 entities", &[("a.xcl", &outer), ("a/a.xcl", &inner), ("b/a.xcl", &caches("range(1000)"))]);
    assert_meets("1000000 entities", &[("a.xcl", &outer), ("a/a.xcl", &caches("range(200000)"))]);
}

#[test]
fn a_long_key_is_paid_for_in_each_address_that_holds_it() {
    let outer = module("a", "[format(\"%01000d\", 1)]");
    assert_meets("the limit for evaluation", &[("a.xcl", &outer), ("a/a.xcl", &caches("range(900000)"))]);
}

#[test]
fn the_limit_counts_each_instance_and_all_that_it_holds() {
    let files = [("a.xcl", &*module("a", "range(3)")), ("a/a.xcl", &caches("range(4)"))];
    let with_limit = |entities| problems(loader(&files).limits(Limits::new().entities(entities)).load("."));
    assert_eq!((with_limit(15), with_limit(14)), (vec![], vec![("limit", 1)]));
}
