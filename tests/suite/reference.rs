//! The Markdown reference of a program's types.

use insta::assert_snapshot;

use crate::proxies::proxies;
use crate::support::assert_has;

#[test]
fn the_reference_has_every_type_and_no_markup_of_the_users() {
    let docs = proxies().docs();
    assert_has(&docs, &["`substr(text: string, offset: number, length: number)`"]);
    assert_snapshot!(docs.split("\n### Strings").next().unwrap());
}

#[test]
fn the_reference_has_each_variant() {
    let docs = xcl_tests::pipeline::registry().unwrap().docs();
    let between = |start, end| &docs[docs.find(start).unwrap()..docs.find(end).unwrap()];
    let sections = [between("### `source`", "### `variable`"), between("## Blocks and objects", "\n## Functions")];
    assert_snapshot!(sections.concat());
}
