//! How a Rust name becomes a name in configuration.

use crate::options::{Errors, Options};

/// `RoundRobin` as `round_robin`, and `HTTPProxy` as `http_proxy`.
pub fn snake_case(name: &str) -> String {
    let chars: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (index, c) in chars.iter().enumerate() {
        if index > 0 && c.is_uppercase() {
            let before = chars[index - 1];
            let ends_acronym = chars.get(index + 1).is_some_and(|next| next.is_lowercase());
            if before != '_' && (!before.is_uppercase() || ends_acronym) {
                snake.push('_');
            }
        }
        snake.extend(c.to_lowercase());
    }
    snake
}

/// A style of `rename_all`. Each gives the name that serde's gives, so that a type with both derives has one spelling.
#[derive(Clone, Copy)]
pub enum Case {
    Lower,
    Upper,
    Pascal,
    Camel,
    Snake,
    ScreamingSnake,
    Kebab,
    ScreamingKebab,
}

const CASES: [(&str, Case); 8] = [
    ("lowercase", Case::Lower),
    ("UPPERCASE", Case::Upper),
    ("PascalCase", Case::Pascal),
    ("camelCase", Case::Camel),
    ("snake_case", Case::Snake),
    ("SCREAMING_SNAKE_CASE", Case::ScreamingSnake),
    ("kebab-case", Case::Kebab),
    ("SCREAMING-KEBAB-CASE", Case::ScreamingKebab),
];

impl Case {
    /// The style that `rename_all` asks for, if it is given.
    pub fn read(options: &Options, errors: &mut Errors) -> Option<Case> {
        let written = options.text("rename_all")?;
        let found = CASES.into_iter().find(|(name, _)| written.value() == *name);
        if found.is_none() {
            let names = CASES.map(|(name, _)| format!("{name:?}")).join(", ");
            errors.add(written.span(), format!("unknown style; `rename_all` takes one of: {names}"));
        }
        found.map(|(_, case)| case)
    }

    /// The name of a field, which Rust writes in snake case.
    pub fn of_field(self, name: &str) -> String {
        match self {
            Case::Lower | Case::Snake => name.to_owned(),
            Case::Upper | Case::ScreamingSnake => name.to_ascii_uppercase(),
            Case::Pascal => name.split('_').map(|word| change_first(word, char::to_ascii_uppercase)).collect(),
            Case::Camel => change_first(&Case::Pascal.of_field(name), char::to_ascii_lowercase),
            Case::Kebab => name.replace('_', "-"),
            Case::ScreamingKebab => name.replace('_', "-").to_ascii_uppercase(),
        }
    }

    /// The name of a variant, in which every capital starts a word.
    pub fn of_variant(self, name: &str) -> String {
        match self {
            Case::Lower => name.to_ascii_lowercase(),
            Case::Upper => name.to_ascii_uppercase(),
            Case::Pascal => name.to_owned(),
            Case::Camel => change_first(name, char::to_ascii_lowercase),
            _ => {
                let mut words = String::new();
                for c in name.chars() {
                    if c.is_uppercase() && !words.is_empty() {
                        words.push('_');
                    }
                    words.push(c.to_ascii_lowercase());
                }
                self.of_field(&words)
            }
        }
    }
}

fn change_first(word: &str, change: fn(&char) -> char) -> String {
    let mut chars = word.chars();
    chars.next().iter().map(change).chain(chars).collect()
}
