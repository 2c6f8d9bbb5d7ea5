//! The flags of a program's settings, for clap.

use std::fmt;
use std::marker::PhantomData;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use xcl_core::program::{Given, Input, Override};
use xcl_core::render::flags::{Flag, Takes, flags};

use crate::{Block, Loader};

const CONFIG: &str = "xcl --config";
const SET: &str = "xcl --set";

/// A flag for each of a program's settings that is marked `#[xcl(flag)]`, with `--config PATH` and `--set PATH=TEXT`.
///
/// Flatten it into a clap parser, and hand it to [`Loader::flags`]. Only a flag that the user has given counts, so no
/// default hides a value in a file.
///
/// ```
/// use clap::Parser;
///
/// #[derive(xcl::Block)]
/// struct Settings {
///     /// How many requests are served at once.
///     #[xcl(flag, short = 'w', default = 4)]
///     workers: u8,
/// }
///
/// #[derive(Parser)]
/// #[command(name = "proxy")]
/// struct Arguments {
///     #[command(flatten)]
///     flags: xcl::Flags<Settings>,
/// }
///
/// let arguments = Arguments::parse_from(["proxy", "-w", "9"]);
/// let files = xcl::MemoryFileSystem::new().with_file("proxy.xcl", "workers = 2");
/// let loader = xcl::Loader::default().file_system(files).env_prefix("PROXY").flags(&arguments.flags);
/// assert_eq!(loader.load_as::<Settings>("proxy.xcl")?.workers, 9);
/// # Ok::<(), xcl::Error>(())
/// ```
pub struct Flags<T> {
    config: Option<PathBuf>,
    overrides: Vec<Override>,
    settings: PhantomData<fn() -> T>,
}

impl<T: Block> Flags<T> {
    /// Makes help show this prefix for the names in the environment, or with `None` no such names.
    ///
    /// Help is printed before there is a loader, so by default it takes the command's name for the prefix. For any
    /// other, write `#[command(mut_args = xcl::Flags::<Settings>::env_in_help(Some("APP")))]` on the parser.
    pub fn env_in_help(prefix: Option<&str>) -> impl FnMut(Arg) -> Arg {
        let flags = flags(T::__XCL_STRUCT);
        move |argument| match flags.iter().find(|flag| *argument.get_id() == id(&flag.long)) {
            Some(flag) => with_help(argument, flag, prefix),
            None => argument,
        }
    }
}

impl Loader {
    /// Adds the flags that the user has given, which outrank the environment. `--config` takes the place of the path
    /// or the search that is loaded.
    pub fn flags<T>(mut self, flags: &Flags<T>) -> Self {
        self.inputs.sets.extend(flags.overrides.iter().cloned());
        self.chosen_path = flags.config.clone().or(self.chosen_path);
        self
    }
}

/// The id of an argument, which no field of the program's own parser can have.
fn id(long: &str) -> String {
    format!("xcl --{long}")
}

fn with_help(argument: Arg, flag: &Flag, env_prefix: Option<&str>) -> Arg {
    let [short, long] = [false, true].map(|is_long| flag.help(env_prefix, is_long));
    // Any long help makes clap spread all of `--help` over several lines for each flag.
    if long == short { argument.help(short) } else { argument.help(short).long_help(long) }
}

fn add_flag(command: Command, flag: &Flag) -> Command {
    let argument = Arg::new(id(&flag.long)).long(&flag.long).short(flag.short).hide(flag.is_deprecated);
    let argument = with_help(argument, flag, Some(command.get_name()));
    let with_value = |argument: Arg| argument.value_name(flag.value_name).allow_negative_numbers(true);
    match flag.takes {
        Takes::Text => command.arg(with_value(argument)),
        Takes::Elements | Takes::Entries => command.arg(with_value(argument).action(ArgAction::Append)),
        Takes::SecretFile => command.arg(with_value(argument).value_parser(value_parser!(PathBuf))),
        Takes::Switch => {
            let negated = format!("no-{}", flag.long);
            let off = Arg::new(id(&negated)).long(negated).help(format!("The opposite of --{}", flag.long));
            let off = off.action(ArgAction::SetTrue).overrides_with(id(&flag.long)).hide(flag.is_deprecated);
            command.arg(argument.action(ArgAction::SetTrue)).arg(off)
        }
    }
}

fn add_flags(command: Command, flags: &[Flag]) -> Command {
    let config = Arg::new(CONFIG).long("config").value_name("PATH").value_parser(value_parser!(PathBuf));
    let set = Arg::new(SET).long("set").value_name("PATH=TEXT").action(ArgAction::Append);
    flags
        .iter()
        .fold(command, add_flag)
        .arg(config.help("Read this configuration in place of the usual one"))
        .arg(set.help("Override any setting by its path in the configuration [may be repeated]"))
}

fn texts<'a>(matches: &'a ArgMatches, id: &str) -> impl Iterator<Item = &'a String> + use<'a> {
    matches.get_many::<String>(id).into_iter().flatten()
}

fn text(text: &str) -> Given {
    Given::Whole(Input::Text(text.to_owned()))
}

/// Splits `name=text`. The error does not quote the argument, which may be a secret.
fn split<'a>(argument: &'a str, long: &str, form: &str) -> Result<(&'a str, &'a str), clap::Error> {
    argument.split_once('=').ok_or_else(|| clap::Error::raw(ErrorKind::InvalidValue, format!("--{long} takes {form}")))
}

/// What the user has given for one flag.
fn overrides_of(flag: &Flag, matches: &ArgMatches) -> Result<Vec<Override>, clap::Error> {
    let (own, negated) = (id(&flag.long), format!("no-{}", flag.long));
    let set = |long: &str, given| Override { path: flag.path.clone(), given, flag: Some(format!("--{long}")) };
    let given = match flag.takes {
        Takes::Text => texts(matches, &own).next().map(|given| text(given)),
        Takes::Elements => matches.contains_id(&own).then(|| Given::Elements(texts(matches, &own).cloned().collect())),
        Takes::SecretFile => matches.get_one::<PathBuf>(&own).cloned().map(Given::File),
        Takes::Switch if matches.get_flag(&id(&negated)) => return Ok(vec![set(&negated, text("false"))]),
        Takes::Switch => matches.get_flag(&own).then(|| text("true")),
        Takes::Entries => {
            let entry = |argument: &String| {
                let (key, value) = split(argument, &flag.long, "KEY=VALUE")?;
                Ok(Override { path: flag.path_of_key(key), ..set(&flag.long, text(value)) })
            };
            return texts(matches, &own).map(entry).collect();
        }
    };
    Ok(given.map(|given| set(&flag.long, given)).into_iter().collect())
}

fn overrides(flags: &[Flag], matches: &ArgMatches) -> Result<Vec<Override>, clap::Error> {
    let mut overrides = Vec::new();
    for flag in flags {
        overrides.extend(overrides_of(flag, matches)?);
    }
    for argument in texts(matches, SET) {
        let (path, value) = split(argument, "set", "PATH=TEXT")?;
        overrides.push(Override { path: path.to_owned(), given: text(value), flag: Some("--set".to_owned()) });
    }
    Ok(overrides)
}

impl<T: Block> FromArgMatches for Flags<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Flags::default();
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.overrides.extend(overrides(&flags(T::__XCL_STRUCT), matches)?);
        self.config = matches.get_one::<PathBuf>(CONFIG).cloned().or(self.config.take());
        Ok(())
    }
}

impl<T: Block> Args for Flags<T> {
    fn augment_args(command: Command) -> Command {
        add_flags(command, &flags(T::__XCL_STRUCT))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

/// No flag is given.
impl<T> Default for Flags<T> {
    fn default() -> Self {
        Flags { config: None, overrides: Vec::new(), settings: PhantomData }
    }
}

impl<T> Clone for Flags<T> {
    fn clone(&self) -> Self {
        Flags { config: self.config.clone(), overrides: self.overrides.clone(), settings: PhantomData }
    }
}

/// Leaves out the values, which may be secrets.
impl<T> fmt::Debug for Flags<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let given: Vec<&str> = self.overrides.iter().filter_map(|given| given.flag.as_deref()).collect();
        f.debug_struct("Flags").field("config", &self.config).field("given", &given).finish()
    }
}
