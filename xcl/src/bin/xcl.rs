//! The `xcl` binary: the tools that need no Rust types.

fn main() -> std::process::ExitCode {
    xcl::cli::__standalone()
}
