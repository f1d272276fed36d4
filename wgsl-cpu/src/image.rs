//! The bytes that `compile` returns: machine code, constant tables, then the tables' offset.

const TABLE_ALIGNMENT: usize = 16;

pub(crate) fn pack(code: &[u8], tables: &[u8]) -> Vec<u8> {
    let tables_offset = code.len().next_multiple_of(TABLE_ALIGNMENT);
    let mut image = code.to_vec();
    image.resize(tables_offset, 0);
    image.extend(tables);
    image.extend((tables_offset as u32).to_le_bytes());
    image
}

pub(crate) fn tables_offset(image: &[u8]) -> Option<usize> {
    let (body, trailer) = image.split_last_chunk()?;
    let offset = u32::from_le_bytes(*trailer) as usize;
    (1..=body.len()).contains(&offset).then_some(offset)
}
