//! The graph of what refers to what.

use insta::assert_snapshot;

use crate::support::loader;

#[test]
fn the_graph_has_clusters_and_labels_that_stay_text() {
    let main = "module \"m\" {\n  source = \"m\"\n  variables = { v = cache.c.location }\n}\ncache \"c\" { location = 1 }\n\
        app \"a\" {\n  image = 1\n  listener \"\\\"]<b>|\" { port = module.m.output.o }\n}\n";
    let preview = loader(&[("a.xcl", main), ("m/a.xcl", "variable \"v\" {}\noutput \"o\" { value = variable.v }")])
        .validate(".")
        .unwrap();
    assert_snapshot!(format!("{}\n{}", preview.graph().to_dot(), preview.graph().to_mermaid()));
}
