//! Random text for passwords and tokens.

pub fn text(length: u8) -> Result<String, getrandom::Error> {
    // 64 symbols divide a byte evenly, so that each is as likely as any other.
    const SYMBOLS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    let mut bytes = vec![0; length.into()];
    getrandom::fill(&mut bytes)?;
    Ok(bytes.iter().map(|byte| char::from(SYMBOLS[usize::from(byte % 64)])).collect())
}
