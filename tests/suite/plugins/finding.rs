//! Which files are plugins, and the cache of their schemas.

use std::io::Write;

use super::{MOCK, Project, thing};
use crate::support::assert_has;

#[test]
fn plugins_are_found_at_any_depth_and_for_this_machine_only() {
    let mut project = Project::new(&thing("a", ""));
    project.install("store/mock/1.0/terraform-provider-mock_v1.0_x5", &format!("exec {MOCK}"));
    project.install("plugins/mock/1.0/solaris_amd64/terraform-provider-mock_v1.0_x5", "exit 1");
    project.files.write("plugins/terraform-provider-mock_1.0_SHA256SUMS", "no program");
    assert_has(project.run(&["validate", "."]).fails(1), &["unknown block type `mock_thing`", "XCL_PLUGIN_PATH"]);
    std::os::unix::fs::symlink("../store", project.files.path("plugins/linked")).unwrap();
    std::os::unix::fs::symlink(".", project.files.path("plugins/circle")).unwrap();
    project.plugin_path = "plugins::store".to_owned();
    project.run(&["validate", "."]).ok();

    project.install("plugins/terraform-provider-mock_v2.0", "exit 1");
    assert_has(project.run(&["validate", "."]).fails(1), &["two versions of the plugin `mock`", "v1.0_x5", "v2.0"]);
    project.run(&["fmt", "main.xcl"]).ok();
    project.plugin_path = "nowhere".to_owned();
    assert_has(project.run(&["plan", "."]).fails(1), &["cannot look for plugins", "nowhere"]);
}

#[test]
fn a_mirrors_archive_is_unpacked() {
    let project = Project::new(&thing("a", ""));
    let mut archive = zip::ZipWriter::new(
        std::fs::File::create(project.files.path("plugins/terraform-provider-mock_1.0.0.zip")).unwrap(),
    );
    for (name, text) in
        [("LICENSE", String::new()), ("terraform-provider-mock_v1.0.0", format!("#!/bin/sh\nexec {MOCK}\n"))]
    {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap();
    assert_has(project.apply().ok(), &["1 created"]);
}

#[test]
fn a_schema_is_cached_by_the_programs_contents() {
    let project = Project::with_mock(&thing("a", "size = 1"));
    let validate = |project: &Project| (project.run(&["validate", "."]).status, project.starts().len());
    assert_eq!([validate(&project), validate(&project)], [(0, 1), (0, 1)]);
    let cache = project.files.path("cache/xcl").read_dir().unwrap().next().unwrap().unwrap().path();
    let kept = cache.read_dir().unwrap().next().unwrap().unwrap().path();
    let bytes = std::fs::read(&kept).unwrap();
    std::fs::write(&kept, &bytes[..bytes.len() - 1]).unwrap();
    assert_eq!([validate(&project), validate(&project)], [(0, 2), (0, 2)]);
    assert_eq!(validate(&project.with("mock", &format!("MOCK_VERSION=1 exec {MOCK}"))), (1, 3));
}

#[test]
fn only_a_program_that_allows_it_reads_the_path() {
    let project = Project::with_mock(&thing("a", ""));
    let mut command = project.files.command(crate::support::TASKS, &["validate", "."]);
    assert_has(crate::support::Ran::of(command.env("XCL_PLUGIN_PATH", "plugins")).fails(1), &["unknown block type"]);
    assert_has(project.run(&["plan", ".", "--schema", "schema.json"]).fails(1), &["takes no --schema"]);
    assert!(project.starts().is_empty());
}
