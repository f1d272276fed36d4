//! Joining words into a list, and cutting a text into graphemes, words or sentences.

use super::{Arguments, Reply, locale};
use icu_list::ListFormatter;
use icu_list::options::{ListFormatterOptions, ListLength};
use icu_segmenter::options::SentenceBreakOptions;
use icu_segmenter::{GraphemeClusterSegmenter, SentenceSegmenter, WordSegmenter};

/// `(locale, type, style, items)`, where each item ends with a NUL.
pub fn join_list(call: &dyn Arguments) -> Option<Reply> {
    let preferences = locale(call)?.into();
    let options = ListFormatterOptions::default().with_length(match call.string(2).as_str() {
        "short" => ListLength::Short,
        "narrow" => ListLength::Narrow,
        _ => ListLength::Wide,
    });
    let formatter = match call.string(1).as_str() {
        "disjunction" => ListFormatter::try_new_or(preferences, options),
        "unit" => ListFormatter::try_new_unit(preferences, options),
        _ => ListFormatter::try_new_and(preferences, options),
    };
    let items = call.string(3);
    let joined = formatter
        .ok()?
        .format_to_string(items.split_inclusive('\0'));
    Some(Reply::string(&joined))
}

/// `(locale, granularity, text)`: the bytes of a `Uint32Array` of the boundaries, from 0 to the end.
pub fn segment(call: &dyn Arguments) -> Option<Reply> {
    fn pack(boundaries: impl Iterator<Item = usize>) -> Reply {
        Reply::Bytes(
            boundaries
                .flat_map(|it| (it as u32).to_le_bytes())
                .collect(),
        )
    }
    let text = call.text(2);
    Some(match call.string(1).as_str() {
        "word" => {
            let segmenter = WordSegmenter::new_for_non_complex_scripts(Default::default());
            pack(segmenter.segment_utf16(text))
        }
        "sentence" => {
            let locale = locale(call)?;
            let mut options = SentenceBreakOptions::default();
            options.content_locale = Some(&locale.id);
            let segmenter = SentenceSegmenter::try_new(options).ok()?;
            pack(segmenter.as_borrowed().segment_utf16(text))
        }
        _ => pack(GraphemeClusterSegmenter::new().segment_utf16(text)),
    })
}
