#[derive(xcl::Block)]
struct App {
    started: std::time::Instant,
    #[xcl(block)]
    image: String,
    #[xcl(label)]
    name: u32,
    #[xcl(from_str)]
    pair: (u8, u8),
    #[xcl(sensitive)]
    token: String,
    #[xcl(optional)]
    bind: std::net::IpAddr,
}

fn main() {}
