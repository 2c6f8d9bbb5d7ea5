//! No secret is stored in the clear unless the program has asked for that.

use xcl_core::diagnostic::{Code, Problem};

use super::state::records::State;
use super::{Engine, Plan};

const GIVE_A_KEY: &str = "give a key in XCL_STATE_KEY, or with `Engine::key`; make one with: openssl rand -base64 32";

impl Engine {
    fn may_store_secrets(&self) -> bool {
        self.key.is_some() || self.is_unencrypted || self.store.is_in_memory()
    }

    /// Refuses a plan that would store a secret in the clear.
    pub(super) fn check_encryption(&self, plan: &Plan) -> Result<(), Problem> {
        let holders = match &plan.work.secret_holders[..] {
            _ if self.may_store_secrets() => return Ok(()),
            [] => return Ok(()),
            [only] => only.to_string(),
            [first, others @ ..] => format!("{first} and {} more", others.len()),
        };
        Err(Problem::new(Code::StateKey, format!("this plan would store a secret of {holders}, and no key is given"))
            .note(GIVE_A_KEY)
            .note("to store secrets in the clear, pass --no-encryption, or call `Engine::without_encryption`"))
    }

    /// The warning for secrets that an earlier run has stored in the clear, or that no plan could foresee.
    pub(super) fn clear_secrets_warning(&self, state: &State) -> Option<Problem> {
        let message = "the state holds secrets that are not encrypted, since no key is given";
        (!self.may_store_secrets() && state.has_secrets())
            .then(|| Problem::new(Code::StateKey, message).note(GIVE_A_KEY).warning())
    }
}
