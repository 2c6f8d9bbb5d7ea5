//! Large configurations for the types in [`types`](crate::types), a hundred entities to a file.

pub mod tables;

use std::path::{Path, PathBuf};

/// - `flat`: independent apps, with literals only
/// - `mixed`: databases, and apps that read them through references, functions and `for`
/// - `chain`: each app reads the one before it
/// - `fan`: each app reads one hub, which has as many listeners as there are apps
/// - `modules`: a module of two entities, used half as many times
/// - `errors`: each app has a misspelt reference, with a near name among all the others
/// - `instances`: the apps of `flat`, as the instances of one block
/// - `keyed`: half as many instances, and a second block whose instances each read one of them by its key
pub const SHAPES: [&str; 8] = ["flat", "mixed", "chain", "fan", "modules", "errors", "instances", "keyed"];

fn instances(count: usize) -> String {
    let text = r#"app "a" {
  for_each = range(COUNT)
  image    = "registry.example/team/service-${each.key}:1.${each.value % 50}"
  replicas = 1 + each.value % 9
  labels   = { team = "t${each.value % 20}", tier = "web" }

  health {
    path = "/healthz"
  }

  listener "http" {
    port = 1024 + each.value % 60000
  }

  volume "data" {
    source = "/var/lib/a${each.key}"
  }
}
"#;
    text.replace("COUNT", &count.to_string())
}

const READERS: &str = r#"
app "reader" {
  for_each = app.a
  image    = app.a[each.key].image
  port     = each.value.listener.http.port
}
"#;

fn app(i: usize, extra: &str) -> String {
    let (version, replicas, team, port) = (i % 50, 1 + i % 9, i % 20, 1024 + i % 60000);
    format!(
        r#"app "a{i}" {{
  image    = "registry.example/team/service-{i}:1.{version}"
  replicas = {replicas}
  labels   = {{ team = "t{team}", tier = "web" }}
{extra}
  health {{
    path = "/healthz"
  }}

  listener "http" {{
    port = {port}
  }}

  volume "data" {{
    source = "/var/lib/a{i}"
  }}
}}
"#
    )
}

fn entity(shape: &str, i: usize, count: usize) -> String {
    let database = format!("database.postgres.d{}", i / 5);
    match shape {
        "mixed" if i.is_multiple_of(5) => {
            format!("database \"postgres\" \"d{}\" {{\n  location = \"db{i}.${{variable.zone}}\"\n}}\n", i / 5)
        }
        "mixed" => {
            let peer = if i % 5 > 1 {
                format!("  ports    = {{ for name, l in app.a{}.listener : name => l.port }}\n", i - 1)
            } else {
                String::new()
            };
            let host = format!("  host     = \"${{{database}.location}}:${{{database}.port}}\"\n");
            app(i, &format!("{host}  tags     = [upper(variable.zone), format(\"n-%d\", {i})]\n{peer}"))
        }
        "chain" if i == 0 => app(i, "  host     = \"root\"\n"),
        "chain" => app(i, &format!("  host     = app.a{}.host\n", i - 1)),
        "fan" if i == 0 => app(
            i,
            &(0..count)
                .map(|j| format!("  listener \"l{j}\" {{\n    port = {}\n  }}\n", j % 60000))
                .collect::<String>(),
        ),
        "fan" => app(i, &format!("  port     = app.a0.listener.l{i}.port\n")),
        "modules" if i % 2 == 1 => String::new(),
        "modules" => {
            format!("module \"m{i}\" {{\n  source    = \"../service\"\n  variables = {{ id = \"s{i}\" }}\n}}\n")
        }
        "instances" | "keyed" if i > 0 => String::new(),
        "instances" => instances(count),
        "keyed" => instances(count / 2) + READERS,
        "errors" => app(i, &format!("  host     = app.b{i}.host\n")),
        _ => app(i, ""),
    }
}

/// Writes a workload under `root`, and gives the directory to load.
pub fn write(shape: &str, count: usize, root: &Path) -> PathBuf {
    let (config, service) = (root.join("config"), root.join("service"));
    [&config, &service].iter().for_each(|directory| std::fs::create_dir_all(directory).unwrap());
    std::fs::write(config.join("variables.xcl"), "variable \"zone\" {\n  default = \"internal\"\n}\n").unwrap();
    for start in (0..count).step_by(100) {
        let blocks: Vec<String> = (start..count.min(start + 100)).map(|i| entity(shape, i, count)).collect();
        if blocks.iter().any(|block| !block.is_empty()) {
            std::fs::write(config.join(format!("part{:05}.xcl", start / 100)), blocks.join("\n")).unwrap();
        }
    }
    let inputs = "variable \"id\" {\n  default = \"\"\n}\n\ndatabase \"postgres\" \"main\" {\n  location = \"${variable.id}.internal\"\n}\n\n";
    let module = [
        inputs,
        &app(0, "  host     = database.postgres.main.location\n"),
        "\noutput \"host\" {\n  value = app.a0.host\n}\n",
    ];
    std::fs::write(service.join("main.xcl"), module.concat()).unwrap();
    config
}
