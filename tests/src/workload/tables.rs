//! Configurations in which each of many entities asks something of a table that is as large as they are many.

use std::path::{Path, PathBuf};

/// What each app asks for its `settings`.
pub struct Use {
    pub name: &'static str,
    /// `KEY` stands for the app's own key: `"k7"` in `app.a7`.
    pub expression: &'static str,
    /// What it gives in `app.a7`, as it prints.
    pub seventh: &'static str,
}

const fn ask(name: &'static str, expression: &'static str, seventh: &'static str) -> Use {
    Use { name, expression, seventh }
}

pub const USES: &[Use] = &[
    ask("conditional", "(true ? variable.m : variable.other)[KEY]", r#""v7""#),
    ask("conditional, converted", "(true ? variable.numbers : variable.m)[KEY]", r#""7""#),
    ask("conditional, unlike", "(true ? variable.records : { (KEY) = { name = KEY, port = 1 } })[KEY].port", "7"),
    ask("contains", "contains(keys(variable.m), KEY)", "true"),
    ask("index", "variable.names[index(variable.names, KEY)]", r#""k7""#),
    ask("splat", "contains(values(variable.records)[*].name, KEY)", "true"),
    ask("flatten", "contains(flatten([variable.names, values(variable.m)]), KEY)", "true"),
    ask("coalesce", "coalesce(null, variable.m)[KEY]", r#""v7""#),
    ask("coalesce, unlike", "coalesce(variable.m, { (KEY) = 1 })[KEY]", r#""v7""#),
    ask("merge", "lookup(merge([variable.m, variable.other]...), KEY)", r#""w7""#),
    ask("equal", "variable.m == variable.other", "false"),
    ask("missing", r#"try(variable.m["${KEY}-x"], 0)"#, "0"),
    ask("secret", "nonsensitive(lookup(variable.secrets, KEY))", r#""s7""#),
    ask("jsondecode", r#"jsondecode(file("data.json"))[KEY]"#, "7"),
    ask("template", r#"substr(template_file("short.tmpl", { n = KEY }), 0, 10)"#, r#""line 0: k7""#),
    ask("template, table", r#"template_file("table.tmpl", { m = variable.m, n = KEY })"#, r#""v7""#),
    ask("template, long", r#"split("\n", template_file("long.tmpl", { n = 1 }))[7]"#, r#""line 7: 1""#),
    ask("templatefile", r#"templatefile("table.tftpl", { m = variable.m, n = KEY })"#, r#""v7""#),
    ask("filter", "len(local.filtered) == len(variable.m)", "true"),
    ask("typed module", "module.typed[KEY].output.found", r#""7""#),
];

/// What only some uses read, by the address that they read it at.
const EXTRAS: [(&str, &str); 2] = [
    ("local.filtered", "locals {\n  filtered = [for k in variable.names : k if contains(keys(variable.m), k)]\n}\n"),
    (
        "module.typed",
        "module \"typed\" {\n  source    = \"typed\"\n  for_each  = variable.names\n  \
         variables = { table = variable.numbers, key = each.key }\n}\n",
    ),
];

const TYPED: &str = "variable \"table\" {\n  type = map(string)\n}\n\nvariable \"key\" {}\n\n\
                     output \"found\" {\n  value = variable.table[variable.key]\n}\n";

/// The variables that a text names, each with `count` entries.
fn variables(text: &str, count: usize) -> String {
    let tables = [
        ("m", "{\nENTRIES  }", r#"k# = "v#""#),
        ("other", "{\nENTRIES  }", r#"k# = "w#""#),
        ("numbers", "{\nENTRIES  }", "k# = #"),
        ("records", "{\nENTRIES  }", r#"k# = { name = "k#", port = # }"#),
        ("secrets", "{\nENTRIES  }", r#"k# = sensitive("s#")"#),
        ("names", "[\nENTRIES  ]", r#""k#","#),
    ];
    let named = tables.into_iter().filter(|(name, ..)| text.contains(&format!("variable.{name}")));
    let declare = |(name, frame, entry): (&str, &str, &str)| {
        let entries: String = (0..count).map(|i| format!("    {}\n", entry.replace('#', &i.to_string()))).collect();
        format!("variable \"{name}\" {{\n  default = {}\n}}\n", frame.replace("ENTRIES", &entries))
    };
    named.map(declare).collect()
}

/// Writes `count` apps and their tables under `root`, and gives the directory to load.
pub fn write(asked: &Use, count: usize, root: &Path) -> PathBuf {
    let config = root.join("config");
    std::fs::create_dir_all(config.join("typed")).unwrap();
    let write = |name: &str, text: &str| std::fs::write(config.join(name), text).unwrap();
    let extras: String =
        EXTRAS.iter().filter(|(address, _)| asked.expression.contains(address)).map(|(_, text)| *text).collect();
    write("tables.xcl", &(variables(&format!("{} {extras}", asked.expression), count) + &extras));
    let app = |i: usize| {
        let settings = asked.expression.replace("KEY", &format!("\"k{i}\""));
        format!("app \"a{i}\" {{\n  image    = \"app\"\n  settings = {settings}\n}}\n")
    };
    write("apps.xcl", &(0..count).map(app).collect::<String>());
    let numbers: serde_json::Map<_, _> = (0..count).map(|i| (format!("k{i}"), i.into())).collect();
    write("data.json", &serde_json::to_string(&numbers).unwrap());
    let lines = |count: usize| (0..count).map(|i| format!("line {i}: {{{{ n }}}}\n")).collect::<String>();
    write("short.tmpl", &lines(30));
    write("long.tmpl", &lines(count));
    write("table.tmpl", "{{ lookup m n }}");
    write("table.tftpl", "%{ if contains(keys(m), n) }${m[n]}%{ endif }");
    write("typed/main.xcl", TYPED);
    config
}
