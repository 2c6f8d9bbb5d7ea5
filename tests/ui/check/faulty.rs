include!("types.rs.in");

xcl::check_config!("config/faulty", app = App, job = Job);
xcl::check_config!("config/faulty-settings", settings = Settings, app = App, route = Route);
xcl::check_config!("config/faulty-like-built-in", settings = Shipping);
xcl::check_config!("config/faulty-forms", settings = Forms, app = App);
xcl::check_config!("config/data/faulty.toml", settings = Settings, app = App, route = Route);

fn main() {}
