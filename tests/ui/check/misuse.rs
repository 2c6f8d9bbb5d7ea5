include!("types.rs.in");

xcl::check_config!("config/settings.xcl", Listener);
xcl::check_config!("config/missing", app = App);
xcl::check_config!("config/sound", app = App, app = Job);
xcl::check_config!("config/sound", app = Listener);
xcl::check_config!("config/single/faulty.xcl", Listener);
xcl::check_config!("config/single/incomplete.xcl", Listener);
xcl::check_config!("config/single/missing.xcl", Listener);

fn main() {}
