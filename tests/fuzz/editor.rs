//! Every request of an editor is answered for any text and any place, and names only ranges that the text has.
#![no_main]

#[path = "../src/types.rs"]
#[allow(dead_code)]
mod types;

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use xcl_core::Limits;
use xcl_core::host::{Host, MemoryFileSystem};
use xcl_core::ide::{Location, Workspace};
use xcl_core::program::{Inputs, Overlay, OverlayKind};
use xcl_core::schema::Schema;

const FILES: [&str; 4] = ["/c/main.xcl", "/c/m/main.xcl", "/c/a.vars", "/c/layers/prod.xcl"];
/// Marks a cursor. A form feed separates the files.
const CURSOR: char = '\x0b';

static SCHEMA: LazyLock<Arc<Schema>> =
    LazyLock::new(|| Arc::new(Schema::from_json(&types::registry().unwrap().to_json().unwrap()).unwrap()));

fn workspace() -> Workspace {
    let limits = Limits::new().evaluation(1 << 20).value_size(1 << 16).entities(1000).number_digits(500);
    let host = Host { limits, ..Host::new(Arc::new(MemoryFileSystem::new())) };
    let inputs =
        Inputs { overlays: vec![Overlay { path: FILES[3].into(), kind: OverlayKind::IfPresent }], ..Inputs::default() };
    Workspace::new(SCHEMA.clone(), host, inputs, None)
}

fn ask(workspace: &Workspace, file: &Path, offset: usize) -> Vec<Location> {
    let mut ranges: Vec<Range<usize>> =
        workspace.completion(file, offset).items.into_iter().map(|it| it.range).collect();
    ranges.extend(workspace.hover(file, offset).map(|hover| hover.range));
    ranges.extend(workspace.prepare_rename(file, offset));
    ranges.extend(workspace.inlay_hints(file, 0..usize::MAX).iter().map(|hint| hint.offset..hint.offset));
    workspace.signature(file, offset);

    let mut places: Vec<Location> = ranges.into_iter().map(|range| Location { file: file.into(), range }).collect();
    places.extend(workspace.definition(file, offset));
    places.extend(workspace.references(file, offset, true));
    places.extend(workspace.symbols(file).into_iter().map(|symbol| symbol.location));
    let edits = workspace.rename(file, offset, "renamed").ok().into_iter().chain(workspace.format(file));
    places.extend(edits.flatten().map(|edit| edit.location));
    places
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut workspace = workspace();
    let mut cursors = Vec::new();
    for (file, marked) in FILES.iter().map(Path::new).zip(input.split('\x0c')) {
        workspace.set_text(file, marked.replace(CURSOR, "").into());
        cursors.push((file, marked.find(CURSOR).unwrap_or(marked.len())));
    }
    let markers = workspace
        .diagnostics(|mut evaluation| evaluation.conclude().unwrap_or_else(|error| error.diagnostics().to_vec()));
    let mut places: Vec<Location> = markers.into_iter().map(|marker| marker.location).collect();
    places.extend(cursors.into_iter().flat_map(|(file, offset)| ask(&workspace, file, offset)));
    for Location { file, range } in places {
        assert!(workspace.text(&file).unwrap().get(range.clone()).is_some(), "{range:?} in {}", file.display());
    }
});
