//! A word that the language has beyond its first ones yields to a program's field, type or function of that name.

use xcl::{Block, Entity, Registry};

use crate::support::{assert_has, assert_lacks, loader_for, output};

const WORDS: [&str; 12] = [
    "for_each",
    "lifecycle",
    "locals",
    "local",
    "each",
    "moved",
    "import",
    "removed",
    "count",
    "dynamic",
    "validation",
    "templatefile",
];

#[derive(Clone, Entity)]
struct Named {
    #[xcl(label)]
    name: String,
    size: u32,
}

#[derive(Clone, Entity)]
struct Only {
    size: u32,
}

#[derive(Clone, Block)]
struct Part {
    #[xcl(label)]
    name: String,
    disabled: bool,
    #[xcl(optional)]
    for_each: Vec<u32>,
}

/// An entity with each word as a field of one type.
macro_rules! with_every_word {
    ($name:ident, $option:ident, $ty:ty) => {
        with_every_word!($name, $option, $ty: for_each lifecycle locals local each moved import removed count dynamic validation templatefile);
    };
    ($name:ident, $option:ident, $ty:ty: $($word:ident)*) => {
        #[derive(Clone, Entity)]
        struct $name {
            #[xcl(label)]
            name: String,
            $(#[xcl($option)] $word: $ty,)*
        }
    };
}
with_every_word!(Attributes, optional, Vec<u32>);
with_every_word!(Blocks, block, Vec<Part>);

/// What an expression gives beside a text. The registry's JSON must agree, and the configuration's text load back.
#[track_caller]
fn evaluate(registry: Registry, text: &str, expression: &str) -> String {
    let value = |registry: Registry, text: &str| {
        let preview =
            loader_for(registry, &[("main.xcl", text)]).validate(".").unwrap_or_else(|error| panic!("{error}"));
        let written = preview.to_text(xcl::TextOptions::new().references(true)).unwrap();
        (preview.value("output.x").unwrap().to_string(), written)
    };
    let text = format!("{text}\n{}", output(expression));
    let (result, written) = value(registry.clone(), &text);
    assert_eq!(value(Registry::from_json(&registry.to_json().unwrap()).unwrap(), &text).0, result);
    assert_eq!(value(registry, &written).0, result, "{written}");
    result
}

fn registry_of<T: Entity>(name: &str) -> Registry {
    let mut registry = Registry::new();
    registry.register::<T>(name).unwrap();
    registry
}

#[test]
fn an_attribute_keeps_its_name() {
    for word in WORDS {
        let text = format!("thing \"a\" {{\n  {word} = [1, 2]\n}}");
        assert_eq!(evaluate(registry_of::<Attributes>("thing"), &text, &format!("thing.a.{word}")), "[1, 2]");
    }
}

#[test]
fn a_nested_block_keeps_its_name_and_its_own_disabled() {
    for word in WORDS {
        let text = format!("thing \"a\" {{\n  {word} \"p\" {{\n    disabled = true\n    for_each = [1]\n  }}\n}}");
        let blocks = evaluate(registry_of::<Blocks>("thing"), &text, &format!("thing.a.{word}"));
        assert_eq!(blocks, r#"[{ disabled = true, for_each = [1], name = "p" }]"#, "{word}");
    }
}

#[test]
fn a_type_keeps_its_name() {
    for word in WORDS {
        let named = format!("{word} \"key\" {{ size = 1 }}\n{word} \"b\" {{ size = {word}.key.size + 1 }}");
        assert_eq!(evaluate(registry_of::<Named>(word), &named, &format!("{word}.b.size")), "2");
        let singleton = format!("{word} {{ size = 3 }}");
        assert_eq!(evaluate(registry_of::<Only>(word), &singleton, &format!("{word}.size")), "3");
        let subtyped = format!("{word} \"sub\" \"a\" {{ size = 4 }}");
        assert_eq!(
            evaluate(registry_of::<Named>(&format!("{word}.sub")), &subtyped, &format!("{word}.sub.a.size")),
            "4"
        );
    }
}

#[test]
fn a_for_variable_keeps_its_name_in_a_repeated_block_too() {
    let text = "thing \"a\" {\n  for_each = [5]\n  size = [for each in [1] : each][0] + [for local in [2] : local][0] + each.value\n}";
    assert_eq!(evaluate(registry_of::<Named>("thing"), text, "thing.a[5].size"), "8");
}

#[test]
fn a_function_keeps_its_name() {
    let table = xcl::__private::built_in_functions();
    let built_in: Vec<&str> = table.lines().filter_map(|row| row.strip_prefix("| `")?.split('(').next()).collect();
    assert!(built_in.contains(&"upper") && built_in.contains(&"try"));
    for word in WORDS.into_iter().chain(built_in) {
        let mut registry = Registry::new();
        registry.function(word, |number: u32| number + 1).unwrap();
        let config = loader_for(registry, &[("main.xcl", &output(&format!("{word}(1)")))]).load(".").unwrap();
        assert_eq!(config.value("output.x").unwrap(), &2.into(), "{word}");
    }
}

#[test]
fn the_reference_describes_the_words_that_a_program_leaves_to_the_language() {
    let mut registry = Registry::new();
    assert_has(registry.docs(), &["### `for_each`", "### `validation`", "`error_message`", "### `locals`"]);
    assert_lacks(registry.docs(), &["### `lifecycle`", "### `moved`"]);
    registry.provide("node", crate::world::World::default()).unwrap();
    assert_has(registry.docs(), &["`prevent_destroy`", "### `moved`", "### `import`", "### `removed`"]);
    registry.register::<Named>("import").unwrap();
    registry.register::<Named>("local").unwrap();
    assert_lacks(registry.docs(), &["Adopts something", "### `locals`"]);
}
