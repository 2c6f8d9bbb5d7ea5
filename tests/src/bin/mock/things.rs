//! What the mock plugin answers. A thing is a file, and its `mode` says how the plugin misbehaves.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rmpv::Value;

use crate::messages::*;

const PRIVATE: &[u8] = b"kept for the plugin";
static DIRECTORY: OnceLock<PathBuf> = OnceLock::new();

fn unpack(value: &Option<DynamicValue>) -> Value {
    value.as_ref().map_or(Value::Nil, |value| rmpv::decode::read_value(&mut &value.msgpack[..]).unwrap())
}

fn pack(value: &Value) -> Option<DynamicValue> {
    let mut msgpack = Vec::new();
    rmpv::encode::write_value(&mut msgpack, value).unwrap();
    Some(DynamicValue { msgpack, json: Vec::new() })
}

fn set(object: &mut Value, key: &str, value: impl Into<Value>) {
    let Value::Map(entries) = object else { return };
    let value = value.into();
    entries.iter_mut().filter(|(name, _)| name.as_str() == Some(key)).for_each(|(_, old)| *old = value.clone());
}

fn unknown() -> Value {
    Value::Ext(0, vec![0])
}

/// Changes each `id`, at any depth but inside `meta`.
fn each_id(value: &mut Value, change: &impl Fn(&mut Value)) {
    match value {
        Value::Map(entries) => entries.iter_mut().for_each(|(key, part)| match key.as_str() {
            Some("id") => change(part),
            Some("meta") => {}
            _ => each_id(part, change),
        }),
        Value::Array(elements) => elements.iter_mut().for_each(|element| each_id(element, change)),
        _ => {}
    }
}

fn file(thing: &Value) -> PathBuf {
    DIRECTORY.get().unwrap().join(format!("{}.thing", thing["name"].as_str().unwrap()))
}

fn say(severity: i32, attribute: &str, summary: impl Into<String>) -> Diagnostic {
    let steps = attribute
        .split_terminator('.')
        .map(|step| Step { name: step.parse::<i64>().is_err().then(|| step.to_owned()), index: step.parse().ok() });
    Diagnostic { severity, summary: summary.into(), attribute: Some(AttributePath { steps: steps.collect() }) }
}

pub fn configure(request: ConfigureRequest) -> Diagnostics {
    let settings = unpack(&request.config);
    DIRECTORY.set(settings["directory"].as_str().unwrap_or(".").into()).unwrap();
    let refusal = format!("{} is no directory; the password was {}", settings["directory"], settings["password"]);
    Diagnostics {
        diagnostics: Vec::from_iter((!DIRECTORY.get().unwrap().is_dir()).then(|| say(1, "directory", refusal))),
    }
}

pub fn validate(request: ValidateRequest) -> Diagnostics {
    let diagnostics = match unpack(&request.config)["mode"].as_str() {
        Some("invalid") => vec![say(1, "name", "the name is taken"), say(1, "list.1.value", "the value is bad")],
        Some("doubtful") => vec![say(2, "name", "the name is ugly")],
        _ => Vec::new(),
    };
    Diagnostics { diagnostics }
}

pub fn upgrade(request: UpgradeRequest) -> StateResponse {
    let json = String::from_utf8(request.state.unwrap().json).unwrap().replace(r#""size":"#, r#""bytes":"#);
    StateResponse { state: Some(DynamicValue { msgpack: Vec::new(), json: json.into() }), diagnostics: Vec::new() }
}

pub fn read(request: ReadRequest) -> ReadResponse {
    let thing = unpack(&request.state);
    ReadResponse {
        state: pack(if file(&thing).exists() { &thing } else { &Value::Nil }),
        diagnostics: Vec::new(),
        private: request.private,
    }
}

pub fn import(request: ImportRequest) -> ImportResponse {
    let state = pack(&Value::Map(vec![
        ("name".into(), request.id.into()),
        ("id".into(), "imported".into()),
        ("size".into(), 1.into()),
        ("group".into(), Value::Map(vec![("id".into(), "g".into())])),
    ]));
    ImportResponse {
        resources: vec![Imported { type_name: request.type_name, state, private: PRIVATE.into() }],
        diagnostics: Vec::new(),
    }
}

/// It trusts the proposed state, and only fills in what that lacks.
pub fn plan(request: PlanRequest) -> PlanResponse {
    let (prior, mut thing) = (unpack(&request.prior), unpack(&request.proposed));
    each_id(&mut thing, &|id| *id = if id.is_nil() { unknown() } else { id.clone() });
    set(&mut thing, "token", Value::Nil);
    if thing["size"].is_nil() {
        set(&mut thing, "size", 1);
    }
    if thing["note"] != prior["note"] {
        set(&mut thing, "echo", unknown());
    }
    if thing["mode"].as_str() == Some("overrule") {
        set(&mut thing, "name", "another");
    }
    let requires_replace = vec![say(0, "name", "").attribute.unwrap()];
    PlanResponse { planned: pack(&thing), requires_replace, private: request.private, ..Default::default() }
}

pub async fn apply(request: ApplyRequest) -> ApplyResponse {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let (prior, config, mut thing) = (unpack(&request.prior), unpack(&request.config), unpack(&request.planned));
    assert!(
        prior.is_nil() || prior["mode"].as_str() == Some("garbage") || request.private == PRIVATE,
        "the private data is lost"
    );
    if thing.is_nil() {
        if file(&prior).with_extension("busy").exists() {
            return ApplyResponse {
                state: pack(&prior),
                diagnostics: vec![say(1, "", "it is busy")],
                ..Default::default()
            };
        }
        tokio::time::sleep(std::time::Duration::from_millis(if prior["mode"].as_str() == Some("slow to go") {
            300
        } else {
            0
        }))
        .await;
        let _ = std::fs::remove_file(file(&prior));
        return ApplyResponse { state: pack(&Value::Nil), ..Default::default() };
    }
    std::fs::write(file(&thing), format!("{} {}", config["token"], std::process::id())).unwrap();
    each_id(&mut thing, &|id| {
        if id.is_ext() {
            *id = format!("{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed)).into();
        }
    });
    if thing["echo"].is_ext() {
        set(&mut thing, "echo", config["note"].as_str().map_or(Value::Nil, |note| format!("I heard {note}").into()));
    }
    misbehave(thing).await
}

async fn misbehave(mut thing: Value) -> ApplyResponse {
    let mut response = ApplyResponse { private: PRIVATE.into(), ..Default::default() };
    match thing["mode"].as_str().unwrap_or_default() {
        "partial" => response.diagnostics.push(say(1, "mode", format!("it broke halfway, at {}", thing["note"]))),
        "nothing" => (thing, response.diagnostics) = (Value::Nil, vec![say(1, "", "it exists already")]),
        "wrong type" => set(&mut thing, "echo", 7),
        "unknown" => set(&mut thing, "echo", unknown()),
        "inconsistent" => set(&mut thing, "size", 99),
        "legacy" => (_, response.is_legacy) = (set(&mut thing, "size", 99), true),
        "huge" => set(&mut thing, "echo", "x".repeat(65 << 20)),
        "garbage" => {
            return ApplyResponse {
                state: Some(DynamicValue { msgpack: vec![0x91; 9999], json: Vec::new() }),
                ..response
            };
        }
        "crash" => {
            eprintln!(
                "[DEBUG] chatter\npanic: cannot handle \x1b[2J{}\n{}",
                thing["note"],
                "a line of the trace\n".repeat(99)
            );
            std::process::exit(2);
        }
        "hang" => {
            eprintln!("waiting for the lock");
            std::future::pending().await
        }
        _ => {}
    }
    ApplyResponse { state: pack(&thing), ..response }
}

pub async fn glue(request: FunctionRequest) -> FunctionResponse {
    let parts: String =
        request.arguments.into_iter().map(|part| unpack(&Some(part)).as_str().unwrap().to_owned()).collect();
    if parts == "hang" {
        std::future::pending().await
    }
    let error = parts.is_empty().then(|| FunctionError { text: "there is nothing to glue".to_owned(), argument: None });
    FunctionResponse { result: pack(&parts.into()), error }
}
