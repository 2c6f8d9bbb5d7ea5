#![allow(dead_code)]

include!("types.rs.in");

xcl::check_config!("config/sound", app = App, job = Job);

fn main() {}
