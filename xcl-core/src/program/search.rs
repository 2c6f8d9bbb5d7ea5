//! The places in which a program's configuration is looked for.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::base::format::DATA_EXTENSIONS;
use crate::diagnostic::{Code, Problem};
use crate::host::{Host, cause, under_home};

/// The directory beside a program's file whose files are merged over it.
const DROP_INS: &str = "conf.d";

/// Where a configuration is looked for. It stands wherever a path does.
///
/// Each file that is found is merged over those before it. To find none is no error, so a first run has its defaults
/// and its environment. A path converts into a `Search` for just that file or directory, which must exist.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Search(Kind);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Kind {
    Exact(PathBuf),
    App { name: String, has_project: bool },
    Paths(Vec<PathBuf>),
}

/// One place of a search, with what is there.
pub struct Place {
    /// The path that was looked at. Braces hold alternatives.
    pub pattern: PathBuf,
    /// What exists of it.
    pub found: Vec<PathBuf>,
    pub(super) role: Role,
    /// Why it could not be looked at.
    pub(super) problem: Option<Problem>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The one file of the system or of the user.
    File,
    DropIns,
    /// The one file of a checkout, which is not trusted.
    Project,
    /// A file or a directory that the program names.
    Named,
}

impl<P: AsRef<Path>> From<P> for Search {
    fn from(path: P) -> Search {
        Search(Kind::Exact(path.as_ref().to_owned()))
    }
}

impl From<&Search> for Search {
    fn from(search: &Search) -> Search {
        search.clone()
    }
}

impl Search {
    /// The system's place and then the user's: `NAME/config.EXT` or `NAME/NAME.EXT`, each followed by the files of its
    /// `conf.d`.
    ///
    /// They lie in `XDG_CONFIG_DIRS` (`/etc/xdg`) and `XDG_CONFIG_HOME` (`~/.config`), on macOS too. On Windows they lie
    /// in `%PROGRAMDATA%` and `%APPDATA%`.
    pub fn app(name: impl Into<String>) -> Search {
        Search(Kind::App { name: name.into(), has_project: false })
    }

    /// Adds to the places of [`app`](Self::app) the nearest `NAME.EXT` or `.NAME.EXT`, from the working directory
    /// upwards. Any other search has no name to look for, and stays as it is.
    ///
    /// A checkout is not trusted, so that file reads no environment and no file outside its own directory.
    pub fn project(mut self) -> Search {
        if let Kind::App { has_project, .. } = &mut self.0 {
            *has_project = true;
        }
        self
    }

    /// The program's own files or directories, of which a later one wins. A path may start with `~/`.
    pub fn paths(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Search {
        Search(Kind::Paths(paths.into_iter().map(Into::into).collect()))
    }
}

/// The path, if a search was made of one.
pub fn exact_path(search: &Search) -> Option<&Path> {
    if let Kind::Exact(path) = &search.0 { Some(path) } else { None }
}

/// Looks at the places of a search, from the lowest rank to the highest.
pub fn places(search: &Search, host: &Host) -> Vec<Place> {
    match &search.0 {
        Kind::Exact(path) => vec![Place::at(host, path.clone(), Role::Named)],
        Kind::Paths(paths) => {
            paths.iter().filter_map(|path| at_home(host, path)).map(|path| Place::at(host, path, Role::Named)).collect()
        }
        Kind::App { name, has_project } => {
            let mut places = Vec::new();
            for directory in system_directories(host).into_iter().chain(user_directory(host)) {
                places.push(Place::of_app(host, &directory, name));
                places.push(Place::at(host, directory.join(name).join(DROP_INS), Role::DropIns));
            }
            if *has_project {
                places.extend(project_places(host, name));
            }
            places
        }
    }
}

/// The file or the directory that an edit changes, which need not exist: for a search, the user's.
pub fn editable_path(search: &Search, host: &Host) -> Result<PathBuf, Problem> {
    let path = match &search.0 {
        Kind::Exact(path) => Some(path.clone()),
        Kind::Paths(paths) => paths.last().and_then(|path| at_home(host, path)),
        Kind::App { name, .. } => match user_directory(host) {
            Some(directory) => {
                let new = directory.join(name).join(if cfg!(feature = "toml") { "config.toml" } else { "config.xcl" });
                Some(Place::of_app(host, &directory, name).only_file()?.map_or(new, Path::to_owned))
            }
            None => None,
        },
    };
    path.ok_or_else(|| Problem::new(Code::Io, "there is no file of the user's, since the home directory is not known"))
}

/// A path with the home directory in place of its `~`; `None` if that is not known.
fn at_home(host: &Host, path: &Path) -> Option<PathBuf> {
    match path.to_str().and_then(under_home) {
        Some(rest) => Some(Path::new(&host.home().ok()?).join(rest)),
        None => Some(path.to_owned()),
    }
}

/// The absolute paths in a variable of the environment. XDG says to pass over any other.
fn paths_in(host: &Host, variable: &str) -> Vec<PathBuf> {
    let value = host.environment.get(variable).unwrap_or_default();
    std::env::split_paths(&value).filter(|path| path.is_absolute()).collect()
}

/// From the lowest rank to the highest.
fn system_directories(host: &Host) -> Vec<PathBuf> {
    let mut directories = paths_in(host, if cfg!(windows) { "PROGRAMDATA" } else { "XDG_CONFIG_DIRS" });
    if directories.is_empty() && !cfg!(windows) {
        directories.push("/etc/xdg".into());
    }
    directories.reverse();
    directories
}

fn user_directory(host: &Host) -> Option<PathBuf> {
    let named = host.environment.get(if cfg!(windows) { "APPDATA" } else { "XDG_CONFIG_HOME" }).map(PathBuf::from);
    named.filter(|path| path.is_absolute()).or_else(|| Some(Path::new(&host.home().ok()?).join(".config")))
}

/// The working directory and those above it, up to the first that has a file of the program's.
fn project_places(host: &Host, name: &str) -> Vec<Place> {
    let mut places = Vec::new();
    for directory in host.files.canonicalize(Path::new(".")).iter().flat_map(|start| start.ancestors()) {
        places.push(Place::one_of(host, directory, [name, &format!(".{name}")], Role::Project));
        if places.last().is_some_and(|place| !place.found.is_empty()) {
            break;
        }
    }
    places.reverse();
    places
}

impl Place {
    fn at(host: &Host, path: PathBuf, role: Role) -> Place {
        let mut place = Place { pattern: path.clone(), found: Vec::new(), role, problem: None };
        place.look(host, path);
        place
    }

    fn of_app(host: &Host, directory: &Path, name: &str) -> Place {
        Place::one_of(host, &directory.join(name), ["config", name], Role::File)
    }

    /// A file of any format is found, so that one which this program cannot read is an error that names the feature.
    fn one_of(host: &Host, directory: &Path, stems: [&str; 2], role: Role) -> Place {
        let extensions = || {
            [("xcl", true)]
                .into_iter()
                .chain(DATA_EXTENSIONS.map(|(name, format)| (name, format.why_left_out().is_none())))
        };
        let readable: Vec<&str> = extensions().filter(|(_, is_readable)| *is_readable).map(|(name, _)| name).collect();
        let readable = if readable.len() == 1 { readable.concat() } else { format!("{{{}}}", readable.join(",")) };
        let pattern = directory.join(format!("{{{}}}.{readable}", stems.join(",")));
        let mut place = Place { pattern, found: Vec::new(), role, problem: None };
        for stem in stems {
            extensions().for_each(|(extension, _)| place.look(host, directory.join(format!("{stem}.{extension}"))));
        }
        place
    }

    fn look(&mut self, host: &Host, path: PathBuf) {
        match host.files.canonicalize(&path) {
            Ok(_) if self.found.contains(&path) => {}
            Ok(_) => self.found.push(path),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            // A service often has the home directory of the user who has started it, and may not enter that.
            Err(error) => {
                let message = format!("cannot look for {}: {}", self.pattern.display(), cause(&error));
                self.problem = Some(Problem::new(Code::Io, message).warning());
            }
        }
    }

    /// What is there. It is an error if that is more than one file.
    pub(super) fn only_file(&self) -> Result<Option<&Path>, Problem> {
        match &self.found[..] {
            [first, second, ..] => {
                let message =
                    format!("both {} and {} exist, and only one can be read", first.display(), second.display());
                Err(Problem::new(Code::Io, message).note("remove or rename one of the two"))
            }
            found => Ok(found.first().map(PathBuf::as_path)),
        }
    }
}
