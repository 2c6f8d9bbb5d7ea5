//! A plugin made with `xcl::plugin::serve`, with settings, nested blocks, a lookup and a function. It keeps each parcel
//! as a file. `DEPOT=second` serves a later version of it, and `DEPOT=unservable` what the protocol cannot express.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use xcl::{Block, Context, Entity, Lookup, Presence, Provider, ProviderError, Ref, Registry, Sensitive, Value};

#[derive(Clone, Entity)]
struct Depot {
    #[xcl(label)]
    name: String,
    directory: PathBuf,
    key: Option<Sensitive<String>>,
}

#[derive(Clone, Entity)]
struct Parcel {
    #[xcl(label)]
    name: String,
    depot: Ref<Depot>,
    #[xcl(validate = is_declared)]
    content: String,
    #[xcl(default = 3, validate = is_light)]
    weight: u8,
    keep_for: Option<Duration>,
    #[xcl(optional)]
    tags: BTreeSet<String>,
    extra: Option<Value>,
    sender: Option<Sender>,
    #[xcl(block)]
    stop: Vec<Stop>,
    #[xcl(block)]
    seal: BTreeMap<String, Seal>,
    #[xcl(computed)]
    path: String,
    #[xcl(computed, volatile)]
    size: usize,
}

#[derive(Clone, Block)]
struct Sender {
    city: String,
    #[xcl(default = "DE")]
    country: String,
    pin: Option<Sensitive<String>>,
}

#[derive(Clone, Block)]
struct Stop {
    #[xcl(replace)]
    city: String,
    #[xcl(computed)]
    code: String,
}

#[derive(Clone, Block)]
struct Seal {
    #[xcl(label)]
    name: String,
    #[xcl(computed)]
    text: String,
}

fn is_light(weight: &u8) -> Result<(), &'static str> {
    if *weight > 30 { Err("it is too heavy") } else { Ok(()) }
}

fn is_declared(content: &str) -> Result<(), &'static str> {
    if content.is_empty() { Err("it is empty") } else { Ok(()) }
}

impl Parcel {
    fn write(&mut self) -> Result<(), ProviderError> {
        self.size = self.content.len();
        self.stop.iter_mut().for_each(|stop| stop.code = stop.city.to_uppercase());
        self.seal.values_mut().for_each(|seal| seal.text = format!("sealed by {}", seal.name));
        Ok(std::fs::write(&self.path, &self.content)?)
    }
}

struct Parcels;

impl Provider for Parcels {
    type Entity = Parcel;

    async fn create(&self, cx: &Context, parcel: &mut Parcel) -> Result<(), ProviderError> {
        let depot = cx.resolve(&parcel.depot)?;
        match (parcel.content.as_str(), &depot.key) {
            ("refused", _) => return Err("the depot is closed".into()),
            ("panic", Some(key)) => panic!("the key {} is wrong", key.reveal()),
            _ => {}
        }
        parcel.path = depot.directory.join(&parcel.name).display().to_string();
        parcel.write()?;
        cx.warn("the depot closes at noon");
        if parcel.content == "half" { Err("the label fell off".into()) } else { Ok(()) }
    }

    async fn read(&self, _: &Context, parcel: &mut Parcel) -> Result<Presence, ProviderError> {
        let Ok(content) = std::fs::read_to_string(&parcel.path) else { return Ok(Presence::Gone) };
        parcel.content = content;
        Ok(Presence::Found)
    }

    async fn update(&self, _: &Context, _: &Parcel, new: &mut Parcel) -> Result<(), ProviderError> {
        new.write()
    }

    async fn destroy(&self, _: &Context, parcel: &Parcel) -> Result<(), ProviderError> {
        Ok(std::fs::remove_file(&parcel.path)?)
    }
}

#[derive(Clone, Entity)]
struct Stock {
    depot: Ref<Depot>,
    #[xcl(computed)]
    count: usize,
}

#[derive(Clone, Entity)]
struct Shelf {
    depot: Ref<Depot>,
    #[xcl(computed)]
    parcels: usize,
}

struct Shelves;

impl Lookup for Shelves {
    type Entity = Shelf;

    async fn read(&self, cx: &Context, shelf: &mut Shelf) -> Result<(), ProviderError> {
        shelf.parcels = cx.resolve(&shelf.depot)?.directory.read_dir()?.count();
        Ok(())
    }
}

#[derive(Clone, Entity)]
struct Note {
    kilos: u32,
}

#[derive(Clone, Entity)]
#[xcl(version = 2, upgrade = to_grams)]
struct SecondNote {
    grams: u32,
}

fn to_grams(_: u32, fields: &mut BTreeMap<String, Value>) -> Result<(), &'static str> {
    let kilos = fields.remove("kilos").and_then(|kilos| kilos.as_u64()).ok_or("it has no weight")?;
    fields.insert("grams".to_owned(), (kilos * 1000).into());
    Ok(())
}

#[derive(Clone, Entity)]
struct Unservable {
    parcel: Ref<Parcel>,
    #[xcl(rest)]
    others: BTreeMap<String, String>,
}

/// A provider that makes nothing.
struct Idle<T>(std::marker::PhantomData<T>);

impl<T: Entity> Provider for Idle<T> {
    type Entity = T;

    async fn create(&self, _: &Context, _: &mut T) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn update(&self, _: &Context, _: &T, _: &mut T) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn destroy(&self, _: &Context, _: &T) -> Result<(), ProviderError> {
        Ok(())
    }
}

fn idle<T>() -> Idle<T> {
    Idle(std::marker::PhantomData)
}

fn main() -> Result<ExitCode, xcl::Error> {
    let mut registry = Registry::new();
    registry.register::<Depot>("depot")?;
    registry.provide("parcel", Parcels)?;
    registry.lookup("shelf", Shelves)?;
    registry.function("postage", |grams: u32| grams / 100 + 1)?;
    match std::env::var("DEPOT").as_deref() {
        Ok("second") => registry.provide("note", idle::<SecondNote>())?,
        Ok("unservable") => registry.provide("odd", idle::<Unservable>())?,
        Ok("misnamed") => registry.provide("stock", idle::<Stock>())?,
        _ => registry.provide("note", idle::<Note>())?,
    }
    Ok(xcl::plugin::serve("depot", registry))
}
