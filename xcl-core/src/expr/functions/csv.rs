//! `csvdecode`.

use std::collections::BTreeSet;

use super::arguments::{built, wrong};
use super::{Arguments, Outcome};
use crate::base::source::BOM;
use crate::base::text::nfc;
use crate::value::Value;

/// Whether each quote opens or closes a whole field, or is doubled inside one. The csv crate accepts any.
fn quotes_are_sound(text: &str) -> bool {
    let pieces: Vec<&str> = text.split('"').collect();
    let is_sound = |(index, outside): (usize, &&str)| {
        let (is_first, is_last) = (index == 0, index + 1 == pieces.len());
        outside.is_empty()
            || ((is_first || outside.starts_with([',', '\n'])) && (is_last || outside.ends_with([',', '\n'])))
    };
    !pieces.len().is_multiple_of(2) && pieces.iter().enumerate().step_by(2).all(is_sound)
}

pub(super) fn decode(arguments: &mut Arguments<'_>) -> Outcome {
    let text = arguments.text(0)?.trim_start_matches(BOM).trim_end_matches('\r').replace("\r\n", "\n");
    arguments.room_for_values(text.matches([',', '\n', '"']).count())?;
    if !quotes_are_sound(&text) {
        return Err(wrong(0, "a quote is never closed, or stands in the middle of a field"));
    }
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .terminator(csv::Terminator::Any(b'\n'))
        .from_reader(text.as_bytes());
    let mut records = reader.records().map(|record| record.map_err(|error| wrong(0, "it is not CSV").because(error)));
    let header: Vec<_> = records.next().ok_or_else(|| wrong(0, "there is no header line"))??.iter().map(nfc).collect();
    if header.iter().collect::<BTreeSet<_>>().len() < header.len() {
        return Err(wrong(0, "two columns have the same name"));
    }
    let row = |(index, record): (usize, Result<csv::StringRecord, _>)| {
        let record = record?;
        if record.len() != header.len() {
            let reason = format!("row {} has {} and the header {}", index + 1, record.len(), header.len());
            return Err(wrong(0, "the rows differ in their number of fields").because(reason));
        }
        header
            .iter()
            .zip(&record)
            .map(|(name, field)| Ok((name.clone(), built(field)?)))
            .collect::<Result<_, _>>()
            .map(Value::object)
    };
    records.enumerate().map(row).collect::<Result<_, _>>().map(Value::list)
}
