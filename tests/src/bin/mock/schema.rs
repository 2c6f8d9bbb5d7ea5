//! The schema of the mock plugin: one resource with each nesting of blocks, and names that are words of the language.

use prost::Message;

use crate::messages::*;

/// `options` has a letter for each of required, optional, computed, sensitive and write-only.
fn attribute(name: &str, type_json: &str, options: &str) -> Vec<u8> {
    let common = Attribute {
        name: name.to_owned(),
        type_json: type_json.into(),
        description: format!("The {name}."),
        is_required: options.contains('r'),
        is_optional: options.contains('o'),
        is_computed: options.contains('c'),
        is_sensitive: options.contains('s'),
        is_deprecated: false,
    };
    let more = AttributeIn6 { is_write_only: options.contains('w'), ..Default::default() };
    [common.encode_to_vec(), more.encode_to_vec()].concat()
}

fn text(name: &str, options: &str) -> Vec<u8> {
    attribute(name, r#""string""#, options)
}

fn nested(name: &str, nesting: i32, max_items: i64, attributes: Vec<Vec<u8>>) -> NestedBlock {
    NestedBlock {
        name: name.to_owned(),
        block: Some(Block { attributes, ..Default::default() }),
        nesting,
        min_items: 0,
        max_items,
    }
}

/// In version 1, `size` is called `bytes`.
pub fn schema(version: i64) -> ProviderSchema {
    let login = NestedAttributes {
        attributes: vec![text("user", "r"), text("pin", "os"), text("id", "c")],
        nesting: nesting::SINGLE,
    };
    let attributes = vec![
        text("id", "c"),
        text("name", "r"),
        text("mode", "o"),
        text("note", "o"),
        text("echo", "c"),
        text("token", "ow"),
        attribute(if version == 0 { "size" } else { "bytes" }, r#""number""#, "oc"),
        attribute("disabled", r#""bool""#, "o"),
        attribute("meta", r#"["map","string"]"#, "o"),
        attribute("extra", r#""dynamic""#, "o"),
        [attribute("login", "", "o"), AttributeIn6 { nested: Some(login), ..Default::default() }.encode_to_vec()]
            .concat(),
    ];
    let entry = || vec![text("value", "o"), text("id", "c"), attribute("disabled", r#""bool""#, "o")];
    let blocks = vec![
        nested("single", nesting::SINGLE, 0, entry()),
        nested("list", nesting::LIST, 2, entry()),
        nested("set", nesting::SET, 0, entry()),
        nested("map", nesting::MAP, 0, entry()),
        nested("group", nesting::GROUP, 0, entry()),
    ];
    let settings = vec![
        text("directory", "o"),
        text("password", "os"),
        attribute("disabled", r#""bool""#, "o"),
        text("meta", "o"),
    ];
    let parameter = Parameter { name: "parts".to_owned(), type_json: r#""string""#.into(), takes_null: false };
    let result = Some(FunctionResult { type_json: r#""string""#.into() });
    let thing = Schema {
        version,
        block: Some(Block { attributes, blocks, description: "A thing.".to_owned(), is_deprecated: false }),
    };
    ProviderSchema {
        settings: Some(Schema { version: 0, block: Some(Block { attributes: settings, ..Default::default() }) }),
        resources: [("mock_thing".to_owned(), thing)].into(),
        functions: [("glue".to_owned(), Function { variadic: Some(parameter), result, ..Default::default() })].into(),
        ..Default::default()
    }
}
