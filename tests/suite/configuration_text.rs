//! Entities back to configuration text.

use insta::assert_snapshot;
use xcl::{Meta, TextOptions};
use xcl_tests::types::{App, Postgres, registry};

use crate::support::{assert_has, assert_lacks, load};

const CONFIG: &str = r#"
variable "pin" {
  default   = "hunter2"
  sensitive = true
}
database "postgres" "2nd" { location = "db" }
app "web" {
  image    = "web:${database.postgres["2nd"].port}"
  token    = "hunter2-${variable.pin}"
  database = database.postgres["2nd"]
  settings = { "a b" = [1 / 3, null], for = "$${x}" }
  depends_on = ["variable.pin"]
  listener "http" { port = database.postgres["2nd"].port + 1 }
  volume { source = "/tmp" }
}
output "token" { value = [app.web.image, app.web.token] }
"#;

#[test]
fn tidy_text_with_secrets_hidden() {
    let config = load(CONFIG).unwrap();
    let [plain, written] =
        [false, true].map(|references| config.to_text(TextOptions::new().references(references)).unwrap());
    assert_lacks(format!("{plain}{written}"), &["hunter2", "endpoint"]);
    assert_eq!(xcl::format(&plain).unwrap(), plain);
    assert_snapshot!(format!("{plain}\n# With references:\n\n{written}"));
}

#[test]
fn revealed_text_with_references_loads_to_the_same() {
    let config = load(CONFIG).unwrap();
    let again = load(&config.to_text(TextOptions::new().reveal_secrets(true).references(true)).unwrap()).unwrap();
    assert_eq!(again.find::<App>("app.web").unwrap(), config.find::<App>("app.web").unwrap());
}

#[test]
fn what_has_no_text_is_an_error() {
    let app = load("app \"web\" { image = \"x\" }").unwrap().find::<App>("app.web").unwrap().clone();
    let text = |address, app: &App| registry().unwrap().to_text(address, app, TextOptions::new());
    let nameless = Postgres { meta: Meta::default(), location: String::new(), port: 1 };
    let table = [
        (text("app.web", &App { ratio: Some(f64::NAN), ..app.clone() }), "NaN cannot be written"),
        (text("app.web", &App { database: Some(nameless), ..app.clone() }), "without an address"),
        (text("app.api", &app), "labels are not those of the address"),
        (text("cache.web", &app), "not an address that this Rust type"),
    ];
    table.into_iter().for_each(|(result, message)| assert_has(result.unwrap_err(), &[message]));
    let computed = App { endpoint: Some("http://web".to_owned()), ..app };
    assert_lacks(text("app.web", &computed).unwrap(), &["http://web"]);
    assert_has(
        registry().unwrap().to_text("app.web", &computed, TextOptions::new().computed(true)).unwrap(),
        &["endpoint = \"http://web\""],
    );
}
