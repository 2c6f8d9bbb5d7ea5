//! What someone reads who is about to type yes.

use insta::assert_snapshot;
use serde_json::json;

use super::cluster::{Cluster, GRANT, database, moved};
use crate::support::{assert_has, assert_lacks};

#[tokio::test]
async fn every_action_with_its_reason_and_drift_apart_from_changes() {
    let cluster = Cluster::default();
    let before = ["a", "drifted", "both", "doomed", "kept"].map(|name| database(name, "owner = \"app\"")).concat();
    assert_has(cluster.plan(&before).await.unwrap(), &["There is no state yet"]);
    cluster.apply(&(before + GRANT + &database("old", "called = \"x\""))).await.unwrap();
    ["drifted", "both", "found"].into_iter().for_each(|name| cluster.make_by_hand(name, "someone"));
    let after = [
        database("a", "owner = \"app\"\nzone = \"b\""),
        GRANT.to_owned(),
        database("drifted", "owner = \"app\""),
        database("both", "owner = \"admin\""),
        database("new", "called = \"x\"") + &moved("database.old", "database.new"),
        database("found", "owner = \"someone\"") + "import { to = database.found }\n",
        "removed { from = database.kept }\noutput \"id\" { value = database.a.id }\n".to_owned(),
    ];
    let plan = cluster.plan(&after.concat()).await.unwrap();
    assert_snapshot!(plan);
    for resource in json!(plan)["resources"].as_array().unwrap() {
        let destroys = resource["action"] == "replace" || resource["action"] == "delete";
        assert!(!destroys || resource["reason"].is_string(), "{resource}");
        assert_eq!(resource["drift"].is_array(), resource["action"] == "update", "{resource}");
    }
}

#[tokio::test]
async fn long_strings_and_lists_show_what_changed_in_them() {
    let cluster = Cluster::default();
    let lines: String = (1..=12).map(|number| format!("line {number}\\n")).collect();
    let tags: Vec<String> = (1..=9).map(|number| format!("t{number}")).collect();
    let before = database("a", &format!("owner = \"{lines}\"\ntags = {tags:?}\ntoken = \"hunter1\\nhunter2\""));
    cluster.apply(&before).await.unwrap();
    let after = before
        .replace("line 6", "six \\u001b[2J")
        .replace("line 12\\n", "line 12")
        .replace("\"t2\", ", "")
        .replace("\"t9\"", "\"t9\", \"t10\"")
        .replace("hunter2", "hunter3");
    let plan = cluster.plan(&after).await.unwrap();
    assert_lacks(&plan, &["hunter", "\x1b"]);
    assert_snapshot!(plan);
}
