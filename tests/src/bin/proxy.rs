//! The ready-made command line for the types of the reverse proxy. `SAMPLE` in the environment picks the sample's.

fn main() -> Result<std::process::ExitCode, xcl::Error> {
    let mut registry = xcl_tests::proxy::registry()?;
    if std::env::var_os("SAMPLE").is_some() {
        registry = xcl::Registry::new();
        registry.settings::<xcl_tests::sample::Sample>()?;
    }
    Ok(xcl::cli::Cli::new(xcl::Loader::new(registry).env_prefix("PROXY")).run())
}
