//! Messages on the standard streams.
//!
//! lsp-server's own reader stops at the first malformed message, and allocates whatever length a header claims. This
//! one finds the next header, so that nothing that an editor sends ends the server.

use std::io::{self, BufRead, Read};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value as Json, json};

use crate::cli::terminal::print;

const LENGTH: &str = "content-length:";
/// A header that claims more is taken for a mistake.
const LONGEST: u64 = 1 << 30;

pub(super) enum Incoming {
    Message(Message),
    /// With the id to answer to, which may be null.
    Malformed(Json, ErrorCode),
}

/// The next message; `None` once the input has ended.
pub(super) fn read(input: &mut impl BufRead) -> Option<Incoming> {
    let length = header(input)?;
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    replace_lone_surrogates(&mut body);
    let Ok(json) = serde_json::from_slice::<Json>(&body) else {
        return Some(Incoming::Malformed(Json::Null, ErrorCode::ParseError));
    };
    let (id, is_object) = (json["id"].clone(), json.is_object());
    Some(match serde_json::from_value(json) {
        // A request whose id lsp-server cannot hold reads as a notification.
        Ok(Message::Notification(_)) if !id.is_null() => Incoming::Malformed(id, ErrorCode::InvalidRequest),
        Ok(message) if is_object => Incoming::Message(message),
        _ => Incoming::Malformed(id, ErrorCode::InvalidRequest),
    })
}

/// Puts U+FFFD, which is as long, in place of each half of a UTF-16 pair that lacks its other half. An editor's text
/// may hold one, and a Rust string cannot.
fn replace_lone_surrogates(body: &mut [u8]) {
    let unit_at = |body: &[u8], start: usize| {
        let digits = body.get(start..start + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut start = 0;
    while let Some(&byte) = body.get(start) {
        start += match (byte, unit_at(body, start)) {
            (_, Some(0xd800..=0xdbff)) if matches!(unit_at(body, start + 6), Some(0xdc00..=0xdfff)) => 12,
            (_, Some(0xd800..=0xdfff)) => {
                body[start..start + 6].copy_from_slice(b"\\ufffd");
                6
            }
            (b'\\', _) => 2,
            // The same half, written as if it were UTF-8.
            (0xed, _) if matches!(body.get(start + 1..start + 3), Some([0xa0..=0xbf, _])) => {
                body[start..start + 3].copy_from_slice("\u{fffd}".as_bytes());
                3
            }
            _ => 1,
        };
    }
}

/// Reads up to the end of the next header that has a length, and gives that.
fn header(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    for line in input.split(b'\n') {
        let line = String::from_utf8_lossy(&line.ok()?).to_ascii_lowercase();
        // What is left of a malformed message may stand before it.
        if let Some((_, number)) = line.rsplit_once(LENGTH) {
            length = number.trim().parse().ok().filter(|length| *length <= LONGEST);
        } else if line.trim().is_empty() && length.is_some() {
            return length;
        }
    }
    None
}

/// If the editor has gone away, its input ends too, and that ends the server.
pub(super) fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

/// Answers a malformed message without quoting it. lsp-server has no response whose id is null.
pub(super) fn refuse(id: &Json, code: ErrorCode) {
    let id = if id.is_string() || id.is_number() { id } else { &Json::Null };
    let error = json!({ "code": code as i32, "message": "the message is malformed" });
    let body = json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string();
    let _ = print(&format!("Content-Length: {}\r\n\r\n{body}", body.len()));
}
