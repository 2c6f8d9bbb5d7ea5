//! Cuts a Handlebars template into text and tags, and takes away the white space that the tags ask to.

/// What a tag does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Value,
    Open,
    /// `{{{{raw}}}}`, after which no tag counts until its end.
    OpenRaw,
    Else,
    Close,
    Comment,
    /// A partial or a decorator.
    Inclusion,
}

#[derive(Clone, Copy)]
pub(super) struct Tag<'t> {
    pub kind: Kind,
    /// What it holds, without the marks of its kind: `if ready` for `{{~#if ready}}`.
    pub content: &'t str,
    /// Its place in the template.
    pub start: usize,
    end: usize,
    trims_before: bool,
    trims_after: bool,
}

pub(super) enum Piece<'t> {
    Text(String),
    Tag(Tag<'t>),
}

/// The place of a tag that has no end.
pub(super) struct Unclosed(pub usize);

const BLANK: [char; 2] = [' ', '\t'];
const LINE_BREAK: [char; 2] = ['\n', '\r'];

pub(super) fn pieces(template: &str) -> Result<Vec<Piece<'_>>, Unclosed> {
    let last_comment_end = template.rfind("--}}");
    let (mut pieces, mut previous) = (Vec::new(), None::<Tag<'_>>);
    loop {
        let opening = if previous.is_some_and(|tag| tag.kind == Kind::OpenRaw) { "{{{{" } else { "{{" };
        let (text, start) = text_until(opening, template, previous.map_or(0, |tag| tag.end));
        let next =
            start.map(|start| Tag::read(template, start, last_comment_end).ok_or(Unclosed(start))).transpose()?;
        let text = previous.map_or(text.as_str(), |tag| tag.trim_following(&text, template));
        let text = next.map_or(text, |tag| tag.trim_preceding(text, template));
        if !text.is_empty() {
            pieces.push(Piece::Text(text.to_owned()));
        }
        let Some(tag) = next else { return Ok(pieces) };
        pieces.push(Piece::Tag(tag));
        previous = next;
    }
}

/// The text from a place on, and the start of the tag that ends it. One backslash makes the braces after it text.
fn text_until(opening: &str, template: &str, mut from: usize) -> (String, Option<usize>) {
    let mut text = String::new();
    while let Some(length) = template[from..].find(opening) {
        let (before, start) = (&template[from..from + length], from + length);
        text += before.strip_suffix('\\').unwrap_or(before);
        if !before.ends_with('\\') || before.ends_with("\\\\") {
            return (text, Some(start));
        }
        let braces = if template[start..].starts_with("{{{{") { "{{{{" } else { "{{" };
        text += braces;
        from = start + braces.len();
    }
    (text + &template[from..], None)
}

/// The length of the string or the `[key]` that a text starts with; 0 if it starts with neither.
pub(super) fn quoted_length(text: &[u8]) -> usize {
    let closer = match text {
        [b'[', b'"' | b'\'', ..] => return 0,
        [b'[', ..] => b']',
        [quote @ (b'"' | b'\''), ..] => *quote,
        _ => return 0,
    };
    let mut length = 1;
    while length < text.len() && text[length] != closer {
        length += if text[length] == b'\\' && closer != b']' { 2 } else { 1 };
    }
    text.len().min(length + 1)
}

/// The length of what stands before the `}}` that ends a tag.
fn content_length(text: &[u8]) -> Option<usize> {
    let (mut length, mut depth) = (0, 0);
    loop {
        match &text[length..] {
            [] => return None,
            [b'{', ..] => depth += 1,
            [b'}', ..] if depth > 0 => depth -= 1,
            [b'}', b'}', ..] => return Some(length),
            _ => {}
        }
        length += quoted_length(&text[length..]).max(1);
    }
}

/// The content of a tag without the braces that ask not to escape a value, since nothing is escaped.
fn without_braces(content: &str) -> Option<&str> {
    Some(content.strip_prefix('{')?.strip_suffix('}')?.trim())
}

impl<'t> Tag<'t> {
    fn read(template: &'t str, start: usize, last_comment_end: Option<usize>) -> Option<Tag<'t>> {
        let rest = &template[start + 2..];
        let length = match rest.strip_prefix('!') {
            Some(comment) if comment.trim_start().starts_with("--") && last_comment_end > Some(start + 4) => {
                3 + rest[3..].find("--}}")? + 2
            }
            Some(_) => rest.find("}}")?,
            None => content_length(rest.as_bytes())?,
        };
        let (kind, end) = (Kind::Comment, start + length + 4);
        let mut tag = Tag { kind, content: rest[..length].trim(), start, end, trims_before: false, trims_after: false };
        if !rest.starts_with('!') {
            tag.take_marks();
        }
        Some(tag)
    }

    fn take_marks(&mut self) {
        let raw = without_braces(self.content).and_then(without_braces);
        self.content = raw.unwrap_or(self.content);
        self.take_tildes();
        if let Some(inside) = without_braces(self.content) {
            self.content = inside;
            self.take_tildes();
        }
        let content = self.content;
        let after_else =
            content.strip_prefix("else").filter(|rest| rest.chars().next().is_none_or(char::is_whitespace));
        let (kind, rest) = match (content.split_at_checked(1), after_else) {
            (_, Some(rest)) | (Some(("^", rest)), _) => (Kind::Else, rest),
            (Some(("/", rest)), _) => (Kind::Close, rest),
            _ if raw.is_some() => (Kind::OpenRaw, content),
            _ if content.trim_start_matches(['#', ' ']).starts_with(['>', '*']) => (Kind::Inclusion, content),
            (Some(("#", rest)), _) => (Kind::Open, rest),
            (Some(("&", rest)), _) => (Kind::Value, rest),
            _ => (Kind::Value, content),
        };
        self.kind = kind;
        self.content = rest.trim_start();
    }

    fn take_tildes(&mut self) {
        if let Some(rest) = self.content.strip_prefix('~') {
            self.trims_before = true;
            self.content = rest.trim_start();
        }
        if let Some(rest) = self.content.strip_suffix('~') {
            self.trims_after = true;
            self.content = rest.trim_end();
        }
    }

    /// Whether it writes nothing and has its line to itself. The line then leaves no trace.
    fn stands_alone(&self, template: &str) -> bool {
        let (before, after) = (template[..self.start].trim_end_matches(BLANK), &template[self.end..]);
        self.kind != Kind::Value
            && (before.is_empty() || before.ends_with(LINE_BREAK))
            && (after.is_empty() || after.trim_start_matches(BLANK).starts_with(LINE_BREAK))
    }

    fn trim_preceding<'s>(&self, text: &'s str, template: &str) -> &'s str {
        if self.trims_before {
            text.trim_end()
        } else if self.stands_alone(template) {
            text.trim_end_matches(BLANK)
        } else {
            text
        }
    }

    fn trim_following<'s>(&self, text: &'s str, template: &str) -> &'s str {
        if self.trims_after {
            text.trim_start()
        } else if self.stands_alone(template) {
            let rest = text.trim_start_matches(BLANK);
            rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix('\n')).unwrap_or(rest)
        } else {
            text
        }
    }
}
