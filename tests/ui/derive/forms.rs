#[derive(xcl::Block)]
#[xcl(shorthand = "programme")]
struct Command {
    program: String,
}

#[derive(xcl::Block)]
#[xcl(untagged)]
enum Twice {
    A(u8),
    B(u8),
}

#[derive(xcl::Block)]
#[xcl(untagged)]
enum Hidden {
    Name(String),
    Auto,
}

#[derive(xcl::Block)]
#[xcl(untagged)]
enum Threads {
    Auto,
    Count(u8),
}

#[derive(xcl::Block)]
struct Fields {
    #[xcl(block)]
    threads: Threads,
    #[xcl(merge)]
    port: u16,
    #[xcl(to = "plugin")]
    plugin: String,
}

#[derive(Clone, xcl::Entity)]
#[xcl(untagged)]
enum Sink {
    Console,
}

#[derive(xcl::Block)]
#[xcl(any_name)]
struct Nested {}

fn main() {}
