//! Changes JSON so that it stays JSON.

use arbitrary::{Result, Unstructured};
use libfuzzer_sys::fuzzer_mutate;
use serde_json::{Value as Json, json};

/// A mutator for libFuzzer. New keys and strings come from `words` and from the document itself.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32, words: &[&str]) -> usize {
    // The parser gets broken text too, now and then.
    let document = serde_json::from_slice::<Json>(&data[..size]).ok().filter(|_| !seed.is_multiple_of(16));
    let Some(mut document) = document else { return fuzzer_mutate(data, size, max_size) };
    let states = std::iter::successors(Some(u64::from(seed)), |state| {
        Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1))
    });
    let noise: Vec<_> = states.skip(2).take(64).map(|state| (state >> 56) as u8).collect();
    let _ = change(&mut document, &mut Unstructured::new(&noise), words);
    let text = document.to_string();
    if text.len() > max_size {
        return fuzzer_mutate(data, size, max_size);
    }
    data[..text.len()].copy_from_slice(text.as_bytes());
    text.len()
}

fn change(document: &mut Json, noise: &mut Unstructured, words: &[&str]) -> Result<()> {
    let mut places = Vec::new();
    list(document, String::new(), &mut places);
    let (place, other) = (noise.choose(&places)?, noise.choose(&places)?);
    let donor = document.pointer(other).cloned().unwrap_or_default();
    let donor_key = other.rsplit('/').next().unwrap_or_default().replace("~1", "/").replace("~0", "~");
    let word = *noise.choose(words)?;
    let vary = |noise: &mut Unstructured, text: &str| -> Result<String> {
        let at = text.floor_char_boundary(noise.int_in_range(0..=text.len())?);
        Ok(match noise.int_in_range(0..=5)? {
            0 => word.into(),
            1 => donor_key.clone(),
            2 => format!("#{other}").replace("~1", "%2F"),
            3 => [&text[..at], word, &text[at..]].concat(),
            4 => [&text[..at], &text[at..].to_uppercase()].concat(),
            _ => mutated(text),
        })
    };
    let Some(target) = document.pointer_mut(place) else { return Ok(()) };
    match (target, noise.int_in_range(0..=7)?) {
        (target, 0) => *target = donor,
        (Json::String(text), _) => *text = vary(noise, text)?,
        (Json::Array(items), 1 | 2) => drop(items.pop()),
        (Json::Array(items), 3 | 4) => items.extend(items.first().cloned()),
        (Json::Array(items), _) => items.push(donor),
        (Json::Object(entries), choice @ 1..=4) if !entries.is_empty() => {
            let key = noise.choose_iter(entries.keys())?.clone();
            let value = if choice <= 2 { entries.remove(&key) } else { entries.get(&key).cloned() };
            if choice > 1 {
                entries.insert(vary(noise, &key)?, value.unwrap_or_default());
            }
        }
        (Json::Object(entries), 5 | 6) => drop(entries.insert(donor_key.clone(), donor)),
        (Json::Object(entries), _) => drop(entries.insert(word.into(), small(noise, words)?)),
        (target, _) => *target = small(noise, words)?,
    }
    Ok(())
}

fn small(noise: &mut Unstructured, words: &[&str]) -> Result<Json> {
    let (word, number) = (noise.choose(words)?, noise.arbitrary::<f64>()?);
    Ok(noise.choose(&[json!(word), json!([word]), json!({}), json!(true), json!(-1), json!(number)])?.clone())
}

fn mutated(text: &str) -> String {
    let mut bytes = [text.as_bytes(), &[0; 16]].concat();
    let room = bytes.len();
    let length = fuzzer_mutate(&mut bytes, text.len(), room);
    String::from_utf8_lossy(&bytes[..length]).into_owned()
}

/// Adds the JSON pointer of every part of `json`.
fn list(json: &Json, place: String, places: &mut Vec<String>) {
    let mut below = |key: String, part| list(part, format!("{place}/{key}"), places);
    match json {
        Json::Array(items) => items.iter().enumerate().for_each(|(index, item)| below(index.to_string(), item)),
        Json::Object(entries) => {
            entries.iter().for_each(|(key, value)| below(key.replace('~', "~0").replace('/', "~1"), value));
        }
        _ => {}
    }
    places.push(place);
}
