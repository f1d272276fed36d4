//! The bytes that `compile` returns: code, constant tables, then the tables' offset.

pub(crate) fn pack(code: &[u8], tables: &[u8]) -> Vec<u8> {
    [code, tables, &(code.len() as u32).to_le_bytes()].concat()
}

/// Gives the code and the tables.
pub(crate) fn unpack(image: &[u8]) -> Option<(&[u8], &[u8])> {
    let (body, trailer) = image.split_last_chunk()?;
    let parts = body.split_at_checked(u32::from_le_bytes(*trailer) as usize);
    parts.filter(|(code, _)| !code.is_empty())
}
