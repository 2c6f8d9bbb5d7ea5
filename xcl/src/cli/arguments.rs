//! The commands and their options. The doc comments are the help.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::usage::Assignment;

const GETTING_STARTED: &str = "\
Getting started:
  docs                     see which blocks this program understands
  new TYPE > main.xcl      start a configuration
  validate .               find every mistake in it
  show .                   see its values

Exit status: 0 for success, 1 for problems, 2 for wrong usage.";

const STANDALONE: &str = "\
Examples:
  xcl fmt --check .
  xcl get vault.hcl listener.tcp.address
  xcl set vault.hcl ui true
  xcl validate --schema schema.json config     (a program's `schema` command writes the file)

Exit status: 0 for success, 1 for problems, 2 for wrong usage.";

/// Check, inspect and change this program's configuration.
#[derive(Parser)]
#[command(arg_required_else_help = true, after_help = GETTING_STARTED)]
pub(super) struct Embedded {
    #[command(subcommand)]
    pub command: EmbeddedCommand,
    #[command(flatten)]
    pub common: Common,
}

/// Format HCL, read and edit it by key, and check xcl configuration against a program's schema.
#[derive(Parser)]
#[command(name = "xcl", version, arg_required_else_help = true, after_help = STANDALONE)]
pub(super) struct Standalone {
    #[command(subcommand)]
    pub command: StandaloneCommand,
    #[command(flatten)]
    pub common: Common,
    /// The JSON that a program's `schema` command wrote; without it only variables, outputs and modules are known
    #[arg(long, global = true, value_name = "FILE")]
    pub schema: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct Common {
    /// Set a variable; a whole number, true and false are typed, and all else is text
    #[arg(long = "var", global = true, value_name = "NAME=VALUE", value_parser = Assignment::variable, help_heading = "Variables")]
    pub variables: Vec<Assignment>,
    /// Read variables from a file, which outranks the .vars files beside the configuration
    #[arg(long = "var-file", global = true, value_name = "FILE", help_heading = "Variables")]
    pub variable_files: Vec<PathBuf>,
    /// Merge a file or a directory over the configuration; a later one wins
    #[arg(long = "overlay", global = true, value_name = "PATH", help_heading = "Layers")]
    pub overlays: Vec<PathBuf>,
    /// Override a setting or an attribute, such as api.port=9000; it outranks the files and the environment
    #[arg(long = "set", global = true, value_name = "PATH=TEXT", value_parser = Assignment::path, help_heading = "Layers")]
    pub sets: Vec<Assignment>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub(super) enum EmbeddedCommand {
    #[command(flatten)]
    Setting(Setting),
    #[command(flatten)]
    Tool(Tool),
    /// Print the program's types as JSON, for tools that do not have them
    Schema {
        /// Who reads the result
        #[arg(long, value_enum, default_value = "xcl")]
        format: SchemaFormat,
    },
    #[command(flatten)]
    Anywhere(Anywhere),
}

#[derive(Subcommand)]
pub(super) enum StandaloneCommand {
    #[command(flatten)]
    Plain(Plain),
    #[command(flatten)]
    Tool(Tool),
    #[command(flatten)]
    Anywhere(Anywhere),
}

#[derive(Subcommand)]
pub(super) enum Setting {
    /// Print the value that a setting or an attribute has after all layers, with secrets hidden
    Get {
        /// Such as api.port; without it, the whole configuration
        key: Option<String>,
        #[command(flatten)]
        place: ConfigOption,
    },
    /// Write a value into your configuration, and leave every other byte as it is
    Set {
        /// Such as api.port
        key: String,
        /// Text that is read by the key's type; a list is a,b or '["a", "b"]'
        #[arg(allow_negative_numbers = true)]
        value: String,
        #[command(flatten)]
        place: ConfigOption,
    },
    /// Take a value out of your configuration, so that a lower layer or the default holds
    Unset {
        /// Such as api.port
        key: String,
        #[command(flatten)]
        place: ConfigOption,
    },
    /// List the places where configuration is looked for; a later one wins
    Path {
        #[command(flatten)]
        place: ConfigOption,
    },
}

impl Setting {
    pub fn config(&self) -> Option<&PathBuf> {
        let (Setting::Get { place, .. }
        | Setting::Set { place, .. }
        | Setting::Unset { place, .. }
        | Setting::Path { place }) = self;
        place.config.as_ref()
    }
}

#[derive(Args)]
pub(super) struct ConfigOption {
    /// The file, or the directory of .xcl files, to use
    #[arg(long, value_name = "PATH")]
    pub config: Option<PathBuf>,
}

#[derive(Subcommand)]
pub(super) enum Tool {
    /// Report every mistake in a configuration, without calling a provider or opening state
    Validate {
        /// A directory of .xcl files, or one file
        path: Option<PathBuf>,
        /// First repair, in the files, the mistakes that have one plain fix
        #[arg(long)]
        fix: bool,
    },
    /// Print the evaluated configuration, with secrets hidden
    Show {
        /// A directory of .xcl files, or one file
        path: Option<PathBuf>,
        /// Only this entity, output or variable, such as app.web
        address: Option<String>,
        /// List each value with where it was given
        #[arg(long)]
        origins: bool,
    },
    /// Evaluate one expression in a configuration's scope
    Eval {
        /// A directory of .xcl files, or one file
        path: Option<PathBuf>,
        /// Such as 'upper(app.web.image)'
        #[arg(allow_hyphen_values = true)]
        expression: Option<String>,
    },
    /// Print what refers to what, as DOT or Mermaid
    Graph {
        /// A directory of .xcl files, or one file
        path: Option<PathBuf>,
        /// The language of the drawing
        #[arg(long, value_enum, default_value = "dot")]
        format: GraphFormat,
    },
    /// Print a Markdown reference of every type and function
    Docs,
    /// Print a commented block to start from
    New {
        /// Such as app or database.postgres, or settings for a file of settings
        #[arg(value_name = "TYPE")]
        name: String,
        /// The format of the file that it is for
        #[arg(long, value_enum, default_value = "hcl")]
        format: FileFormat,
    },
    /// Write a file in another format, with the same values
    #[cfg(any(feature = "toml", feature = "yaml", feature = "json"))]
    Convert {
        /// An HCL, TOML, YAML or JSON file
        from: PathBuf,
        /// A file that does not exist yet; its extension names the format
        to: PathBuf,
    },
    /// Serve an editor with the Language Server Protocol, on standard input and output
    Lsp {
        /// Changes nothing; some editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
        /// Changes nothing, since the server ends when the editor's end of its input closes
        #[arg(long = "clientProcessId", hide = true)]
        client_process_id: Option<u32>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum GraphFormat {
    Dot,
    Mermaid,
}

#[derive(Subcommand)]
pub(super) enum Anywhere {
    /// Rewrite .xcl, .vars and .hcl files in the canonical style, and list those that change
    Fmt {
        /// Change nothing, and fail if a file would change
        #[arg(long)]
        check: bool,
        /// Files, or directories to search
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub(super) enum Plain {
    /// Print the value at a key of a plain HCL file: a scalar bare, and anything else as JSON
    Get {
        #[command(flatten)]
        file: PlainFile,
        /// Such as listener.tcp.address or 'path."secret/*".policy'; without it, the whole file
        key: Option<String>,
    },
    /// Set an attribute in a plain HCL file, and leave every other byte as it is
    Set {
        #[command(flatten)]
        file: PlainFile,
        /// Such as listener.tcp.address
        key: String,
        /// JSON, such as 8200, true or '["a"]'; anything else is text
        #[arg(allow_negative_numbers = true)]
        value: String,
        /// Take the value as text even if it is JSON
        #[arg(long)]
        string: bool,
        /// Write the value as it is, as an HCL expression such as var.west; implies --keep-expressions
        #[arg(long, conflicts_with = "string")]
        expression: bool,
    },
    /// Remove an attribute from a plain HCL file
    Remove {
        #[command(flatten)]
        file: PlainFile,
        /// Such as listener.tcp.address
        key: String,
    },
}

#[derive(Args)]
pub(super) struct PlainFile {
    /// The HCL file
    pub file: PathBuf,
    /// Read the blocks of this type as lists, addressed as listener.tcp[1].address
    #[arg(long = "list", value_name = "TYPE", value_delimiter = ',')]
    pub lists: Vec<String>,
    /// Keep ${…} placeholders, references and calls as their text
    #[arg(long)]
    pub keep_expressions: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum FileFormat {
    Hcl,
    Toml,
    Yaml,
    Json,
}

impl From<FileFormat> for crate::Format {
    fn from(format: FileFormat) -> Self {
        match format {
            FileFormat::Hcl => Self::Hcl,
            FileFormat::Toml => Self::Toml,
            FileFormat::Yaml => Self::Yaml,
            FileFormat::Json => Self::Json,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum SchemaFormat {
    /// For the --schema option of the xcl binary
    Xcl,
    /// For editors, which complete and check TOML, YAML and JSON with it
    #[cfg(any(feature = "toml", feature = "yaml", feature = "json"))]
    JsonSchema,
}
