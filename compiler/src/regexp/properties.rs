//! What `\p{…}` matches.

use super::set::CharSet;
use super::tree::Class;
use icu_properties::props::{BasicEmoji, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, EmojiSetData, PropertyParser};
use std::ops::RangeInclusive;
use std::sync::LazyLock;

/// Walking ICU's trie is slow, and a pattern often names several categories.
static CATEGORIES: LazyLock<Vec<(RangeInclusive<u32>, GeneralCategory)>> = LazyLock::new(|| {
    let runs = CodePointMapData::<GeneralCategory>::new().iter_ranges();
    runs.map(|run| (run.range, run.value)).collect()
});

fn category(name: &str) -> Option<CharSet> {
    let group = PropertyParser::<GeneralCategoryGroup>::new().get_strict(name)?;
    let runs = CATEGORIES.iter().filter(|run| group.contains(run.1));
    Some(runs.map(|run| run.0.clone()).collect())
}

fn script(name: &str, has_extensions: bool) -> Option<CharSet> {
    let script = PropertyParser::<Script>::new().get_strict(name)?;
    let set: CharSet = match has_extensions {
        true => ScriptWithExtensions::new()
            .get_script_extensions_ranges(script)
            .collect(),
        false => CodePointMapData::<Script>::new()
            .iter_ranges_for_value(script)
            .collect(),
    };
    // ICU also names scripts that Unicode has not encoded.
    (!set.bounds().is_empty()).then_some(set)
}

/// The text is what stands between the braces.
pub fn of_characters(text: &str) -> Option<CharSet> {
    match text.split_once('=') {
        Some(("General_Category" | "gc", value)) => category(value),
        Some(("Script" | "sc", value)) => script(value, false),
        Some(("Script_Extensions" | "scx", value)) => script(value, true),
        Some(_) => None,
        None => match text {
            "Any" => Some(CharSet::all()),
            "ASCII" => Some(CharSet::range(0, 127)),
            "Assigned" => Some(category("Cn")?.complement()),
            "space" => of_characters("White_Space"),
            _ => category(text).or_else(|| {
                let binary = CodePointSetData::new_for_ecma262(text.as_bytes())?;
                Some(binary.iter_ranges().collect())
            }),
        },
    }
}

/// The properties of strings, which only the `v` flag allows.
pub fn of_strings(name: &str) -> Option<Class> {
    let is_wanted: fn(&[u32]) -> bool = match name {
        "Basic_Emoji" => return basic_emoji(),
        "RGI_Emoji" => |_| true,
        "Emoji_Keycap_Sequence" => |points| points.ends_with(&[0x20E3]),
        "RGI_Emoji_Modifier_Sequence" => |points| matches!(points, [_, 0x1F3FB..=0x1F3FF]),
        "RGI_Emoji_Flag_Sequence" => |points| matches!(points, [0x1F1E6..=0x1F1FF, _]),
        "RGI_Emoji_Tag_Sequence" => |points| points.ends_with(&[0xE007F]),
        "RGI_Emoji_ZWJ_Sequence" => |points| points.contains(&0x200D),
        _ => return None,
    };
    let mut class = match name {
        "RGI_Emoji" => basic_emoji()?,
        _ => Class::default(),
    };
    let toned = emojis::iter().filter_map(emojis::Emoji::skin_tones);
    let all = emojis::iter().chain(toned.flatten());
    let sequences = all.map(|emoji| points_of(emoji.as_str()));
    let wanted = sequences.filter(|points| points.len() > 1 && is_wanted(points));
    class.strings.extend(wanted);
    Some(class)
}

fn basic_emoji() -> Option<Class> {
    let data = EmojiSetData::new::<BasicEmoji>().static_to_owned();
    let list = data.as_code_point_inversion_list_string_list()?;
    Some(Class {
        set: list.code_points().iter_ranges().collect(),
        strings: list.strings().iter().map(points_of).collect(),
    })
}

fn points_of(text: &str) -> Vec<u32> {
    text.chars().map(u32::from).collect()
}
