//! Stands in for the work of a pipeline: a component that starts prints how it is wired.

use xcl::{Address, Config};

use crate::types::{Auth, Encoding, Input, Settings, Sink, Source, Transform};

/// Every component, each after those that it reads from.
pub fn all(config: &Config) -> Vec<&Address> {
    let sources = config.all::<Source>().map(|(address, _)| address);
    let transforms = config.all::<Transform>().map(|(address, _)| address);
    sources.chain(transforms).chain(config.all::<Sink>().map(|(address, _)| address)).collect()
}

pub fn apply_settings(config: &Config) -> Result<(), xcl::Error> {
    let Settings { region, log_level, api } = config.settings()?;
    let origin = config.origin("api.port").map(|origin| origin.to_string()).unwrap_or_default();
    println!("in {region}, logging at {log_level:?}, with the API on port {} ({origin})", api.port.0);
    Ok(())
}

pub fn start(config: &Config, address: &Address) -> Result<(), xcl::Error> {
    match config.get::<Source>(address) {
        Some(Source::File { include }) => println!("{address} follows {}", include.join(", ")),
        Some(Source::Syslog { port, .. }) => println!("{address} listens on port {}", port.0),
        None => {}
    }
    if let Some(Transform { name, inputs, plugin, options }) = config.get(address) {
        println!("the transform {name} runs {plugin} on {}", names(inputs));
        for (option, value) in options {
            println!("  with {option} = {value}");
        }
    }
    match config.get::<Sink>(address) {
        Some(sink) => start_sink(config, address, sink),
        None => Ok(()),
    }
}

fn start_sink(config: &Config, address: &Address, sink: &Sink) -> Result<(), xcl::Error> {
    match sink {
        Sink::Console { inputs } => println!("{address} prints {}", names(inputs)),
        Sink::Http { inputs, url, encoding, auth, batch, fallback } => {
            println!("{address} posts {} to {url} as {}", names(inputs), describe(encoding));
            println!("  {} events at a time, or every {:?}", batch.events, batch.timeout);
            match auth {
                Some(Auth::Basic { user, password }) => println!("  as {user}, with the password {password}"),
                Some(Auth::Bearer { token }) => println!("  with the token {token}"),
                None => {}
            }
            match fallback.as_ref().map(|fallback| config.resolve(fallback)).transpose()? {
                Some(Sink::Http { url, .. }) => println!("  or else to {url}"),
                Some(Sink::Console { .. }) => println!("  or else prints them"),
                None => {}
            }
        }
    }
    Ok(())
}

fn names(inputs: &[Input]) -> String {
    let names: Vec<String> = inputs.iter().map(Input::to_string).collect();
    if names.is_empty() { "only what other sinks hand it".to_owned() } else { names.join(" and ") }
}

fn describe(encoding: &Encoding) -> String {
    match encoding {
        Encoding::Text => "text".to_owned(),
        Encoding::Json => "JSON".to_owned(),
        Encoding::Csv { columns, delimiter } => format!("CSV ({})", columns.join(&delimiter.to_string())),
    }
}
