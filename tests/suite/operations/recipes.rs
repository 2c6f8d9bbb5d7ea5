//! The HCL of docs/recipes.md.

use super::cluster::{Cluster, database};
use crate::docs::{fenced, read};

#[tokio::test]
async fn the_examples_do_what_the_page_says() {
    let page = read("docs/recipes.md");
    let text = fenced(&page, "hcl").join("\n");
    assert_eq!(xcl::format(&text).unwrap(), text);
    let cluster = Cluster::default();
    cluster.apply(&(database("main", "") + &database("archive", ""))).await.unwrap();
    ["orders", "legacy"].into_iter().for_each(|name| cluster.make_by_hand(name, ""));
    let expected =
        ["Create database.cache", "Import database.legacy", "Forget database.archive", "Move database.orders"];
    assert_eq!(cluster.actions(&text).await, expected);
}
