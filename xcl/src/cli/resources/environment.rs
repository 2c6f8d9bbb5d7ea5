//! `--env NAME`, which chooses an overlay and a state together.

use std::path::{Path, PathBuf};

use clap::ArgMatches;

use crate::Loader;

/// The name of an environment. It becomes part of two paths.
#[derive(Clone)]
pub(super) struct Environment(String);

impl Environment {
    pub fn parse(name: &str) -> Result<Environment, &'static str> {
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
            Err("the name of an environment has only letters, digits, `-` and `_`")
        } else if name.eq_ignore_ascii_case("state") {
            Err("that name would give the state that is used without --env")
        } else {
            Ok(Environment(name.to_owned()))
        }
    }

    pub fn state(&self) -> PathBuf {
        format!(".xcl/{}.db", self.0).into()
    }

    /// `env/NAME` or `env/NAME.xcl`, in the configuration's directory or else in the current one. If there is neither,
    /// the loader reports the first.
    fn overlay(&self, configuration: &Path) -> PathBuf {
        let directory = configuration.parent().filter(|_| configuration.is_file()).unwrap_or(configuration);
        let names = [self.0.clone(), format!("{}.xcl", self.0)].map(|name| Path::new("env").join(name));
        let mut candidates = names.iter().map(|name| directory.join(name)).chain(names.clone());
        candidates.find(|path| path.exists()).unwrap_or_else(|| directory.join(&names[0]))
    }
}

/// Gives a loader the overlay of the environment that the user names.
pub(in crate::cli) fn with_environment(loader: Loader, matches: &ArgMatches) -> Loader {
    let Ok(Some(environment)) = matches.try_get_one::<Environment>("env") else { return loader };
    let path = matches.subcommand().and_then(|(_, command)| command.try_get_one::<PathBuf>("path").ok()?);
    loader.overlay(environment.overlay(path.map_or(Path::new(""), PathBuf::as_path)))
}
