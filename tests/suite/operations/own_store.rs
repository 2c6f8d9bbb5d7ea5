//! A store that another crate could write, and the check that is there for it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use xcl::state::{Access, Commit, Connection, Contents, Header, MemoryStore, Row, SqliteStore, StoreError};
use xcl::testing::check_store;
use xcl::{Engine, Loader, Registry, StateStore};

use crate::support::{Sandbox, assert_has, problems};
use crate::world::{World, actions, apply};

/// It keeps one JSON document.
#[derive(Debug, Clone, Default)]
struct Document {
    text: Arc<Mutex<Option<String>>>,
    is_locked: Arc<AtomicBool>,
    flaw: &'static str,
}

struct Open(Document, Access);

impl StateStore for Document {
    fn connect(&self, access: Access) -> Result<Box<dyn Connection>, StoreError> {
        if access != Access::Read && self.is_locked.swap(true, Ordering::SeqCst) && self.flaw != "no lock" {
            return Err(StoreError::locked("the document"));
        }
        Ok(Box::new(Open(self.clone(), access)))
    }
}

impl Connection for Open {
    fn load(&mut self) -> Result<Contents, StoreError> {
        let Some(text) = self.0.text.lock().unwrap().clone() else { return Ok(Contents::default()) };
        let (header, rows): (Header, Vec<Row>) = serde_json::from_str(&text).map_err(StoreError::new)?;
        Ok(Contents { header, rows })
    }

    fn commit(&mut self, commit: &Commit) -> Result<(), StoreError> {
        let Contents { header, rows } = self.load()?;
        if header != commit.before && self.0.flaw != "takes any commit" {
            return Err(StoreError::overtaken());
        }
        let kept = rows.iter().filter(|row| commit.removed.iter().all(|key| key != row.key()));
        let rows: BTreeMap<&str, &Row> = kept.chain(&commit.written).map(|row| (row.key(), row)).collect();
        let text = serde_json::to_string(&(&commit.after, Vec::from_iter(rows.values()))).map_err(StoreError::new)?;
        *self.0.text.lock().unwrap() = Some(text);
        Ok(())
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        if self.1 != Access::Read {
            self.0.is_locked.store(false, Ordering::SeqCst);
        }
    }
}

#[test]
fn the_check_passes_sound_stores_and_says_what_another_lacks() {
    check_store(&MemoryStore::new()).unwrap();
    check_store(&SqliteStore::new(Sandbox::new(&[]).path("state.db"))).unwrap();
    check_store(&Document::default()).unwrap();
    for (flaw, expected) in [("no lock", "does not refuse a second run"), ("takes any commit", "an older header")] {
        assert_has(check_store(&Document { flaw, ..Document::default() }).unwrap_err().to_string(), &[expected]);
    }
}

#[tokio::test]
async fn the_engine_runs_on_it_and_guards_the_format() {
    let store = Document::default();
    let engine = World::default().engine(store.clone(), "node \"a\" {}\nnode \"b\" { input = node.a.id }");
    apply(&engine).await.unwrap();
    assert_eq!((actions(&engine).await.len(), engine.resources().await.unwrap().len()), (0, 2));
    store.text.lock().unwrap().iter_mut().for_each(|text| *text = text.replace("\"format\":3", "\"format\":9"));
    assert_has(engine.destroy().await.unwrap_err().to_string(), &["newer than this program"]);
}

#[tokio::test]
async fn any_program_reads_a_plain_output_without_the_key() {
    let store = Document::default();
    let text = "node \"a\" { token = \"hunter2\" }\noutput \"id\" { value = node.a.id }\n\
        output \"login\" { value = { user = \"u\", token = node.a.token } }";
    let key = || xcl::state::Key::new([1; 32]);
    apply(&World::default().engine(store.clone(), text).key(key())).await.unwrap();
    let stranger = Engine::new(Loader::new(Registry::new()), store);
    let outputs = stranger.outputs().await.unwrap();
    let shown: Vec<String> = outputs.iter().map(|(address, value)| format!("{address} = {value}")).collect();
    assert_eq!(shown, ["output.id = \"id1\"", "output.login = { token = (sensitive), user = \"u\" }"]);
    let token = |outputs: &[(xcl::Address, xcl::Value)]| {
        <String as xcl::FromValue>::from_value(&outputs[1].1.get("token").unwrap().reveal()).ok()
    };
    assert_eq!(token(&outputs), None);
    assert_eq!(token(&stranger.clone().key(key()).outputs().await.unwrap()).unwrap(), "hunter2");
    assert_eq!(problems(stranger.key(xcl::state::Key::new([2; 32])).outputs().await), [("state_key", 0)]);
}
