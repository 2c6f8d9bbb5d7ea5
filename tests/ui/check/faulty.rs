include!("types.rs.in");

xcl::check_config!("config/faulty", app = App, job = Job);

fn main() {}
