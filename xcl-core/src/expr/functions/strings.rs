//! Functions on strings.

use unicode_segmentation::UnicodeSegmentation;

use super::Implementation::{self, Whole};
use super::arguments::built;
use super::{Arguments, BuiltIn, Outcome, format, function};
use crate::value::Value;

pub(super) const FUNCTIONS: &[BuiltIn] = &[
    function(
        "chomp",
        &["text: string"],
        "Removes every line break at the end.",
        Whole(|a| built(a.text(0)?.trim_end_matches(['\r', '\n']))),
    ),
    function(
        "endswith",
        &["text: string", "suffix: string"],
        "Whether the text ends with the suffix.",
        Whole(|a| Ok(a.text(0)?.ends_with(a.text(1)?.as_str()).into())),
    ),
    function(
        "format",
        &["pattern: string", "values: any..."],
        "Writes the values into a pattern with `%s`, `%d` and the other verbs.",
        Whole(format::format),
    ),
    function(
        "formatlist",
        &["pattern: string", "values: any..."],
        "Formats once for each element of the lists among the values.",
        Whole(format::format_list),
    ),
    function("indent", &["spaces: number", "text: string"], "Puts spaces after every line break.", Whole(indent)),
    function(
        "join",
        &["separator: string", "list: list", "more: list..."],
        "Joins the elements of the lists into one string.",
        Whole(join),
    ),
    function(
        "lower",
        &["text: string"],
        "The text in lower case, character for character.",
        Whole(|a| built(a.text(0)?.chars().map(lower).collect::<String>())),
    ),
    function(
        "regex",
        &["pattern: string", "text: string"],
        "The first match: a string, a list of its groups, or an object of its named groups.",
        optional!(Whole, super::patterns::first),
    ),
    function(
        "regexall",
        &["pattern: string", "text: string"],
        "A list of every match, each as `regex` gives it.",
        optional!(Whole, super::patterns::all),
    ),
    function(
        "replace",
        &["text: string", "search: string", "replacement: string"],
        "Replaces every occurrence; a search written as `/…/` is a pattern, and `$1` its group.",
        Whole(replace),
    ),
    function(
        "split",
        &["separator: string", "text: string"],
        "The pieces between the separators; with an empty one, each code point.",
        Whole(split),
    ),
    function(
        "startswith",
        &["text: string", "prefix: string"],
        "Whether the text starts with the prefix.",
        Whole(|a| Ok(a.text(0)?.starts_with(a.text(1)?.as_str()).into())),
    ),
    function(
        "strcontains",
        &["text: string", "part: string"],
        "Whether the part occurs in the text.",
        Whole(|a| Ok(a.text(0)?.contains(a.text(1)?.as_str()).into())),
    ),
    function(
        "strrev",
        &["text: string"],
        "The characters in reverse order.",
        Whole(|a| built(a.text(0)?.graphemes(true).rev().collect::<String>())),
    ),
    function(
        "substr",
        &["text: string", "offset: number", "length: number"],
        "Some characters; a negative offset counts from the end, and a negative length takes the rest.",
        Whole(substr),
    ),
    function("title", &["text: string"], "Raises the first letter of each word.", Whole(title)),
    function(
        "trim",
        &["text: string", "characters: string?"],
        "Removes any of the characters from both ends; by default, white space.",
        Whole(trim),
    ),
    function(
        "trimprefix",
        &["text: string", "prefix: string"],
        "Removes the prefix once, if it is there.",
        Whole(|a| strip(a, |text, prefix| text.strip_prefix(prefix))),
    ),
    function(
        "trimspace",
        &["text: string"],
        "Removes white space from both ends.",
        Whole(|a| built(a.text(0)?.trim())),
    ),
    function(
        "trimsuffix",
        &["text: string", "suffix: string"],
        "Removes the suffix once, if it is there.",
        Whole(|a| strip(a, |text, suffix| text.strip_suffix(suffix))),
    ),
    function(
        "upper",
        &["text: string"],
        "The text in upper case, character for character.",
        Whole(|a| built(a.text(0)?.chars().map(upper).collect::<String>())),
    ),
];

/// The first of Unicode's mapping is the one-to-one mapping: only `İ` has a second, a combining dot.
fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

fn upper(c: char) -> char {
    let mut raised = c.to_uppercase();
    // Greek vowels with an iota below have a one-letter capital beside their two-letter one.
    let shift = match c {
        'ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ' => 8,
        'ᾳ' | 'ῃ' | 'ῳ' => 9,
        _ => 0,
    };
    if raised.len() == 1 { raised.next() } else { char::from_u32(c as u32 + shift) }.unwrap_or(c)
}

fn title(arguments: &mut Arguments<'_>) -> Outcome {
    let mut starts_word = true;
    let raise = |c: char| {
        let is_first = std::mem::replace(
            &mut starts_word,
            c.is_whitespace() || (c.is_ascii() && !c.is_alphanumeric() && c != '_'),
        );
        match c {
            _ if !is_first => c,
            // Digraphs have a title case of their own, and Georgian has none.
            'Ǆ'..='ǆ' => 'ǅ',
            'Ǉ'..='ǉ' => 'ǈ',
            'Ǌ'..='ǌ' => 'ǋ',
            'Ǳ'..='ǳ' => 'ǲ',
            'ა'..='ჿ' => c,
            _ => upper(c),
        }
    };
    built(arguments.text(0)?.chars().map(raise).collect::<String>())
}

fn strip(arguments: &Arguments<'_>, strip: for<'t> fn(&'t str, &str) -> Option<&'t str>) -> Outcome {
    let text = arguments.text(0)?;
    built(strip(&text, &arguments.text(1)?).unwrap_or(&text))
}

fn indent(arguments: &mut Arguments<'_>) -> Outcome {
    let (spaces, text) = (arguments.count(0)?, arguments.text(1)?);
    let breaks = text.matches('\n').count();
    arguments.room(breaks, spaces)?;
    built(text.replace('\n', &format!("\n{}", " ".repeat(if breaks == 0 { 0 } else { spaces }))))
}

fn join(arguments: &mut Arguments<'_>) -> Outcome {
    let (separator, mut pieces) = (arguments.text(0)?, Vec::new());
    for index in 1..arguments.values.len() {
        pieces.extend(arguments.elements(index, Value::to_text)?);
    }
    arguments.room(pieces.len().saturating_sub(1), separator.len())?;
    built(pieces.join(separator.as_str()))
}

fn split(arguments: &mut Arguments<'_>) -> Outcome {
    let (separator, text) = (arguments.text(0)?, arguments.text(1)?);
    arguments.room_for_values(text.matches(separator.as_str()).count())?;
    let pieces = text.split(separator.as_str()).filter(|piece| !(separator.is_empty() && piece.is_empty()));
    pieces.map(built).collect::<Result<_, _>>().map(Value::list)
}

fn substr(arguments: &mut Arguments<'_>) -> Outcome {
    let (text, offset, length) = (arguments.text(0)?, arguments.integer(1)?, arguments.integer(2)?);
    let start = if offset < 0 { (text.graphemes(true).count() as i64).saturating_add(offset).max(0) } else { offset };
    let [start, length] = [start, length].map(|count| usize::try_from(count).unwrap_or(usize::MAX));
    built(text.graphemes(true).skip(start).take(length).collect::<String>())
}

fn replace(arguments: &mut Arguments<'_>) -> Outcome {
    let (text, search, replacement) = (arguments.text(0)?, arguments.text(1)?, arguments.text(2)?);
    if let Some(_pattern) = search.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        #[cfg(feature = "functions")]
        return super::patterns::replace(arguments, &text, _pattern, &replacement);
        #[cfg(not(feature = "functions"))]
        return Err(crate::value::error::ValueError::left_out("a pattern", "functions").at_argument(1));
    }
    arguments.room(text.matches(search.as_str()).count(), replacement.len())?;
    built(text.replace(search.as_str(), &replacement))
}

fn trim(arguments: &mut Arguments<'_>) -> Outcome {
    let text = arguments.text(0)?;
    if arguments.values.len() == 1 {
        return built(text.trim());
    }
    let characters: foldhash::HashSet<char> = arguments.text(1)?.chars().collect();
    built(text.trim_matches(|c| characters.contains(&c)))
}
