#[derive(Clone, Default, serde::Deserialize)]
struct OnlyRead;

mod port {
    pub fn from_value(value: &xcl::Value) -> Result<u16, xcl::ValueError> {
        xcl::FromValue::from_value(value)
    }

    pub fn to_value(port: &u16) -> xcl::Value {
        (*port).into()
    }
}

#[derive(Clone, xcl::Entity)]
struct Saved {
    #[xcl(computed, serde)]
    id: OnlyRead,
}

#[derive(xcl::Block)]
struct Twice {
    #[xcl(serde, with = port)]
    port: u16,
}

#[derive(xcl::Newtype)]
struct Token(#[xcl(sensitive)] String);

fn main() {}
