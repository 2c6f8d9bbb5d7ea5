#[derive(xcl::Block)]
struct Settings {
    port: u16,
}

fn main() -> Result<(), xcl::Error> {
    let mut document = xcl::Document::open("app.hcl")?;
    document.set("port", 80)?;
    document.save("app.hcl")?;
    xcl::Loader::default().watch_as::<Settings>("app.xcl", |_| {})?;
    xcl::Loader::default().edit_as::<Settings>("app.xcl");
    Ok(())
}
