#![allow(dead_code)]

include!("types.rs.in");

xcl::check_config!("config/sound", app = App, job = Job);
xcl::check_config!("config/settings", settings = Settings, app = App, route = Route);
xcl::check_config!("config/single/variables.xcl", Listener);
xcl::check_config!("config/single/like-built-in.xcl", Export);
xcl::check_config!("config/like-built-in", settings = Shipping);
xcl::check_config!("config/forms", settings = Forms, host = Host);
xcl::check_config!("config/data/sound.yaml", settings = Settings, app = App, route = Route);
xcl::check_config!("config/data/single.json", Listener);

fn main() {}
