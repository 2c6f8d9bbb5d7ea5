//! The server under a real editor, set up with the lines of the manual.

use std::path::Path;

use super::SERVED;
use crate::support::{Ran, Sandbox, root};

#[test]
#[ignore = "needs Neovim 0.11 or later as `nvim`"]
fn neovim_uses_every_feature() {
    let manual = std::fs::read_to_string(root().join("docs/editor.md")).unwrap();
    let setup = manual.split("```lua\n").nth(1).unwrap().split("```").next().unwrap();
    let sandbox = Sandbox::new(&[
        ("init.lua", &setup.replace("\"myapp\"", &format!("{SERVED:?}"))),
        ("config/main.xcl", "bucket \"files\" {\n  region = \"eu\"\n}\n"),
        ("config/apps.xcl", "app \"web\" {\n  imgae=\"😀 ${upper(bucket.files.region)}\"\n}\n"),
    ]);
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("suite/editor/neovim.lua");
    let mut neovim = sandbox.command("nvim", &["--headless", "-n", "-i", "NONE", "-u", "init.lua", "-l"]);
    for name in ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"] {
        neovim.env(name, sandbox.path(".neovim"));
    }
    Ran::of(neovim.arg(script)).ok();
    let expected = "app \"web\" {\n  image = \"😀 ${upper(bucket.assets.region)}\"\n}\nrunner {\n  server = \"\"\n}\n";
    assert_eq!(sandbox.read("config/apps.xcl"), expected);
    assert!(sandbox.read("config/main.xcl").ends_with("moved {\n  from = bucket.files\n  to   = bucket.assets\n}\n"));
}
