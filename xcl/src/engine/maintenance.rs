//! What an engine does with state alone: reading, editing, copying and encrypting it.

use xcl_core::diagnostic::Problem;
use xcl_core::program::{Move, Selector};
use xcl_core::schema::Sort;

use super::paths::Paths;
use super::state::key::{Sealer, Unopened};
use super::state::record::Record;
use super::state::records::State;
use super::state::session::Session;
use super::state::store::Access;
use super::state::{Key, SavedResource, backup};
use super::{Engine, edits, groups, saved};
use crate::{Address, Code, Config, Error, Value};

impl Engine {
    /// The entities and outputs of the last apply, from state. It needs no lock.
    pub async fn config(&self) -> Result<Config, Error> {
        let mut state = self.with_session(Access::Read, async |session| session.load().await).await?;
        saved::upgrade(&self.loader.registry, &mut state)?;
        let paths = Paths::remembered(&self.loader, &state).unwrap_or_else(|| Paths::unknown(&self.loader));
        saved::config(&self.loader.registry, &paths, &state, Vec::new())
    }

    /// The outputs of the last apply, those of modules too. It needs neither the lock nor the types, so any program can
    /// read another's.
    ///
    /// Without the [key](Self::key), each encrypted part is a sensitive value that converts to no type.
    pub async fn outputs(&self) -> Result<Vec<(Address, Value)>, Error> {
        self.outputs_opening(|_| self.key.is_some()).await
    }

    /// `is_opened` says of an output's address whether its secrets must be decrypted.
    pub(crate) async fn outputs_opening(
        &self,
        is_opened: impl Fn(&str) -> bool,
    ) -> Result<Vec<(Address, Value)>, Error> {
        let read = async |session: &mut Session| {
            let contents = session.contents().await?;
            contents.verify()?;
            let (format, mut outputs) = (contents.header.format, Vec::new());
            for row in &contents.rows {
                let record = Record::from_row(row, format, &Unopened)?;
                if self.loader.registry.schema.sort_of(&record.address) == Some(Sort::Output) {
                    let sealer = Sealer::for_row(row, format, self.key.as_ref());
                    outputs.push(if is_opened(row.key()) { Record::from_row(row, format, &sealer)? } else { record });
                }
            }
            outputs.sort_by_key(|record| record.position);
            Ok(outputs.into_iter().map(|record| (record.address, record.value)).collect())
        };
        self.with_session(Access::Read, read).await
    }

    /// The resources in state, also those whose type is no longer registered. It needs no lock.
    pub async fn resources(&self) -> Result<Vec<SavedResource>, Error> {
        let state = self.with_session(Access::Read, async |session| session.load().await).await?;
        let records = state.with_old_records().into_iter();
        Ok(records
            .filter_map(|record| {
                Some(SavedResource { address: record.address.clone(), status: record.status?, old: record.old })
            })
            .collect())
    }

    /// Removes a resource, all the instances of a block, or all that a module holds from state without destroying it.
    /// An address such as `app.web (old 1)` removes only that [old resource](SavedResource::is_old).
    pub async fn forget(&self, address: &str) -> Result<(), Error> {
        self.edit(|state| {
            if state.get(address).is_some_and(|record| record.old.is_some()) {
                state.remove(address);
            } else {
                edits::forget(state, &select(state, address)?.1);
            }
            groups::sweep(state);
            Ok(())
        })
        .await
    }

    /// Gives an entity, all the instances of a block, or a module with all that it holds another address in state.
    /// Each saved [`Ref`](crate::Ref) to it follows.
    pub async fn rename(&self, from: &str, to: &str) -> Result<(), Error> {
        let schema = &self.loader.registry.schema;
        self.edit(|state| {
            let (selector, addresses) = select(state, from)?;
            let rule = Selector::parse(to).map(|to| Move::between(schema, selector, to));
            let mut moves = Vec::new();
            for old in addresses {
                // A type that is no longer registered may move to the name that it has now.
                let fits = |new: &Address| schema.sort_of(&old).is_none_or(|sort| schema.sort_of(new) == Some(sort));
                let Some(new) = rule.as_ref().and_then(|rule| rule.apply(&old)).filter(fits) else {
                    let why = "that is not an address of the same type";
                    return Err(Problem::new(Code::State, format!("cannot move {old} to {to}: {why}")));
                };
                moves.push((old, new));
            }
            edits::rename(state, &moves).map_err(|(_, problem)| problem)
        })
        .await
    }

    /// The whole state as JSON, with ciphertexts as they are. It needs neither the lock nor the key.
    ///
    /// Secrets that state holds in the clear are in the clear here too.
    pub async fn pull(&self) -> Result<String, Error> {
        self.with_session(Access::Read, async |session| backup::to_json(session.contents().await?)).await
    }

    /// Puts what [`pull`](Self::pull) gave into this store, in one commit. It refuses if the store holds a newer or an
    /// unrelated state, or a resource that would be forgotten.
    pub async fn push(&self, json: &str) -> Result<(), Error> {
        self.overwrite(json, backup::check_succession).await
    }

    /// Like [`push`](Self::push), whatever the store holds, damaged rows too.
    pub async fn force_push(&self, json: &str) -> Result<(), Error> {
        self.overwrite(json, |_, _| Ok(())).await
    }

    /// Encrypts every secret in state under another key, in one commit. Later runs need that key.
    pub async fn rekey(&self, new: Key) -> Result<(), Error> {
        self.with_session(Access::Lock, async |session| {
            let mut state = session.load().await?;
            state.rewrite_all();
            session.key = Some(new);
            session.commit(&mut state).await
        })
        .await
    }

    async fn overwrite(&self, json: &str, check: backup::Check) -> Result<(), Error> {
        let pushed = backup::from_json(json, self.key.as_ref()).map_err(Problem::into_error)?;
        self.with_session(Access::Create, async |session| {
            let stored = session.contents().await?;
            check(&stored, &pushed)?;
            session.write(backup::overwrite(stored, pushed)).await
        })
        .await
    }

    async fn edit(&self, edit: impl FnOnce(&mut State) -> Result<(), Problem>) -> Result<(), Error> {
        self.with_session(Access::Lock, async |session| {
            let mut state = session.load().await?;
            edit(&mut state)?;
            session.commit(&mut state).await
        })
        .await
    }

    async fn with_session<T>(
        &self,
        access: Access,
        work: impl AsyncFnOnce(&mut Session) -> Result<T, Problem>,
    ) -> Result<T, Error> {
        let mut session = self.open(access).await?;
        let result = work(&mut session).await;
        session.close().await;
        result.map_err(Problem::into_error)
    }
}

/// The records that an address names. It is an error if there are none.
fn select(state: &State, address: &str) -> Result<(Selector, Vec<Address>), Problem> {
    if let Some(selector) = Selector::parse(address) {
        let records = state.records().into_iter().filter(|record| !record.is_group());
        let found: Vec<Address> =
            records.map(|record| record.address.clone()).filter(|own| selector.contains(own)).collect();
        if !found.is_empty() {
            return Ok((selector, found));
        }
    }
    let known: Vec<String> = state.resources().iter().map(|record| record.address.to_string()).collect();
    let near = xcl_core::nearest(address, known.iter().map(String::as_str));
    Err(Problem::new(Code::NotFound, format!("the state holds no resource `{address}`")).suggest(near))
}
